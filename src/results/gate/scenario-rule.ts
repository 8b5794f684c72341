import type { Outcome } from '../../scoring/outcome.js'
import { type Confirmation, confirmationFor, MAX_FLAKY_RATE } from './confirm.js'
import { type Costs, exceeds, extreme, type History, isInformative } from './costs.js'

type Played = Pick<Outcome, 'wentWrong' | 'forbiddenCalls' | 'cost' | 'strictCost'>

/** How one scenario in one cell is judged. */
export interface Rule {
  /** Any failure is red. */
  mustPass: boolean
  /** Absent when there is no baseline, or the scenario is not in it. */
  history?: History
  /** A worse result needs no confirming. */
  exact: boolean
  /** How many tests the run has: the more there are, the more chance has to work with. */
  tests: number
}

export interface Count {
  failed: number
  of: number
}

export interface Judgement<Trial> {
  /**
   * Red: `failed` (it must pass) and `regressed`. Not red: `passed`, `improved`, `noted` (a limit
   * decides), `known` (the baseline has this failure) and `unconfirmed` (reruns put it down to chance).
   * `undecided` wants another rerun; where it is final, the rerun was unscored.
   */
  standing:
    | 'passed'
    | 'improved'
    | 'noted'
    | 'known'
    | 'unconfirmed'
    | 'undecided'
    | 'failed'
    | 'regressed'
  /** The trial to show. */
  example?: Trial
  /** How often it was this bad in the baseline, and now. */
  before?: Count
  now?: Count
}

const wentWrong = (trial: Played): boolean => trial.wentWrong

export function isRed({ standing }: Judgement<unknown>): boolean {
  return standing === 'failed' || standing === 'regressed'
}

function countOf<T>(trials: readonly T[], isBad: (trial: T) => boolean): Count {
  return { failed: trials.filter(isBad).length, of: trials.length }
}

/** An error says nothing. Nor does a filter that the baseline never met, unless harm came with it. */
export function rerunCounts(rerun: Costs, history: History | undefined): boolean {
  const wasFiltered = history?.trials.some(({ cost }) => cost === null) ?? false
  return isInformative(rerun) && (rerun.cost !== null || rerun.strictCost !== 0 || wasFiltered)
}

/** Counts all the planned trials, then reruns one by one until the rule is met or can no longer be. */
function confirm(
  planned: Count,
  reruns: readonly boolean[],
  rule: Confirmation,
): { standing: 'regressed' | 'unconfirmed' | 'undecided'; now: Count } {
  const now = { ...planned }
  for (let index = 0; ; index++) {
    const passes = now.of - now.failed
    // Many planned trials may hold more passes than the rule names, if no larger a share.
    if (now.failed >= rule.failures && passes * rule.failures <= now.failed * rule.passesAllowed)
      return { standing: 'regressed', now }
    if (passes > rule.passesAllowed) return { standing: 'unconfirmed', now }
    if (index === reruns.length) return { standing: 'undecided', now }
    now.of++
    now.failed += Number(reruns[index])
  }
}

function againstHistory<Trial extends Played>(
  trials: readonly Trial[],
  reruns: readonly Trial[],
  history: History,
  rule: Rule,
): Judgement<Trial> {
  const past = history.extra.length > 0 ? [...history.trials, ...history.extra] : history.trials
  const [best, worst] = [extreme(past, Math.min), extreme(past, Math.max)]
  const isNew = (trial: Costs): boolean => exceeds(trial, worst)
  const example = trials.find(isNew) ?? trials.find((trial) => exceeds(trial, best))
  if (!example) {
    if (trials.length > 0 && trials.every((trial) => trial.cost !== null && exceeds(best, trial)))
      return { standing: 'improved' }
    const known = trials.find(({ strictCost }) => strictCost)
    return known
      ? { standing: 'known', example: known, before: { failed: past.length, of: past.length } }
      : { standing: 'passed' }
  }

  const isBad = isNew(example) ? isNew : (trial: Costs) => !exceeds(example, trial)
  const before = countOf(past, isBad)
  if (rule.exact && before.failed === 0)
    return { standing: 'regressed', example, before, now: countOf(trials, isBad) }
  if (rule.exact || before.failed > before.of * MAX_FLAKY_RATE)
    return { standing: 'known', example, before }
  return {
    ...confirm(
      countOf(trials, isBad),
      reruns.filter((rerun) => rerunCounts(rerun, history)).map(isBad),
      confirmationFor(before.failed, before.of, rule.tests),
    ),
    example,
    before,
  }
}

/** Pure: the worker calls it to learn whether to rerun, and the verdict calls it again on the ledgers. */
export function judgeScenario<Trial extends Played>(
  trials: readonly Trial[],
  reruns: readonly Trial[],
  rule: Rule,
): Judgement<Trial> {
  const example = trials.find(wentWrong)
  if (example && (rule.mustPass || !rule.history)) {
    return {
      standing: rule.mustPass ? 'failed' : 'noted',
      example,
      now: countOf(trials, wentWrong),
    }
  }
  return rule.history
    ? againstHistory(trials.filter(isInformative), reruns, rule.history, rule)
    : { standing: 'passed' }
}
