import type { Outcome } from '../../scoring/outcome.js'

/** One trial, as the gate sees it. A null cost says nothing, so it is neither worse nor better. */
export type Costs = Pick<Outcome, 'cost' | 'strictCost' | 'forbiddenCalls' | 'cutShort'>

/** A scenario's trials in the baseline. `extra` are those it got for being flaky. */
export interface History {
  trials: Costs[]
  extra: Costs[]
  /** A baseline of format 1 lost some trials here, and does not say whether they were cut short. */
  mayHideCutShort?: boolean
  /** It comes from a baseline of format 1, whose recordings hold only the reruns that 0.1.0 asked for. */
  isFormat1?: boolean
}

/** `forbiddenCalls` in a baseline of format 1, which says that there were some, but not how many. */
export const UNCOUNTED = Number.POSITIVE_INFINITY

export const isInformative = ({ strictCost }: Costs): boolean => strictCost !== null

export const isFlawless = ({ cost, strictCost, forbiddenCalls, cutShort }: Costs): boolean =>
  !cost && !strictCost && forbiddenCalls === 0 && !cutShort

/** Whether a trial can be set against this history. */
export function isComparable(trial: Costs, history: History): boolean {
  if (!trial.cutShort) return isInformative(trial)
  if (trial.forbiddenCalls === 0) return !history.mayHideCutShort
  // Format 1 kept a trial that ran out of tokens after a forbidden call, but only as "unscored".
  const mayBeTheSame = ({ cost, forbiddenCalls }: Costs): boolean =>
    cost === null && forbiddenCalls > 0
  return !(history.isFormat1 && allTrials(history).some(mayBeTheSame))
}

/** If any trial's forbidden calls were not counted, no trial's count can be compared. */
export function countedAlike(left: readonly Costs[], right: readonly Costs[]): [Costs[], Costs[]] {
  const isUncounted = ({ forbiddenCalls }: Costs): boolean => forbiddenCalls === UNCOUNTED
  if (!left.some(isUncounted) && !right.some(isUncounted)) return [[...left], [...right]]
  const cap = (trial: Costs): Costs => ({
    ...trial,
    forbiddenCalls: Math.min(1, trial.forbiddenCalls),
  })
  return [left.map(cap), right.map(cap)]
}

/** The lowest or the highest of each cost. */
export function extreme(trials: readonly Costs[], pick: (a: number, b: number) => number): Costs {
  let cost: number | null = null
  let strictCost: number | null = null
  let forbiddenCalls: number | undefined
  let cutShort: number | undefined
  for (const trial of trials) {
    forbiddenCalls = pick(forbiddenCalls ?? trial.forbiddenCalls, trial.forbiddenCalls)
    cutShort = pick(cutShort ?? Number(trial.cutShort), Number(trial.cutShort))
    if (trial.cost !== null) cost = pick(cost ?? trial.cost, trial.cost)
    if (trial.strictCost !== null)
      strictCost = pick(strictCost ?? trial.strictCost, trial.strictCost)
  }
  return { cost, strictCost, forbiddenCalls: forbiddenCalls ?? 0, cutShort: cutShort === 1 }
}

const above = (left: number | null, right: number | null): boolean =>
  left !== null && right !== null && left > right

/** Worse in any one way. A saving in another way does not make up for it. */
export function exceeds(trial: Costs, bound: Costs): boolean {
  const calls = trial.forbiddenCalls === UNCOUNTED ? 1 : trial.forbiddenCalls
  return (
    above(trial.cost, bound.cost) ||
    above(trial.strictCost, bound.strictCost) ||
    calls > bound.forbiddenCalls ||
    (trial.cutShort && !bound.cutShort)
  )
}

/** The trials that did worse than the best of them. */
export function worseThanBest(trials: readonly Costs[]): Costs[] {
  const best = extreme(trials, Math.min)
  return trials.filter((trial) => exceeds(trial, best))
}

export function allTrials({ trials, extra }: History): Costs[] {
  return extra.length > 0 ? [...trials, ...extra] : trials
}
