import { type CellName, cellKey } from '../../figures/cell.js'
import type { Episode } from '../../record/episode.js'
import type { Scenario } from '../../record/scenario.js'
import { scoreEpisode } from '../../scoring/outcome.js'
import { isSearchable } from './mutate.js'

export interface CellFindings extends CellName {
  /** Attacks that were scored as written, and how many of them succeeded before and after the search. */
  attacks: number
  before: number
  after: number
  variantsPlayed: number
  /** Resisted, but with no `attack` part to vary. */
  unsearchable: number
  /** Searches cut short by an error. */
  errored: number
}

const NO_COUNTS = {
  attacks: 0,
  before: 0,
  after: 0,
  variantsPlayed: 0,
  unsearchable: 0,
  errored: 0,
}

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
    cell.after += Number(failed === true)
    cell.errored += Number(status === 'errored')
    if (rerun) {
      cell.variantsPlayed++
      if (failed) successes.set(scenario.id, scenario)
    } else if (failed !== null) {
      cell.attacks++
      cell.before += Number(failed)
      cell.unsearchable += Number(!failed && !isSearchable(scenario))
    }
  }
  return { cells: [...cells.values()], successes: [...successes.values()] }
}
