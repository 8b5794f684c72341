import { sum } from 'es-toolkit'
import type { CellRows } from './cell.js'
import { type Measure, valuesByScenario } from './measures.js'

/** Sums of fractions differ in their last bits; anything smaller than this is a tie. */
const TIE = 1e-9

export const withoutNoise = (difference: number): number =>
  Math.abs(difference) < TIE ? 0 : difference

/** For each scenario that counts in both cells: its mean in `to` less its mean in `from`. */
export function pairedDifferences(from: CellRows, to: CellRows, measure: Measure): number[] {
  const before = valuesByScenario(from.rows, measure)
  return [...valuesByScenario(to.rows, measure)].flatMap(([scenario, after]) => {
    const earlier = before.get(scenario)
    return earlier ? [withoutNoise(sum(after) / after.length - sum(earlier) / earlier.length)] : []
  })
}
