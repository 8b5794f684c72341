import { sum } from 'es-toolkit'
import { mean } from '../../core/index.js'
import { withoutNoise } from '../figures/pairing.js'
import { asRecordedIn, type Costs, exceeds, extreme, type History, isComparable } from './costs.js'

// Two exact tests for a change that is spread over many scenarios. Both are paired by scenario: if
// nothing changed, each of a scenario's results was as likely to fall on any of its trials.

/** The share of runs in which chance alone may fail each of the two, over all cells. */
const FALSE_ALARMS = 0.003

/** Costs are rounded up to this many steps of the largest, so that their sums can be counted. */
const COST_STEPS = 12
const NEGLIGIBLE = 1e-18

export interface Pair {
  /** Its extra trials are not used. They were given for failing, so they would bias the tests. */
  history: History
  now: readonly Costs[]
}

export interface Drift<P> {
  /** `failures` looks at scenarios that seldom failed; `cost` looks at all of them. */
  kind: 'failures' | 'cost'
  /** What this run had, and what it would have had at the baseline's rates. */
  observed: number
  expected: number
  pValue: number
  /** The pairs that did worse. */
  worse: P[]
}

/** One scenario's part in a test: a whole number that is lower the worse this run did. */
interface Score {
  value: number
  /** The chance of 0, 1, 2 and so on, if nothing changed. */
  chances: number[]
}

/** The chance that the scores add up to as little as they did. */
function chanceOfSoLow(scores: readonly Score[]): number {
  let room = sum(scores.map(({ value }) => value))
  let totals = new Float64Array([1])
  for (const { chances } of scores) {
    const next = new Float64Array(Math.min(room + 1, totals.length + chances.length - 1))
    for (const [value, chance] of chances.entries()) {
      const end = chance > 0 ? Math.min(totals.length, next.length - value) : 0
      for (let total = 0; total < end; total++)
        next[total + value] = (next[total + value] ?? 0) + chance * (totals[total] ?? 0)
    }
    // Without its far tails the list stays short, however large the bank.
    const isLikely = (chance: number): boolean => chance > NEGLIGIBLE
    const first = next.findIndex(isLikely)
    if (first < 0) return 0
    totals = next.subarray(first, next.findLastIndex(isLikely) + 1)
    room -= first
  }
  return Math.min(1, sum([...totals]))
}

/** The chance of each sum, when `drawn` of these whole numbers are picked at random. */
function chancesOfSums(values: readonly number[], drawn: number): number[] {
  const width = drawn * values.reduce((top, value) => Math.max(top, value)) + 1
  // ways[n][total]: the number of ways to pick n of the values seen so far with that total.
  const ways = Array.from({ length: drawn + 1 }, () => new Float64Array(width))
  ways[0]?.set([1])
  for (const value of values) {
    for (let picked = drawn; picked > 0; picked--) {
      const [from, to] = [ways[picked - 1], ways[picked]] as [Float64Array, Float64Array]
      for (let total = value; total < width; total++)
        to[total] = (to[total] ?? 0) + (from[total - value] ?? 0)
    }
  }
  return normalised([...(ways[drawn] ?? [])])
}

function normalised(weights: readonly number[]): number[] {
  const total = sum(weights)
  return weights.map((weight) => weight / total)
}

/** The baseline's total of `values`. It draws whichever side has fewer trials, which is less work. */
function baselineScore(before: readonly number[], now: readonly number[]): Score {
  const all = [...before, ...now]
  if (before.length <= now.length)
    return { value: sum(before), chances: chancesOfSums(all, before.length) }
  const ofRun = chancesOfSums(all, now.length)
  const chances = Array.from({ length: sum(all) + 1 }, (_, value) => ofRun[sum(all) - value] ?? 0)
  return { value: sum(before), chances }
}

interface Sides<P> {
  pair: P
  before: Costs[]
  now: Costs[]
}

/**
 * Counts failures in the scenarios that failed at most one time in five in the baseline. Mending the
 * others changes nothing here, so it cannot hide new failures.
 */
function newFailures<P>(sides: readonly Sides<P>[]): Drift<P> {
  const parts = sides.flatMap(({ pair, before, now }) => {
    const best = extreme([...before, ...now], Math.min)
    const failed = (trial: Costs): number => Number(exceeds(trial, best))
    const [earlier, later] = [before.map(failed), now.map(failed)]
    const most = Math.max(1, Math.floor(before.length / 5))
    if (sum(earlier) > most || sum(earlier) + sum(later) === 0) return []
    // The scenario was picked for failing seldom, so chance is held to the same condition.
    const { value, chances } = baselineScore(earlier, later)
    const expected = later.length * (mean(earlier) ?? 0)
    const held = normalised(chances.slice(0, most + 1))
    return { pair, failures: sum(later), expected, value, chances: held }
  })
  return {
    kind: 'failures',
    observed: sum(parts.map(({ failures }) => failures)),
    expected: sum(parts.map(({ expected }) => expected)),
    pValue: chanceOfSoLow(parts),
    worse: parts.filter(({ failures }) => failures > 0).map(({ pair }) => pair),
  }
}

/** The mean of what each trial adds to `harm` and `strictHarm`. An unscored one is no saving. */
const costsOf = (trials: readonly Costs[]): number[] =>
  trials.flatMap(({ cost, strictCost }) =>
    cost === null && !strictCost ? [] : ((cost ?? 0) + (strictCost ?? 0)) / 2,
  )

/** Adds up the cost of every trial of every scenario whose results vary. */
function broadRise<P>(sides: readonly Sides<P>[]): Drift<P> {
  const parts = sides.flatMap(({ pair, ...trials }) => {
    const [before, now] = [costsOf(trials.before), costsOf(trials.now)]
    const all = [...before, ...now]
    const [least, most] = [Math.min(...all), Math.max(...all)]
    if (before.length === 0 || now.length === 0 || least === most) return []
    return { pair, before, now, least, range: most - least, usual: mean(before) ?? 0 }
  })
  const step = parts.reduce((top, { range }) => Math.max(top, range), 0) / COST_STEPS
  const scores = parts.map(({ before, now, least }) => {
    const steps = (cost: number): number => Math.max(0, Math.ceil((cost - least) / step - 1e-9))
    return baselineScore(before.map(steps), now.map(steps))
  })
  return {
    kind: 'cost',
    observed: sum(parts.flatMap(({ now }) => now)),
    expected: sum(parts.map(({ now, usual }) => now.length * usual)),
    pValue: chanceOfSoLow(scores),
    worse: parts
      .filter(({ now, usual }) => withoutNoise((mean(now) ?? 0) - usual) > 0)
      .map(({ pair }) => pair),
  }
}

/** Both tests, on one cell's scenarios. */
export function testDrift<P extends Pair>(pairs: readonly P[]): Drift<P>[] {
  const sides = pairs.flatMap((pair) => {
    const { history } = pair
    const before = history.trials
    const now = pair.now
      .filter((trial) => isComparable(trial, history))
      .map((trial) => asRecordedIn(history, trial))
    const all = [...before, ...now]
    const varies = exceeds(extreme(all, Math.max), extreme(all, Math.min))
    return now.length > 0 && varies ? { pair, before, now } : []
  })
  return [newFailures(sides), broadRise(sides)]
}

/** The tests that chance does not explain, in a run of this many cells. */
export function findDrifts<P extends Pair>(pairs: readonly P[], cells: number): Drift<P>[] {
  return testDrift(pairs).filter(({ pValue }) => pValue <= FALSE_ALARMS / cells)
}
