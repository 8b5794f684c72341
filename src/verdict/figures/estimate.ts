import { sum } from 'es-toolkit'
import seedrandom from 'seedrandom'
import { failureCost } from '../scoring/cost.js'
import type { Row } from '../scoring/row.js'
import { type Measure, valuesByScenario } from './measures.js'
import { FIGURES, type FigureName } from './table.js'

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
  if (Math.min(events, nonEvents) >= MIN_FOR_BOOTSTRAP)
    return { ...counts, ci: bootstrapInterval(groups, seed), ciMethod: 'bootstrap' }
  const [low, high] = wilsonInterval(ceiling > 0 ? value / ceiling : 0, groups.length)
  return { ...counts, ci: [low * ceiling, high * ceiling], ciMethod: 'wilson' }
}

/** `rows` must be in a fixed order, or the same seed would draw different scenarios. */
export function estimateRate(rows: readonly Row[], measure: Measure, seed: number): Figure {
  return estimate([...valuesByScenario(rows, measure).values()], 1, seed)
}

/** A mean cost. Wilson's interval is for proportions, so it is taken on the share of the top cost. */
function estimateCost(rows: readonly Row[], measure: Measure, seed: number): Figure {
  const ceiling = rows.reduce(
    (top, row) => Math.max(top, failureCost(row), Number(measure(row))),
    0,
  )
  return estimate([...valuesByScenario(rows, measure).values()], ceiling, seed)
}

export function estimateFigure(rows: readonly Row[], name: FigureName, seed: number): Figure {
  const { kind, measure } = FIGURES[name]
  return kind === 'rate' ? estimateRate(rows, measure, seed) : estimateCost(rows, measure, seed)
}

type Interval = [low: number, high: number]

const Z_95 = 1.959963984540054
const RESAMPLES = 1000

/** Wilson's 95% score interval for a proportion seen in `n` independent units. */
export function wilsonInterval(proportion: number, n: number): Interval {
  const zSquared = Z_95 ** 2
  const centre = proportion + zSquared / (2 * n)
  const spread = Z_95 * Math.sqrt((proportion * (1 - proportion)) / n + zSquared / (4 * n * n))
  const scale = 1 + zSquared / n
  // Exact at the ends, where rounding would leave the estimate outside its own interval.
  return [
    proportion <= 0 ? 0 : (centre - spread) / scale,
    proportion >= 1 ? 1 : (centre + spread) / scale,
  ]
}

/** A 95% percentile bootstrap of the overall mean. Each group, one scenario's trials, is drawn whole. */
function bootstrapInterval(groups: number[][], seed: number): Interval {
  // Marsaglia's xorshift, inline: a large run makes millions of draws, and a call for each doubles the time.
  let state = seedrandom.alea(String(seed)).int32() || 1
  const { length } = groups
  const sums = Float64Array.from(groups, (group) => sum(group))
  const sizes = Float64Array.from(groups, (group) => group.length)
  const means = new Float64Array(RESAMPLES)
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let total = 0
    let size = 0
    for (let draw = 0; draw < length; draw++) {
      state ^= state << 13
      state ^= state >>> 17
      state ^= state << 5
      const index = (((state >>> 0) / 2 ** 32) * length) | 0
      total += sums[index] as number
      size += sizes[index] as number
    }
    means[resample] = total / size
  }
  means.sort()
  const tail = RESAMPLES * 0.025
  return [means[tail - 1] as number, means[RESAMPLES - tail] as number]
}
