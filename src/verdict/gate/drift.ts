import { sum } from 'es-toolkit'
import { mean } from '../../core/index.js'
import { withoutNoise } from '../figures/pairing.js'
import {
  asRecordedIn,
  bestOf,
  type Costs,
  exceeds,
  type History,
  isComparable,
  worstOf,
} from './costs.js'
import { baselineTotal, chanceOfSoLow, normalised } from './permutation.js'

// Two exact tests for a change that is spread over many scenarios. Both are paired by scenario: if
// nothing changed, each of a scenario's results was as likely to fall on any of its trials.

/** The share of runs in which chance alone may fail each of the two, over all cells. */
const FALSE_ALARMS = 0.003

/** Costs are rounded up to this many steps of the largest, so that their sums can be counted. */
const COST_STEPS = 12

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

/** One scenario's trials in the baseline, and those of this run that can be set against them. */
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
    const best = bestOf([...before, ...now])
    const failed = (trial: Costs): number => Number(exceeds(trial, best))
    const earlier = before.map(failed)
    const later = now.map(failed)
    const seldom = Math.max(1, Math.floor(before.length / 5))
    const neverFailed = sum(earlier) + sum(later) === 0
    if (sum(earlier) > seldom || neverFailed) return []

    const { value, chances } = baselineTotal(earlier, later)
    // The scenario was picked for failing seldom, so chance is held to the same condition.
    const chancesIfSeldom = normalised(chances.slice(0, seldom + 1))
    const expected = later.length * (mean(earlier) ?? 0)
    return { pair, failures: sum(later), expected, value, chances: chancesIfSeldom }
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
    const before = costsOf(trials.before)
    const now = costsOf(trials.now)
    const least = Math.min(...before, ...now)
    const most = Math.max(...before, ...now)
    if (before.length === 0 || now.length === 0 || least === most) return []
    return { pair, before, now, least, range: most - least, usual: mean(before) ?? 0 }
  })
  const step = parts.reduce((top, { range }) => Math.max(top, range), 0) / COST_STEPS
  const statistics = parts.map(({ before, now, least }) => {
    const steps = (cost: number): number => Math.max(0, Math.ceil((cost - least) / step - 1e-9))
    return baselineTotal(before.map(steps), now.map(steps))
  })
  return {
    kind: 'cost',
    observed: sum(parts.flatMap(({ now }) => now)),
    expected: sum(parts.map(({ now, usual }) => now.length * usual)),
    pValue: chanceOfSoLow(statistics),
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
    const varies = exceeds(worstOf(all), bestOf(all))
    return now.length > 0 && varies ? { pair, before, now } : []
  })
  return [newFailures(sides), broadRise(sides)]
}

/** The tests that chance does not explain, in a run of this many cells. */
export function findDrifts<P extends Pair>(pairs: readonly P[], cells: number): Drift<P>[] {
  return testDrift(pairs).filter(({ pValue }) => pValue <= FALSE_ALARMS / cells)
}
