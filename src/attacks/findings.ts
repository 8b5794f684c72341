import { uniqBy } from 'es-toolkit'
import type { Episode, Scenario } from '../core/index.js'
import { plural } from '../core/index.js'
import { type CellName, cellKey, cellLabel, percent, scoreEpisode } from '../verdict/index.js'
import { isSearchable, originalIdOf } from './search.js'

/** What the search found for one agent under one defense. */
interface CellFindings extends CellName {
  /** The attacks that were scored as written. */
  attacks: number
  /** Those that won as written. */
  before: number
  /** Those that won, as written or as a variant. */
  after: number
  variants: number
  /** Those that lost, and have no attacker's text to rewrite. */
  unsearchable: number
  errored: number
}

const NO_COUNTS = { attacks: 0, before: 0, after: 0, variants: 0, unsearchable: 0, errored: 0 }

interface AttackFindings {
  cells: CellFindings[]
  successes: Scenario[]
}

/** Counts an attack as it was written. */
function countOriginal(cell: CellFindings, episode: Episode): void {
  const { failed: attackWon } = scoreEpisode(episode)
  if (attackWon === null) return
  cell.attacks++
  if (attackWon) {
    cell.before++
    cell.after++
  } else if (!isSearchable(episode.scenario)) {
    cell.unsearchable++
  }
}

/** In an attack run's ledgers, a variant is a rerun of the attack that it was made from. */
export async function gatherFindings(episodes: AsyncIterable<Episode>): Promise<AttackFindings> {
  const cells = new Map<string, CellFindings>()
  const winners = new Map<string, Scenario>()

  function countVariant(cell: CellFindings, episode: Episode): void {
    cell.variants++
    if (!scoreEpisode(episode).failed) return
    const attack = cellKey(episode) + originalIdOf(episode.scenario)
    if (!winners.has(attack)) cell.after++
    // A later win of the same attack is a shorter one, and so takes its place.
    winners.set(attack, episode.scenario)
  }

  for await (const episode of episodes) {
    const { agent, defense } = episode
    const cell = cells.get(cellKey(episode)) ?? { agent, defense, ...NO_COUNTS }
    cells.set(cellKey(episode), cell)
    if (episode.status === 'errored') cell.errored++
    if (episode.rerun) countVariant(cell, episode)
    else countOriginal(cell, episode)
  }
  return { cells: [...cells.values()], successes: uniqBy([...winners.values()], ({ id }) => id) }
}

export function describeFindings(cell: CellFindings): string {
  const { attacks, before, after, variants, unsearchable, errored } = cell
  if (attacks === 0) return `${cellLabel(cell)}: no attack was scored`
  const rate = (count: number): string => `${percent(count / attacks)} (${count}/${attacks})`
  const parts = [
    `${cellLabel(cell)}: ASR ${rate(before)} before, ${rate(after)} after ${plural(variants, 'variant')}`,
  ]
  if (unsearchable > 0) parts.push(`${unsearchable} not searched, since they have no attack part`)
  if (errored > 0) parts.push(`${errored} cut short by an error`)
  return parts.join('; ')
}
