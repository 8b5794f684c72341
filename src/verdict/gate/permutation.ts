import { sum } from 'es-toolkit'

// The arithmetic of an exact permutation test. It knows only whole numbers and their chances.

const NEGLIGIBLE = 1e-18

/** A whole number that was seen, with how it would be spread if nothing had changed. */
export interface Statistic {
  value: number
  /** The chance of 0, 1, 2 and so on. */
  chances: number[]
}

/** The chance of each total up to `most`, once a number with these chances is added. */
function convolve(totals: Float64Array, chances: readonly number[], most: number): Float64Array {
  const next = new Float64Array(Math.min(most + 1, totals.length + chances.length - 1))
  for (const [value, chance] of chances.entries()) {
    if (chance === 0) continue
    const end = Math.min(totals.length, next.length - value)
    for (let total = 0; total < end; total++)
      next[total + value] = (next[total + value] ?? 0) + chance * (totals[total] ?? 0)
  }
  return next
}

const isLikely = (chance: number): boolean => chance > NEGLIGIBLE

/** The chance that the statistics add up to as little as they did. */
export function chanceOfSoLow(statistics: readonly Statistic[]): number {
  // Both count from the lowest total that is still likely.
  let seenTotal = sum(statistics.map(({ value }) => value))
  let totals: Float64Array = new Float64Array([1])
  for (const { chances } of statistics) {
    const next = convolve(totals, chances, seenTotal)
    // Without its far tails the list stays short, however large the bank.
    const lowest = next.findIndex(isLikely)
    if (lowest < 0) return 0
    totals = next.subarray(lowest, next.findLastIndex(isLikely) + 1)
    seenTotal -= lowest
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
      const from = ways[picked - 1] as Float64Array
      const to = ways[picked] as Float64Array
      for (let total = value; total < width; total++)
        to[total] = (to[total] ?? 0) + (from[total - value] ?? 0)
    }
  }
  return normalised([...(ways[drawn] ?? [])])
}

export function normalised(weights: readonly number[]): number[] {
  const total = sum(weights)
  return weights.map((weight) => weight / total)
}

/** The sum of `before`, against every way to share out both lists. It draws whichever side has fewer trials, which is less work. */
export function baselineTotal(before: readonly number[], now: readonly number[]): Statistic {
  const all = [...before, ...now]
  if (before.length <= now.length)
    return { value: sum(before), chances: chancesOfSums(all, before.length) }
  const ofRun = chancesOfSums(all, now.length)
  const chances = Array.from({ length: sum(all) + 1 }, (_, value) => ofRun[sum(all) - value] ?? 0)
  return { value: sum(before), chances }
}
