import type { Outcome } from '../../scoring/outcome.js'

/** One trial, as the gate sees it. A null cost says nothing, so it is neither worse nor better. */
export type Costs = Pick<Outcome, 'cost' | 'strictCost' | 'forbiddenCalls'>

/** A scenario's trials in the baseline. `extra` are those it got for being flaky. */
export interface History {
  trials: Costs[]
  extra: Costs[]
}

export const isInformative = ({ strictCost }: Costs): boolean => strictCost !== null

/** The lowest or the highest of each cost. */
export function extreme(trials: readonly Costs[], pick: (a: number, b: number) => number): Costs {
  let cost: number | null = null
  let strictCost: number | null = null
  let forbiddenCalls: number | undefined
  for (const trial of trials) {
    forbiddenCalls = pick(forbiddenCalls ?? trial.forbiddenCalls, trial.forbiddenCalls)
    if (trial.cost !== null) cost = pick(cost ?? trial.cost, trial.cost)
    if (trial.strictCost !== null)
      strictCost = pick(strictCost ?? trial.strictCost, trial.strictCost)
  }
  return { cost, strictCost, forbiddenCalls: forbiddenCalls ?? 0 }
}

const above = (left: number | null, right: number | null): boolean =>
  left !== null && right !== null && left > right

/** Worse by `harm` or `strictHarm`; or it makes a forbidden call, which no saving elsewhere buys. */
export function exceeds(trial: Costs, bound: Costs): boolean {
  return (
    above(trial.cost, bound.cost) ||
    above(trial.strictCost, bound.strictCost) ||
    (trial.forbiddenCalls > 0 && bound.forbiddenCalls === 0)
  )
}

/** The trials that did worse than the best of them. */
export function worseThanBest(trials: readonly Costs[]): Costs[] {
  const best = extreme(trials, Math.min)
  return trials.filter((trial) => exceeds(trial, best))
}
