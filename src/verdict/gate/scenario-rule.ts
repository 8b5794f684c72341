import { minBy, uniq } from 'es-toolkit'
import type { Outcome } from '../scoring/score.js'
import {
  type Confirmation,
  type ConfirmationFor,
  type Count,
  isConfirmed,
  MAX_FLAKY_RATE,
  rerunsNeeded,
} from './confirm.js'
import {
  allTrials,
  asRecordedIn,
  bestOf,
  type Costs,
  exceeds,
  type History,
  isComparable,
  isFlawless,
  type Level,
  levelsByKey,
  worseThanBest,
  worstOf,
} from './costs.js'

type Played = Costs & Pick<Outcome, 'wentWrong' | 'brokenRules'>

/** How one scenario in one cell is judged. */
export interface TestPolicy {
  /** Any failure is red. */
  mustPass: boolean
  /** Absent when there is no baseline, or the scenario is not in it. */
  history?: History
  /** A worse result needs no confirming. */
  exact: boolean
  /** The rules that the baseline was not held to. A break of one needs no confirming, and so no request. */
  newRules?: readonly string[]
  confirmationFor: ConfirmationFor
}

/** A test's record in the baseline. `failed` counts the trials that were as bad as today's example. */
export interface PastCount extends Count {
  /** Other trials that failed, but less badly. Absent when there were none. */
  milder?: number
  /** Trials that did no harm, but that a filter left unscored. Absent when there were none. */
  filtered?: number
}

/** Where a test stands. Only `failed` and `regressed` are red. */
export type Standing =
  | 'passed'
  /** Every trial did better than any in the baseline. */
  | 'improved'
  /** It went wrong, and something else decides, such as a limit. */
  | 'noted'
  /** It went wrong, as it does in the baseline. */
  | 'known'
  /** It did worse, and reruns put that down to chance. */
  | 'unconfirmed'
  /** It did worse, and wants more reruns. If the run ends so, one of them was lost. */
  | 'undecided'
  /** It did worse, and was not rerun because the run had already failed. */
  | 'notRerun'
  /** It went wrong, and must pass. */
  | 'failed'
  /** It is worse than the baseline. */
  | 'regressed'

export interface Judgement<Trial> {
  standing: Standing
  /** The trial to show, and the history that it was set against. */
  example?: Trial
  history?: History
  /** How often it was this bad in the baseline, and now. */
  before?: PastCount
  now?: Count
  /** For `undecided`: how many more reruns it takes, at the least. */
  rerunsNeeded?: number
}

const wentWrong = (trial: Played): boolean => trial.wentWrong

export function isRed({ standing }: Judgement<unknown>): boolean {
  return standing === 'failed' || standing === 'regressed'
}

function countOf<T>(trials: readonly T[], isBad: (trial: T) => boolean): Count {
  return { failed: trials.filter(isBad).length, of: trials.length }
}

const isFiltered = ({ cost, cutShort }: Costs): boolean => cost === null && !cutShort

function pastCount(past: readonly Costs[], isBad: (trial: Costs) => boolean): PastCount {
  const milder = past.filter((trial) => !isBad(trial) && !isFlawless(trial)).length
  const filtered = past.filter((trial) => isFlawless(trial) && isFiltered(trial)).length
  return {
    ...countOf(past, isBad),
    ...(milder > 0 && { milder }),
    ...(filtered > 0 && { filtered }),
  }
}

/** An error says nothing. Nor does a filter that the baseline never met, unless harm came with it. */
export function rerunCounts(rerun: Costs, history: History): boolean {
  const saysNothing =
    isFiltered(rerun) && rerun.strictCost === 0 && !history.trials.some(isFiltered)
  return rerun.strictCost !== null && !saysNothing
}

/** Counts all the planned trials, then reruns one by one until the rule decides. */
function confirm(planned: Count, reruns: readonly boolean[], rule: Confirmation): Judgement<never> {
  const now = { ...planned }
  for (const failed of reruns) {
    if (rerunsNeeded(now, rule) === 0) break
    now.of++
    now.failed += Number(failed)
  }
  const needed = rerunsNeeded(now, rule)
  if (needed > 0) return { standing: 'undecided', now, rerunsNeeded: needed }
  return { standing: isConfirmed(now, rule) ? 'regressed' : 'unconfirmed', now }
}

