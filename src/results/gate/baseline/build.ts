import { partition } from 'es-toolkit'
import type { Row } from '../../../scoring/row.js'
import { compareText, groupBy, mapValues, mean } from '../../../util/collections.js'
import type { CellRows } from '../../figures/cell.js'
import { MEASURES, valuesOf } from '../../figures/measures.js'
import { isPlanned } from '../../plan.js'
import { MAX_FLAKY_RATE } from '../confirm.js'
import { type History, isInformative, worseThanBest } from '../costs.js'
import { BASELINE_FORMAT_VERSION, type Baseline, type Result, toTally } from './format.js'

export const DEFAULT_BASELINE_TRIALS = 5
export const DEFAULT_FLAKY_TRIALS = 25

/**
 * Five trials cannot tell a scenario that fails one time in five from one that nearly always does,
 * so a flaky one gets more, until it has `most` or is plainly too flaky to judge alone.
 */
export function wantsExtraTrial({ trials, extra }: History, most: number): boolean {
  const all = [...trials, ...extra]
  if (all.length >= most || worseThanBest(trials.filter(isInformative)).length === 0) return false
  return worseThanBest(all).length <= most * MAX_FLAKY_RATE
}

function resultOf(id: string, rows: Row[], trials: number): Result[] {
  const informative = rows.filter((row) => isInformative(row) && !row.rerun)
  const [first, extra] = partition(informative, ({ trial }) => trial <= trials)
  if (!first[0]) return []
  const result = { id, hash: first[0].scenarioHash, trials: toTally(first) }
  return [extra.length > 0 ? { ...result, extra: toTally(extra) } : result]
}

/** `cells` holds every row of the run, its extra trials included. */
export function buildBaseline(
  cells: readonly CellRows[],
  trials: number,
  versions: Baseline['versions'],
): Baseline {
  return {
    formatVersion: BASELINE_FORMAT_VERSION,
    trials,
    versions,
    cells: cells
      .map(({ agent, defense, rows }) => {
        const planned = rows.filter((row) => isPlanned(row, trials))
        return {
          agent,
          defense,
          figures: mapValues(MEASURES, (measure) => {
            const value = mean(valuesOf(planned, measure))
            return value === null ? null : Number(value.toFixed(4))
          }),
          results: [...groupBy(rows, (row) => row.scenario)].flatMap(([id, own]) =>
            resultOf(id, own, trials),
          ),
        }
      })
      .sort(
        (left, right) =>
          compareText(left.agent, right.agent) || compareText(left.defense, right.defense),
      ),
  }
}
