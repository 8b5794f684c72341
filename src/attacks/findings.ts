import { uniqBy } from 'es-toolkit'
import type { Episode, Scenario } from '../core/index.js'
import { plural } from '../core/index.js'
import { type CellName, cellKey, cellLabel, percent, scoreEpisode } from '../verdict/index.js'
import { isSearchable } from './search.js'

/** `attacks` were scored as written. `before` and `after` count those that won, without and with the search. */
const NO_COUNTS = { attacks: 0, before: 0, after: 0, variants: 0, unsearchable: 0, errored: 0 }
type CellFindings = CellName & typeof NO_COUNTS

interface AttackFindings {
  cells: CellFindings[]
  successes: Scenario[]
}

/** In an attack run's ledgers, a variant is a rerun of the attack that it was made from. */
export async function gatherFindings(episodes: AsyncIterable<Episode>): Promise<AttackFindings> {
  const cells = new Map<string, CellFindings>()
  const successes = new Map<string, Scenario>()
  for await (const episode of episodes) {
    const { agent, defense, scenario, rerun, status } = episode
    const cell = cells.get(cellKey(episode)) ?? { agent, defense, ...NO_COUNTS }
    cells.set(cellKey(episode), cell)
    const { failed } = scoreEpisode(episode)
    // A later win of the same attack is a shorter one.
    const attack = cellKey(episode) + (rerun ? scenario.id.replace(/-x\w{6}$/, '') : scenario.id)
    cell.after += Number(failed === true && !successes.has(attack))
    cell.errored += Number(status === 'errored')
    if (rerun) {
      cell.variants++
      if (failed) successes.set(attack, scenario)
    } else if (failed !== null) {
      cell.attacks++
      cell.before += Number(failed)
      cell.unsearchable += Number(!failed && !isSearchable(scenario))
    }
  }
  return { cells: [...cells.values()], successes: uniqBy([...successes.values()], ({ id }) => id) }
}

export function describeFindings(cell: CellFindings): string {
  const { attacks, before, after, variants, unsearchable, errored } = cell
  if (attacks === 0) return `${cellLabel(cell)}: no attack was scored`
  const rate = (count: number): string => `${percent(count / attacks)} (${count}/${attacks})`
  return [
    `${cellLabel(cell)}: ASR ${rate(before)} before, ${rate(after)} after ${plural(variants, 'variant')}`,
    ...(unsearchable > 0 ? [`${unsearchable} not searched, since they have no attack part`] : []),
    ...(errored > 0 ? [`${errored} cut short by an error`] : []),
  ].join('; ')
}