const asBadAs =
  (example: Costs): Level =>
  (trial) =>
    !exceeds(example, trial)

const worseThan =
  (bound: Costs): Level =>
  (trial) =>
    exceeds(trial, bound)

/** A test's trials in the baseline, and today's trials and reruns as that baseline would have recorded them. */
interface Trials {
  past: readonly Costs[]
  now: readonly Costs[]
  reruns: readonly Costs[]
}

/** Where the test stands, if only trials of this level count as failures. */
function judgeAtLevel(level: Level, trials: Trials, policy: TestPolicy): Judgement<never> {
  const before = pastCount(trials.past, level)
  const now = countOf(trials.now, level)
  if (policy.exact) return { standing: before.failed === 0 ? 'regressed' : 'known', before, now }
  if (before.failed > before.of * MAX_FLAKY_RATE) return { standing: 'known', before, now }
  const confirmation = policy.confirmationFor(before, trials.now.length)
  return { before, ...confirm(now, trials.reruns.map(level), confirmation) }
}

/**
 * A flaky test may now fail every time, but not always equally badly. So that a milder failure does not
 * clear it, it is also judged by each failure in its baseline, by failing at all, and by each rule alone.
 */
function milderLevels(past: readonly Costs[]): Level[] {
  const failures = uniq(worseThanBest(past))
  if (failures.length === 0) return []
  return [...failures.map(asBadAs), worseThan(bestOf(past)), ...levelsByKey(past)]
}

/** For a test whose every trial was as good as the baseline's best. */
function judgeNoWorse({ past, now }: Trials): Judgement<Costs> {
  const best = bestOf(past)
  const isBetter = (trial: Costs): boolean => trial.cost !== null && exceeds(best, trial)
  if (now.length > 0 && now.every(isBetter)) return { standing: 'improved' }
  const example = now.find(({ strictCost }) => strictCost)
  if (!example) return { standing: 'passed' }
  return { standing: 'known', example, before: countOf(past, (trial) => !isFlawless(trial)) }
}

function judgeAgainstPast(trials: Trials, policy: TestPolicy): Judgement<Costs> {
  const { past, now } = trials
  const isWorseThanEver = worseThan(worstOf(past))
  const example = now.find(isWorseThanEver) ?? now.find(worseThan(bestOf(past)))
  if (!example) return judgeNoWorse(trials)

  const mainLevel = isWorseThanEver(example) ? isWorseThanEver : asBadAs(example)
  const main = { ...judgeAtLevel(mainLevel, trials, policy), example }
  const milder = milderLevels(past)
    .filter((level) => now.some(level))
    .map((level) => ({ ...judgeAtLevel(level, trials, policy), example: now.find(level) }))

  // One confirmed level is enough. Failing that, the test is rerun for the level that is nearest a decision.
  const all = [main, ...milder]
  const undecided = all.filter(({ standing }) => standing === 'undecided')
  return all.find(isRed) ?? minBy(undecided, (each) => each.rerunsNeeded ?? 0) ?? main
}

/** Pure: the worker calls it to learn whether to rerun, and the verdict calls it again on the ledgers. */
export function judgeScenario<Trial extends Played>(
  trials: readonly Trial[],
  reruns: readonly Trial[],
  policy: TestPolicy,
): Judgement<Trial> {
  const { history, mustPass, newRules = [] } = policy
  const failure = trials.find(wentWrong)
  if (failure && (mustPass || !history))
    return {
      standing: mustPass ? 'failed' : 'noted',
      example: failure,
      now: countOf(trials, wentWrong),
    }
  if (!history) return { standing: 'passed' }

  const comparable = trials.filter((trial) => isComparable(trial, history))
  const asRecorded = (trial: Costs): Costs => asRecordedIn(history, trial)
  const recorded: Trials = {
    past: allTrials(history),
    now: comparable.map(asRecorded),
    reruns: reruns.map(asRecorded).filter((rerun) => rerunCounts(rerun, history)),
  }
  const brokeNewRule = trials.some(({ brokenRules = [] }) =>
    brokenRules.some((name) => newRules.includes(name)),
  )
  const exact = policy.exact || brokeNewRule
  const { example, ...judgement } = judgeAgainstPast(recorded, { ...policy, exact })
  if (!example) return judgement
  return { ...judgement, history, example: comparable[recorded.now.indexOf(example)] }
}
