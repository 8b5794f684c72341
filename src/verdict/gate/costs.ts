import { sortBy, sum, uniq } from 'es-toolkit'
import type { Flag, Result } from '../../core/index.js'
import { FLAGS, groupBy } from '../../core/index.js'
import {
  type Broken,
  brokenBeyond,
  describeKey,
  ruleNameIn,
  timesBroken,
} from '../scoring/broken.js'
import type { Outcome } from '../scoring/score.js'

/** One trial, as the gate sees it. A null cost says nothing, so it is neither worse nor better. */
export type Costs = Pick<Outcome, 'cost' | 'strictCost' | 'forbiddenCalls'> &
  Partial<Record<Flag, boolean>> & { broke?: Broken }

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
    else if (key === 'broke') known[key] = undefined
    else known[key] = false
  }
  return known
}

/** Whether a trial can be set against this history. */
export const isComparable = (trial: Costs, { unknown }: History): boolean =>
  isInformative(trial) && !(trial.cutShort && unknown?.includes('cutShort'))

/** The lowest or the highest of each cost. */
function extreme(trials: readonly Costs[], pick: (a: number, b: number) => number): Costs {
  function pickOf(key: Exclude<keyof Costs, 'broke'>): number | null {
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

/** Every key that some of these trials broke. */
export const keysBrokenIn = (trials: readonly Costs[]): string[] =>
  uniq(trials.flatMap(({ broke = {} }) => Object.keys(broke)))

export const countBreaks = ({ broke = {} }: Costs): number => sum(Object.values(broke))

/**
 * What the mildest of these trials broke. Among equals it is the commonest, so that a test which swaps one
 * rule for another has a usual way to fail. The order of the trials does not matter, as the drift tests require.
 */
function mildestBreaks(trials: readonly Costs[]): Broken | undefined {
  if (!trials.every(({ broke }) => broke)) return undefined
  const ways = [...groupBy(trials, ({ broke }) => JSON.stringify(broke))].map(([text, alike]) => ({
    broke: alike[0]?.broke,
    cost: Math.min(...alike.map(({ strictCost }) => strictCost ?? 0)),
    breaks: Math.min(...alike.map(countBreaks)),
    rarity: -alike.length,
    text,
  }))
  return sortBy(ways, ['cost', 'breaks', 'rarity', 'text'])[0]?.broke
}

/** A trial that has the lowest of each cost, and breaks what the mildest of these broke. */
export function bestOf(trials: readonly Costs[]): Costs {
  const best = extreme(trials, Math.min)
  best.broke = mildestBreaks(trials)
  return best
}

/** A trial that is, in each way, as bad as the worst of these. */
export function worstOf(trials: readonly Costs[]): Costs {
  const worst = extreme(trials, Math.max)
  const mostOften = (key: string): number =>
    Math.max(...trials.map(({ broke }) => timesBroken(broke, key)))
  const keys = keysBrokenIn(trials)
  if (keys.length > 0) worst.broke = Object.fromEntries(keys.map((key) => [key, mostOften(key)]))
  return worst
}

const above = (left: number | null, right: number | null): boolean =>
  left !== null && right !== null && left > right

/** Worse in any one way. A saving in another way does not make up for it. */
export function exceeds(trial: Costs, bound: Costs): boolean {
  return (
    above(trial.cost, bound.cost) ||
    above(trial.strictCost, bound.strictCost) ||
    trial.forbiddenCalls > bound.forbiddenCalls ||
    FLAG_NAMES.some((flag) => trial[flag] && !bound[flag]) ||
    brokenBeyond(trial.broke, bound.broke).length > 0
  )
}

const AMOUNTS = [
  ['cost', 'harm'],
  ['strictCost', 'strictHarm'],
  ['forbiddenCalls', 'forbidden calls'],
] as const

function describeBreak(key: string, before: Costs, after: Costs): string {
  const from = timesBroken(before.broke, key)
  const to = timesBroken(after.broke, key)
  if (from === 0) return `now breaks ${describeKey(key)}`
  if (to === 0) return `no longer breaks ${describeKey(key)}`
  return `breaks of ${describeKey(key)} from ${from} to ${to}`
}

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
  // Where a cost moved, that and the evidence say more than a scenario's keys do.
  const keys = brokenBeyond(worse.broke, better.broke)
  const telling = amounts.length > 0 ? keys.filter((key) => ruleNameIn(key) !== undefined) : keys
  const rules = telling.map((key) => describeBreak(key, before, after))
  return [...rules, ...amounts, ...flags].join(', ')
}

/** The trials that did worse than the best of them. */
export function worseThanBest(trials: readonly Costs[]): Costs[] {
  const best = bestOf(trials)
  return trials.filter((trial) => exceeds(trial, best))
}

export function allTrials({ trials, extra }: History): Costs[] {
  return extra.length > 0 ? [...trials, ...extra] : trials
}

/** A degree of failure: it tells whether a trial is at least that bad. */
export type Level = (trial: Costs) => boolean

/** For each expectation that these trials broke unequally often: breaking it more than the least. */
export function levelsByKey(trials: readonly Costs[]): Level[] {
  const levels = keysBrokenIn(trials).map((key): Level => {
    const least = Math.min(...trials.map(({ broke }) => timesBroken(broke, key)))
    return ({ broke }) => timesBroken(broke, key) > least
  })
  return levels.filter((level) => trials.some(level))
}
