import { memoize, sum, uniq, zipWith } from 'es-toolkit'
import { allTrials, type History, levelsByKey, worseThanBest } from './costs.js'

// How reruns tell a regression from chance. docs/gate.md explains the rule, and docs/measurements.md gives its error rates.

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

const passesIn = ({ failed, of }: Count): number => of - failed

/** How many more failures would confirm the regression. */
const failuresToConfirm = (count: Count, { lead }: Confirmation): number =>
  lead - (count.failed - passesIn(count))

/** How many more passes would put it down to chance. */
function passesToClear(count: Count, { mostPasses }: Confirmation): number {
  const allowed = Math.min(mostPasses, 2 + Math.floor(count.failed / 2))
  return allowed + 1 - passesIn(count)
}

export const isConfirmed = (count: Count, rule: Confirmation): boolean =>
  failuresToConfirm(count, rule) <= 0

/** The reruns that are needed however they turn out. Zero once it is decided. */
export const rerunsNeeded = (count: Count, rule: Confirmation): number =>
  Math.max(0, Math.min(failuresToConfirm(count, rule), passesToClear(count, rule)))

/** From the chance of each number of failures so far, the same after one more trial. */
function afterOneMoreTrial(chances: readonly number[], rate: number): number[] {
  const ifItPasses = [...chances, 0]
  const ifItFails = [0, ...chances]
  return zipWith(ifItPasses, ifItFails, (passes, fails) => passes * (1 - rate) + fails * rate)
}

/** The chance that a run of `trials` trials, with its reruns, confirms a test that fails at `rate`. */
export function chanceOfConfirming(rate: number, trials: number, rule: Confirmation): number {
  let confirmed = 0
  // The chance of being still undecided, by the number of failures so far.
  let undecided = [1]
  for (let of = 1; undecided.some((chance) => chance > 0); of++) {
    undecided = afterOneMoreTrial(undecided, rate)
    // Nothing is decided until the planned trials are over.
    if (of < trials) continue
    for (const [failed, chance] of undecided.entries()) {
      if (isConfirmed({ failed, of }, rule)) confirmed += chance
      const isDecided = failed === 0 || rerunsNeeded({ failed, of }, rule) === 0
      if (isDecided) undecided[failed] = 0
    }
  }
  return confirmed
}

/** A value for each of `RATES`. */
type ByRate = readonly number[]

const keyOf = (value: object): string => JSON.stringify(value)

/** How likely each rate is for a test with this count, if all were equally likely before. */
const likelyRates = memoize(
  ({ failed, of }: Count): ByRate => {
    const logs = RATES.map((rate) => failed * Math.log(rate) + (of - failed) * Math.log(1 - rate))
    const top = Math.max(...logs)
    const weights = logs.map((log) => Math.exp(log - top))
    const total = sum(weights)
    return weights.map((weight) => weight / total)
  },
  { getCacheKey: keyOf },
)

const chancesOfConfirming = memoize(
  ({ trials, ...rule }: Confirmation & { trials: number }): ByRate =>
    RATES.map((rate) => chanceOfConfirming(rate, trials, rule)),
  { getCacheKey: keyOf },
)

interface Risk {
  /** How many tests are thought to fail at each rate. */
  tests: ByRate
  /** The share of runs in which chance may confirm one of them. */
  allowed: number
}

/** The rule with the smallest lead that keeps false alarms within what is allowed. */
function mildestRule({ tests, allowed }: Risk, trials: number, mostPasses: number): Confirmation {
  const longestLead = Math.max(MAX_LEAD, trials)
  for (let lead = MIN_LEAD; lead < longestLead; lead++) {
    const chances = chancesOfConfirming({ lead, mostPasses, trials })
    const falseAlarms = sum(chances.map((chance, index) => chance * (tests[index] ?? 0)))
    if (falseAlarms <= allowed) return { lead, mostPasses }
  }
  return { lead: longestLead, mostPasses }
}

/** What the rule needs to know about the baseline as a whole. */
export interface Evidence {
  histories: readonly History[]
  /** The trials that each test got. */
  trials: number
  bursts?: true
}

/**
 * How often a flaky test failed, and how often it broke each rule where that differs. A test that swaps
 * one rule for another gives chance two ways to look new, so it counts as two.
 */
function waysOfVarying(history: History): Count[] {
  const trials = allTrials(history)
  const failed = worseThanBest(trials).length
  if (failed === 0) return []
  const byKey = levelsByKey(trials).map((level) => trials.filter(level).length)
  return uniq([failed, ...byKey]).map((count) => ({ failed: count, of: trials.length }))
}

/** An estimate of how many tests fail at each of `RATES`, including those that looked steady. */
function flakyTests({ histories, trials }: Evidence): number[] {
  // One trial shows no flakiness, so any test may have some.
  if (trials === 1) return RATES.map(() => histories.length / RATES.length)
  const seen = RATES.map(() => 0)
  for (const count of histories.flatMap(waysOfVarying)) {
    for (const [index, share] of likelyRates(count).entries())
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
  function ruleFor({ failed, of, trials }: Count & { trials: number }): Confirmation {
    if (evidence.bursts)
      return { lead: MAX_LEAD, mostPasses: failed > 0 ? 0 : MOST_PASSES_IN_BURSTS }
    if (failed > 0) {
      // A test that is known to be flaky is cleared by its first pass, to keep reruns few.
      const allowed = FALSE_ALARMS.flaky / MAX_FLAKY_RATE / tests
      return mildestRule({ tests: likelyRates({ failed, of }), allowed }, trials, 0)
    }
    const flaky = flakyTests(evidence)
    const lookedSteady = RATES.map((rate, index) => (flaky[index] ?? 0) * (1 - rate) ** of)
    return mildestRule(
      { tests: lookedSteady, allowed: FALSE_ALARMS.neverFailed },
      trials,
      MOST_PASSES,
    )
  }
  const cachedRuleFor = memoize(ruleFor, { getCacheKey: keyOf })
  return ({ failed, of }, trials) => cachedRuleFor({ failed, of, trials })
}
