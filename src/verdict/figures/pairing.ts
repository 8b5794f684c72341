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

/** The exact two-sided sign test: McNemar's, when each scenario has one trial. Ties drop out. */
export function signTest(better: number, worse: number): number {
  const n = better + worse
  // In logs, since 2^-n underflows for a large bank.
  let logTerm = -n * Math.LN2
  let tail = 0
  for (let k = 0; k <= Math.min(better, worse); k++) {
    tail += Math.exp(logTerm)
    logTerm += Math.log((n - k) / (k + 1))
  }
  return Math.min(1, 2 * tail)
}

export const SIGNIFICANCE = 0.05

export function compareSigns(differences: number[]): Record<'better' | 'worse' | 'pValue', number> {
  const better = differences.filter((each) => each < 0).length
  const worse = differences.filter((each) => each > 0).length
  return { better, worse, pValue: signTest(better, worse) }
}
