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
  type Costs,
  exceeds,
  extreme,
  type History,
  isComparable,
  isFlawless,
  worseThanBest,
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

export interface Judgement<Trial> {
  /**
   * Red: `failed` (it must pass) and `regressed`. Not red: `passed`, `improved`, `noted` (something
   * else decides), `known` (the baseline has this failure) and `unconfirmed` (reruns put it down to
   * chance). `undecided` wants more reruns; where it is final, one of them was lost. It becomes
   * `notRerun` if the run had failed already.
   */
  standing:
    | 'passed'
    | 'improved'
    | 'noted'
    | 'known'
    | 'unconfirmed'
    | 'undecided'
    | 'notRerun'
    | 'failed'
    | 'regressed'
  /** The trial to show. */
  example?: Trial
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

type IsBad = (trial: Costs) => boolean

const asBadAs =
  (level: Costs): IsBad =>
  (trial) =>
    !exceeds(level, trial)

/**
 * A flaky test may now fail every time, but not always equally badly. So that a milder failure does not
 * clear it, it is also judged by each failure in its baseline, and by failing at all.
 */
function milderLevels(history: History, best: Costs): IsBad[] {
  const past = allTrials(history)
  const failures = uniq(worseThanBest(past))
  if (failures.length === 0) return []
  return [...failures.map((each) => asBadAs(each)), (trial) => exceeds(trial, best)]
}

function againstHistory(
  trials: readonly Costs[],
  reruns: readonly Costs[],
  history: History,
  rule: TestPolicy,
): Judgement<Costs> {
  const past = allTrials(history)
  const [best, worst] = [extreme(past, Math.min), extreme(past, Math.max)]
  const isNew = (trial: Costs): boolean => exceeds(trial, worst)
  const example = trials.find(isNew) ?? trials.find((trial) => exceeds(trial, best))
  if (!example) {
    if (trials.length > 0 && trials.every((trial) => trial.cost !== null && exceeds(best, trial)))
      return { standing: 'improved' }
    const known = trials.find(({ strictCost }) => strictCost)
    return known
      ? { standing: 'known', example: known, before: countOf(past, (each) => !isFlawless(each)) }
      : { standing: 'passed' }
  }

  const judgeBy = (isBad: IsBad, shown: Costs): Judgement<Costs> => {
    const [before, now] = [pastCount(past, isBad), countOf(trials, isBad)]
    const found = { example: shown, before, now }
    if (rule.exact && before.failed === 0) return { standing: 'regressed', ...found }
    if (rule.exact || before.failed > before.of * MAX_FLAKY_RATE)
      return { standing: 'known', ...found }
    const again = reruns.filter((rerun) => rerunCounts(rerun, history)).map(isBad)
    return { ...found, ...confirm(now, again, rule.confirmationFor(before, trials.length)) }
  }
  const main = judgeBy(isNew(example) ? isNew : asBadAs(example), example)
  const all = [
    main,
    ...milderLevels(history, best).flatMap((isBad) => {
      const shown = trials.find(isBad)
      return shown ? judgeBy(isBad, shown) : []
    }),
  ]
  const open = all.filter(({ standing }) => standing === 'undecided')
  return all.find(isRed) ?? minBy(open, ({ rerunsNeeded: needed = 0 }) => needed) ?? main
}

/** Pure: the worker calls it to learn whether to rerun, and the verdict calls it again on the ledgers. */
export function judgeScenario<Trial extends Played>(
  trials: readonly Trial[],
  reruns: readonly Trial[],
  rule: TestPolicy,
): Judgement<Trial> {
  const example = trials.find(wentWrong)
  if (example && (rule.mustPass || !rule.history)) {
    return {
      standing: rule.mustPass ? 'failed' : 'noted',
      example,
      now: countOf(trials, wentWrong),
    }
  }
  const { history } = rule
  if (!history) return { standing: 'passed' }
  const comparable = trials.filter((trial) => isComparable(trial, history))
  const [now = [], again = []] = [comparable, reruns].map((all) =>
    all.map((trial) => asRecordedIn(history, trial)),
  )
  const exact =
    rule.exact ||
    trials.some(({ brokenRules }) => brokenRules?.some((name) => rule.newRules?.includes(name)))
  const { example: shown, ...judgement } = againstHistory(now, again, history, { ...rule, exact })
  return shown ? { ...judgement, example: comparable[now.indexOf(shown)] } : judgement
}
