import { type Costs, exceeds, extreme } from './costs.js'

/** The share of runs in which chance alone may fail this test, over all cells. */
const FALSE_ALARMS = 0.012

export interface Pair {
  /** The baseline's first trials. Its extra ones were given for failing, so they would bias this. */
  before: readonly Costs[]
  now: readonly Costs[]
}

interface Drift {
  /** Failures in this run, among scenarios that seldom fail, and how many chance would give. */
  failures: number
  expected: number
  pValue: number
  significant: boolean
}

/** The chances that 0, 1, ... of `failures` fall among the `drawn` of `total` trials. */
function hypergeometric(total: number, drawn: number, failures: number): number[] {
  let chances = [1]
  for (let placed = 0; placed < failures; placed++) {
    const inRun = (count: number): number => Math.max(0, drawn - count) / (total - placed)
    const earlier = chances
    chances = [...earlier, 0].map(
      (chance, count) => chance * (1 - inRun(count)) + (earlier[count - 1] ?? 0) * inRun(count - 1),
    )
  }
  return chances
}

function convolve(left: readonly number[], right: readonly number[]): number[] {
  const result = Array.from({ length: left.length + right.length - 1 }, () => 0)
  for (const [i, a] of left.entries())
    for (const [j, b] of right.entries()) result[i + j] = (result[i + j] ?? 0) + a * b
  return result
}

/**
 * An exact test paired by scenario: with no change, each of a scenario's failures is as likely to
 * fall on any of its trials. Scenarios that fail often are left out, so that mending those cannot
 * hide new failures in the rest. Also returns which pairs failed in this run.
 */
export function testDrift<P extends Pair>(
  pairs: readonly P[],
  cells: number,
): Drift & { failing: P[] } {
  let chances = [1]
  let failures = 0
  const failing: P[] = []
  for (const pair of pairs) {
    const { before } = pair
    // With more trials than this, a scenario that always failed and is now mended would get in.
    const now = pair.now.slice(0, Math.max(1, before.length - 2))
    const all = [...before, ...now]
    const best = extreme(all, Math.min)
    const inAll = all.filter((trial) => exceeds(trial, best)).length
    if (inAll === 0 || inAll > Math.min(now.length + 1, Math.max(1, before.length - 1))) continue
    const inRun = now.filter((trial) => exceeds(trial, best)).length
    chances = convolve(chances, hypergeometric(all.length, now.length, inAll))
    failures += inRun
    if (inRun > 0) failing.push(pair)
  }
  const pValue = Math.min(
    1,
    chances.slice(failures).reduce((sum, chance) => sum + chance, 0),
  )
  const expected = chances.reduce((sum, chance, count) => sum + chance * count, 0)
  return { failures, expected, pValue, significant: pValue <= FALSE_ALARMS / cells, failing }
}
