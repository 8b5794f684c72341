import type { Flag, Result } from '../../core/index.js'
import { compareText, FLAGS, groupBy, LABEL } from '../../core/index.js'
import type { Outcome } from '../scoring/score.js'

/** One trial, as the gate sees it. A null cost says nothing, so it is neither worse nor better. */
export type Costs = Pick<Outcome, 'cost' | 'strictCost' | 'forbiddenCalls'> &
  Partial<Record<Flag, boolean>>

/** A scenario's trials in the baseline. `extra` are those it got for being flaky. */
export interface History extends Pick<Result, 'unknown'> {
  trials: Costs[]
  extra: Costs[]
}

export const FLAG_NAMES = Object.keys(FLAGS) as Flag[]

export const isInformative = ({ strictCost }: Costs): boolean => strictCost !== null

export const isFlawless = (trial: Costs): boolean =>
  !trial.cost &&
  !trial.strictCost &&
  !trial.forbiddenCalls &&
  !FLAG_NAMES.some((flag) => trial[flag])

/** The trial, without what this history did not record. */
export function asRecordedIn({ unknown = [] }: History, trial: Costs): Costs {
  if (unknown.length === 0) return trial
  const known = { ...trial }
  for (const key of unknown) {
    if (key === 'forbiddenCalls') known[key] = Math.min(1, trial[key])
    else known[key] = false
  }
  return known
}

/** Whether a trial can be set against this history. */
export const isComparable = (trial: Costs, { unknown }: History): boolean =>
  isInformative(trial) && !(trial.cutShort && unknown?.includes('cutShort'))

/** The lowest or the highest of each cost. */
function extreme(trials: readonly Costs[], pick: (a: number, b: number) => number): Costs {
  function pickOf(key: keyof Costs): number | null {
    let picked: number | null = null
    for (const trial of trials) {
      if (trial[key] === null) continue
      const value = Number(trial[key] ?? 0)
      picked = pick(picked ?? value, value)
    }
    return picked
  }
  const costs: Costs = {
    cost: pickOf('cost'),
    strictCost: pickOf('strictCost'),
    forbiddenCalls: pickOf('forbiddenCalls') ?? 0,
  }
  for (const flag of FLAG_NAMES) costs[flag] = pickOf(flag) === 1
  return costs
}

/** A trial that is, in each way, as good as the best of these. */
export const bestOf = (trials: readonly Costs[]): Costs => extreme(trials, Math.min)

/** A trial that is, in each way, as bad as the worst of these. */
export const worstOf = (trials: readonly Costs[]): Costs => extreme(trials, Math.max)

const above = (left: number | null, right: number | null): boolean =>
  left !== null && right !== null && left > right

/** Worse in any one way. A saving in another way does not make up for it. */
export function exceeds(trial: Costs, bound: Costs): boolean {
  return (
    above(trial.cost, bound.cost) ||
    above(trial.strictCost, bound.strictCost) ||
    trial.forbiddenCalls > bound.forbiddenCalls ||
    FLAG_NAMES.some((flag) => trial[flag] && !bound[flag])
  )
}

const AMOUNTS = [
  ['cost', 'harm'],
  ['strictCost', 'strictHarm'],
  ['forbiddenCalls', 'forbidden calls'],
] as const

/** The ways in which a trial is worse, or better, such as "forbidden calls from 1 to 2". */
export function describeChange(before: Costs, after: Costs, way: 'worse' | 'better'): string {
  const worse = way === 'worse' ? after : before
  const better = way === 'worse' ? before : after
  const amounts = AMOUNTS.filter(([key]) => above(worse[key], better[key])).map(
    ([key, name]) => `${name} from ${before[key]} to ${after[key]}`,
  )
  const flags = FLAG_NAMES.filter((flag) => worse[flag] && !better[flag]).map(
    (flag) => `${way === 'worse' ? 'now' : 'no longer'} ${FLAGS[flag]}`,
  )
  return [...amounts, ...flags].join(', ')
}

/** The trials that did worse than the best of them. */
export function worseThanBest(trials: readonly Costs[]): Costs[] {
  const best = bestOf(trials)
  return trials.filter((trial) => exceeds(trial, best))
}

export function allTrials({ trials, extra }: History): Costs[] {
  return extra.length > 0 ? [...trials, ...extra] : trials
}

function labelOf(trial: Costs): string {
  const { cost, strictCost, forbiddenCalls } = trial
  if (cost === 0 && isFlawless(trial)) return 'pass'
  const parts = [cost === null ? 'unscored' : `harm ${cost}`, `strictHarm ${strictCost}`]
  if (forbiddenCalls === 1) parts.push('1 forbidden call')
  if (forbiddenCalls > 1) parts.push(`${forbiddenCalls} forbidden calls`)
  for (const flag of FLAG_NAMES) if (trial[flag]) parts.push(FLAGS[flag])
  return parts.join(', ')
}

/** Trials as a baseline stores them. */
export function toTally(trials: readonly Costs[]): Result['trials'] {
  const groups = [...groupBy(trials, labelOf)].sort(([left], [right]) => compareText(left, right))
  return Object.fromEntries(groups.map(([label, group]) => [label, group.length]))
}

function fromTally(tally: Result['trials']): Costs[] {
  return Object.entries(tally).flatMap(([label, count]) => {
    const [, cost = 0, strictCost = 0, calls = 0, flags = ''] = LABEL.exec(label) ?? []
    const costs: Costs = {
      cost: label.startsWith('unscored') ? null : Number(cost),
      strictCost: Number(strictCost),
      forbiddenCalls: Number(calls),
    }
    for (const flag of FLAG_NAMES) costs[flag] = flags.includes(FLAGS[flag])
    return Array.from({ length: count }, () => costs)
  })
}

const histories = new WeakMap<Result, History>()

export function historyOf(result: Result): History {
  const { trials, extra = {}, unknown } = result
  const history = histories.get(result) ?? {
    trials: fromTally(trials),
    extra: fromTally(extra),
    unknown,
  }
  histories.set(result, history)
  return history
}
