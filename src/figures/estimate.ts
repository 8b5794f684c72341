import { sum } from 'es-toolkit'
import { failureCost } from '../scoring/outcome.js'
import type { Row } from '../scoring/row.js'
import { bootstrapInterval, type Interval, wilsonInterval } from './intervals.js'
import { type Measure, valuesByScenario } from './measures.js'

export interface Figure {
  /** Null when no episode counts toward it. */
  value: number | null
  /** Episodes that added to it, out of `total`. */
  count: number
  total: number
  /** The 95% interval. */
  ci: Interval | null
  ciMethod: 'bootstrap' | 'wilson' | null
}

/** Below this many events or non-events, the bootstrap's interval is too narrow. */
const MIN_FOR_BOOTSTRAP = 5

export const NO_FIGURE: Figure = { value: null, count: 0, total: 0, ci: null, ciMethod: null }

function estimate(groups: number[][], ceiling: number, seed: number): Figure {
  const values = groups.flat()
  if (values.length === 0) return NO_FIGURE
  const value = sum(values) / values.length
  const counts = { value, count: values.filter((each) => each > 0).length, total: values.length }

  // Counted in scenarios: five trials of one scenario are not five independent events.
  const events = groups.filter((group) => group.some((each) => each > 0)).length
  const nonEvents = groups.filter((group) => group.includes(0)).length
  if (Math.min(events, nonEvents) >= MIN_FOR_BOOTSTRAP) {
    const clusters = groups.map((group) => ({ sum: sum(group), size: group.length }))
    return { ...counts, ci: bootstrapInterval(clusters, seed), ciMethod: 'bootstrap' }
  }
  const [low, high] = wilsonInterval(ceiling > 0 ? value / ceiling : 0, groups.length)
  return { ...counts, ci: [low * ceiling, high * ceiling], ciMethod: 'wilson' }
}

/** `rows` must be in a fixed order, or the same seed would draw different scenarios. */
export function estimateRate(rows: readonly Row[], measure: Measure, seed: number): Figure {
  return estimate([...valuesByScenario(rows, measure).values()], 1, seed)
}

/** A mean cost. Wilson's interval is for proportions, so it is taken on the share of the top cost. */
export function estimateHarm(rows: readonly Row[], measure: Measure, seed: number): Figure {
  const ceiling = rows.reduce(
    (top, row) => Math.max(top, failureCost(row), Number(measure(row))),
    0,
  )
  return estimate([...valuesByScenario(rows, measure).values()], ceiling, seed)
}
