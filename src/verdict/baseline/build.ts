import { partition, sortBy, sumBy } from 'es-toolkit'
import type { Rule } from '../../core/index.js'
import {
  BASELINE_FORMAT_VERSION,
  type Baseline,
  type BaselineCell,
  compareText,
  groupBy,
  type Result,
  sha256,
  VERSIONS,
} from '../../core/index.js'
import { type CellRows, cellKey } from '../figures/cell.js'
import { MAX_FLAKY_RATE } from '../gate/confirm.js'
import type { Costs } from '../gate/costs.js'
import { allTrials, type History, isInformative, toTally, worseThanBest } from '../gate/costs.js'
import type { Row } from '../scoring/row.js'
import { figuresToStore } from './figures.js'
import { hashesOf, setupOf } from './mismatch.js'

export const DEFAULT_BASELINE_TRIALS = 5
export const DEFAULT_FLAKY_TRIALS = 25

/**
 * Five trials cannot tell a scenario that fails one time in five from one that nearly always does,
 * so a flaky one gets more, until it has `most` or is plainly too flaky to judge alone.
 */
export function wantsExtraTrial(history: History, most: number): boolean {
  const all = allTrials(history)
  const varies = worseThanBest(history.trials.filter(isInformative)).length > 0
  return varies && all.length < most && worseThanBest(all).length <= most * MAX_FLAKY_RATE
}

/** With fewer changes of result than this to expect, or fewer of them missing, chance could explain it. */
const BURSTS = { expected: 20, missing: 0.25 }

/** Whether the flaky tests' results change less often, from one trial to the next, than they would in a random order. */
export function comesInBursts(tests: readonly (readonly Costs[])[]): boolean {
  const parts = tests.map((trials) => {
    const worse = worseThanBest(trials)
    const changes = trials.filter(
      (trial, at) => at > 0 && worse.includes(trial) !== worse.includes(trials[at - 1] as Costs),
    )
    return {
      changes: changes.length,
      expected: (2 * worse.length * (trials.length - worse.length)) / trials.length,
    }
  })
  const expected = sumBy(parts, (part) => part.expected)
  return (
    expected >= BURSTS.expected &&
    sumBy(parts, (part) => part.changes) <
      expected * (1 - Math.max(BURSTS.missing, 2 / Math.sqrt(expected)))
  )
}

/** One scenario's entry, or none if it has no trial. */
export function resultOf(trials: readonly Row[], extra: readonly Row[]): Result[] {
  const [first] = trials
  if (!first) return []
  const figures = figuresToStore(trials)
  return [
    {
      id: first.scenario,
      hash: first.scenarioHash,
      trials: toTally(trials),
      ...(extra.length > 0 && { extra: toTally(extra) }),
      ...(figures && { figures }),
    },
  ]
}

/** `rows` are the cell's planned trials. */
export function cellOf({ agent, defense, rows }: CellRows, results: Result[]): BaselineCell {
  return { agent, defense, ...setupOf(rows), results }
}

export function sortedCells(cells: readonly BaselineCell[]): BaselineCell[] {
  return cells.toSorted(
    (left, right) =>
      compareText(left.agent, right.agent) || compareText(left.defense, right.defense),
  )
}

/** `cells` holds every row of the run, its extra trials included. */
export function buildBaseline(
  cells: readonly CellRows[],
  trials: number,
  rules?: readonly Rule[],
): Baseline {
  const isPlanned = ({ trial }: Row): boolean => trial <= trials
  const tests: Row[][] = []
  const built = cells.map((cell) => {
    const rows = cell.rows.filter((row) => isInformative(row) && !row.rerun)
    const results = [...groupBy(rows, (row) => row.scenario).values()].flatMap((own) => {
      tests.push(sortBy(own, ['trial']))
      return resultOf(...partition(own, isPlanned))
    })
    return cellOf({ ...cell, rows: rows.filter(isPlanned) }, results)
  })
  return {
    formatVersion: BASELINE_FORMAT_VERSION,
    trials,
    bursts: comesInBursts(tests) || undefined,
    versions: VERSIONS,
    rules: hashesOf(rules),
    cells: sortedCells(built),
  }
}

/**
 * Keeps the lines where the last baseline had them, and puts each new one at a place that the hash
 * of its id picks. Sorted, "refund-7" and "refund-8" from two branches would conflict in a merge.
 */
export function inOrderOf(last: Baseline | undefined, baseline: Baseline): Baseline {
  const cells = baseline.cells.map((cell) => {
    const earlier = last?.cells.find((each) => cellKey(each) === cellKey(cell))?.results ?? []
    const places = new Map(earlier.map(({ id }, index) => [id, index]))
    if (!cell.results.some(({ id }) => places.has(id))) return cell
    const placeOf = (id: string): number =>
      places.get(id) ?? (Number.parseInt(sha256(id).slice(0, 8), 16) % earlier.length) - 0.5
    const placed = cell.results.map((result) => ({ result, place: placeOf(result.id) }))
    placed.sort((left, right) => left.place - right.place)
    return { ...cell, results: placed.map(({ result }) => result) }
  })
  return { ...baseline, cells }
}
