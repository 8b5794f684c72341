import { partition, sortBy, sumBy, windowed } from 'es-toolkit'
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
import { type CellRows, findCell } from '../figures/cell.js'
import { MAX_FLAKY_RATE } from '../gate/confirm.js'
import type { Costs } from '../gate/costs.js'
import { allTrials, type History, isInformative, worseThanBest } from '../gate/costs.js'
import type { Row } from '../scoring/row.js'
import { setupOf } from './agent-setup.js'
import { figuresToStore } from './figures.js'
import { hashesOf } from './renamed-rules.js'
import { toTally } from './tally.js'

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

/** How often a test's result changed from one trial to the next, and how often it would in a random order. */
function changesOfResult(trials: readonly Costs[]): { seen: number; expected: number } {
  const worse = new Set(worseThanBest(trials))
  const failed = trials.map((trial) => worse.has(trial))
  const failures = failed.filter(Boolean).length
  return {
    seen: windowed(failed, 2).filter(([first, second]) => first !== second).length,
    expected: (2 * failures * (trials.length - failures)) / trials.length,
  }
}

/** Whether the flaky tests' results change less often than chance explains, as they would behind a cache. */
export function comesInBursts(tests: readonly (readonly Costs[])[]): boolean {
  const changes = tests.map(changesOfResult)
  const expected = sumBy(changes, (each) => each.expected)
  if (expected < BURSTS.expected) return false
  const shareMissing = 1 - sumBy(changes, (each) => each.seen) / expected
  const twoStandardErrors = 2 / Math.sqrt(expected)
  return shareMissing > Math.max(BURSTS.missing, twoStandardErrors)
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
  const played = cells.map((cell) => {
    const rows = cell.rows.filter((row) => isInformative(row) && !row.rerun)
    return { ...cell, rows, tests: [...groupBy(rows, (row) => row.scenario).values()] }
  })
  const built = played.map(({ rows, tests, ...name }) => {
    const results = tests.flatMap((test) => resultOf(...partition(test, isPlanned)))
    return cellOf({ ...name, rows: rows.filter(isPlanned) }, results)
  })
  const inOrderOfPlay = played.flatMap(({ tests }) => tests.map((test) => sortBy(test, ['trial'])))
  return {
    formatVersion: BASELINE_FORMAT_VERSION,
    trials,
    bursts: comesInBursts(inOrderOfPlay) || undefined,
    versions: VERSIONS,
    rules: hashesOf(rules),
    cells: sortedCells(built),
  }
}

/** A place just before one of so many lines. */
function gapFor(id: string, lines: number): number {
  const hash = Number.parseInt(sha256(id).slice(0, 8), 16)
  return (hash % lines) - 0.5
}

/**
 * Keeps the lines where the last baseline had them, and puts each new one at a place that the hash
 * of its id picks. Sorted, "refund-7" and "refund-8" from two branches would conflict in a merge.
 */
export function inOrderOf(last: Baseline | undefined, baseline: Baseline): Baseline {
  const cells = baseline.cells.map((cell) => {
    const earlier = findCell(last?.cells ?? [], cell)?.results ?? []
    const places = new Map(earlier.map(({ id }, index) => [id, index]))
    if (!cell.results.some(({ id }) => places.has(id))) return cell
    const placeOf = ({ id }: Result): number => places.get(id) ?? gapFor(id, earlier.length)
    return { ...cell, results: sortBy(cell.results, [placeOf]) }
  })
  return { ...baseline, cells }
}
