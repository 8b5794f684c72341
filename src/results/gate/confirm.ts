/** How a failure is told from chance: so many failures before more than so many passes. */
export interface Confirmation {
  failures: number
  passesAllowed: number
}

/** A flaky scenario that fails more often than this would be rerun in most runs, at a real cost. */
export const MAX_FLAKY_RATE = 0.4

/** Shares of runs in which chance alone may confirm a scenario, were every scenario flaky. */
const FALSE_ALARMS = { neverFailed: 0.01, flaky: 0.004 }
/** For a scenario that never failed. A flaky one is let go at its first pass, to keep reruns few. */
const PASSES_ALLOWED = 3
const MIN_FAILURES = 8
const MAX_FAILURES = 40

/**
 * The chance of reaching `failures` before one pass too many, for a scenario that failed `failed` of
 * `total` times, with every failure rate equally likely beforehand (a Pólya urn).
 */
function chanceOfConfirming(
  failed: number,
  total: number,
  { failures, passesAllowed }: Confirmation,
): number {
  // reach[p]: the chance of having seen p passes on coming to the current number of failures.
  const reach = Array.from({ length: passesAllowed + 1 }, (_, passes): number =>
    passes === 0 ? 1 : 0,
  )
  for (let seen = 0; seen < failures; seen++) {
    let passed = 0
    for (const [passes, chance] of reach.entries()) {
      const fails = (failed + 1 + seen) / (total + 2 + seen + passes)
      const here = chance + passed
      reach[passes] = here * fails
      // Nothing is rerun until it has failed once.
      passed = seen === 0 ? 0 : here * (1 - fails)
    }
  }
  return reach.reduce((sum, chance) => sum + chance)
}

const known = new Map<string, Confirmation>()

/** The fewest failures that keep false alarms rare over all `tests`. docs/gate.md has the method. */
export function confirmationFor(failed: number, total: number, tests: number): Confirmation {
  const key = `${failed} ${total} ${tests}`
  let rule = known.get(key)
  if (rule) return rule
  // One in total + 1 flaky scenarios shows no failure in the baseline.
  const allowed =
    failed === 0
      ? (FALSE_ALARMS.neverFailed * (total + 1)) / tests
      : FALSE_ALARMS.flaky / MAX_FLAKY_RATE / tests
  rule = { failures: MIN_FAILURES, passesAllowed: failed === 0 ? PASSES_ALLOWED : 0 }
  while (rule.failures < MAX_FAILURES && chanceOfConfirming(failed, total, rule) > allowed)
    rule.failures++
  known.set(key, rule)
  return rule
}

/** The chance that one trial and its reruns confirm a scenario that now fails at `rate`. */
export function chanceOfCatching(rate: number, { failures, passesAllowed }: Confirmation): number {
  let term = rate ** failures
  let chance = 0
  for (let passes = 0; passes <= passesAllowed; passes++) {
    chance += term
    term *= ((1 - rate) * (failures - 1 + passes)) / (passes + 1)
  }
  return chance
}
