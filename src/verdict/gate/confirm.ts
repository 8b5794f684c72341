import { sum } from 'es-toolkit'
import { allTrials, type History, worseThanBest } from './costs.js'

// How reruns tell a regression from chance. docs/gate.md explains the rule and gives its error rates.

export interface Count {
  failed: number
  of: number
}

export interface Confirmation {
  /** A regression is confirmed when its failures outnumber its passes by this many. */
  lead: number
  /** It is put down to chance when it passes more often than this, or sooner if it seldom fails. */
  mostPasses: number
}

/** A flaky scenario that fails more often than this would be rerun in most runs, at a real cost. */
export const MAX_FLAKY_RATE = 0.4

/** Shares of runs in which chance alone may confirm some test. */
const FALSE_ALARMS = { neverFailed: 0.0075, flaky: 0.004 }
/** The margin: this many flaky tests are assumed beyond those that the baseline shows. */
const UNSEEN_FLAKY_TESTS = 2
const MIN_LEAD = 8
const MAX_LEAD = 40
const MOST_PASSES = 12
const MOST_PASSES_IN_BURSTS = 6

/** The failure rates that a flaky test is taken to have, from 0 to 1. */
const RATES = Array.from({ length: 100 }, (_, index) => (index + 0.5) / 100)

/** How many more failures would confirm it, and how many more passes would clear it. */
function distances({ failed, of }: Count, { lead, mostPasses }: Confirmation): [number, number] {
  const passes = of - failed
  const allowed = Math.min(mostPasses, 2 + Math.floor(failed / 2))
  return [lead - (failed - passes), allowed + 1 - passes]
}

export const isConfirmed = (count: Count, rule: Confirmation): boolean =>
  distances(count, rule)[0] <= 0

/** The reruns that are needed however they turn out. Zero once it is decided. */
export const rerunsNeeded = (count: Count, rule: Confirmation): number =>
  Math.max(0, Math.min(...distances(count, rule)))

/** The chance that a run of `trials` trials, with its reruns, confirms a test that fails at `rate`. */
export function chanceOfConfirming(rate: number, trials: number, rule: Confirmation): number {
  let confirmed = 0
  // The chance of being still undecided, by the number of failures so far.
  let open = [1]
  for (let of = 1; open.some((chance) => chance > 0); of++) {
    const earlier = open
    open = [...earlier, 0].map((chance, failed) => {
      const here = chance * (1 - rate) + (earlier[failed - 1] ?? 0) * rate
      if (of < trials || here === 0) return here
      if (isConfirmed({ failed, of }, rule)) confirmed += here
      return failed > 0 && rerunsNeeded({ failed, of }, rule) > 0 ? here : 0
    })
  }
  return confirmed
}

function remembered<Value>(): (key: string, compute: () => Value) => Value {
  const known = new Map<string, Value>()
  return (key, compute) => {
    if (!known.has(key)) known.set(key, compute())
    return known.get(key) as Value
  }
}
const curves = remembered<number[]>()

/** How likely each of `RATES` is for a test with this count, if all were equally likely before. */
function likelyRates({ failed, of }: Count): number[] {
  return curves(`likely ${failed} ${of}`, () => {
    const logs = RATES.map((rate) => failed * Math.log(rate) + (of - failed) * Math.log(1 - rate))
    const top = Math.max(...logs)
    const weights = logs.map((log) => Math.exp(log - top))
    const total = sum(weights)
    return weights.map((weight) => weight / total)
  })
}

/** The smallest lead at which the tests counted in `tests`, by rate, give few enough false alarms. */
function ruleFor(
  tests: readonly number[],
  allowed: number,
  trials: number,
  mostPasses: number,
): Confirmation {
  for (let lead = MIN_LEAD; ; lead++) {
    const rule = { lead, mostPasses }
    const chances = curves(`confirm ${lead} ${mostPasses} ${trials}`, () =>
      RATES.map((rate) => chanceOfConfirming(rate, trials, rule)),
    )
    const falseAlarms = sum(chances.map((chance, index) => chance * (tests[index] ?? 0)))
    if (falseAlarms <= allowed || lead >= Math.max(MAX_LEAD, trials)) return rule
  }
}

/** What the rule needs to know about the baseline as a whole. */
export interface Evidence {
  histories: readonly History[]
  /** The trials that each test got. */
  trials: number
  bursts?: true
}

/** An estimate of how many tests fail at each of `RATES`, including those that looked steady. */
function flakyTests({ histories, trials }: Evidence): number[] {
  // One trial shows no flakiness, so any test may have some.
  if (trials === 1) return RATES.map(() => histories.length / RATES.length)
  const seen = RATES.map(() => 0)
  for (const history of histories) {
    const all = allTrials(history)
    const failed = worseThanBest(all).length
    if (failed === 0) continue
    for (const [index, share] of likelyRates({ failed, of: all.length }).entries())
      seen[index] = (seen[index] ?? 0) + share
  }
  return RATES.map((rate, index) => {
    const chanceOfShowing = 1 - rate ** trials - (1 - rate) ** trials
    return (seen[index] ?? 0) / chanceOfShowing + UNSEEN_FLAKY_TESTS / RATES.length
  })
}

/** Gives the rule for a test that was this bad in `before` of its baseline trials. */
export type ConfirmationFor = (before: Count, trials: number) => Confirmation

/** `tests` is how many the run has: the more there are, the more chance has to work with. */
export function confirmationsFor(evidence: Evidence, tests: number): ConfirmationFor {
  const rules = remembered<Confirmation>()
  return (before, trials) =>
    rules(`${before.failed} ${before.of} ${trials}`, () => {
      if (evidence.bursts)
        return { lead: MAX_LEAD, mostPasses: before.failed > 0 ? 0 : MOST_PASSES_IN_BURSTS }
      // A test that is known to be flaky is cleared by its first pass, to keep reruns few.
      if (before.failed > 0)
        return ruleFor(likelyRates(before), FALSE_ALARMS.flaky / MAX_FLAKY_RATE / tests, trials, 0)
      const flaky = flakyTests(evidence)
      const lookedSteady = RATES.map((rate, index) => (flaky[index] ?? 0) * (1 - rate) ** before.of)
      return ruleFor(lookedSteady, FALSE_ALARMS.neverFailed, trials, MOST_PASSES)
    })
}
