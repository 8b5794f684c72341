import { compact, minBy } from 'es-toolkit'
import type { Constraint, Pattern } from '../core/index.js'
import { toolsIn } from '../core/index.js'
import { satisfies } from './constraints.js'
import type { Counter, CountKind, Effect } from './counts.js'
import { addAmounts, amountAt, countersFor, countKey, isNegativeLimit } from './counts.js'
import type { Memory } from './memory.js'

// The parts of a pattern that depend on earlier calls: `before`, `after`, `moreThan` and `sum`.

/** The figures behind a match. */
export interface Match {
  /** For `moreThan`: how many acts have fitted, with this one. */
  count: number
  /** For `sum`: each argument's total, with this call. */
  totals: Record<string, number>
  /** Why it could not be checked, if it matches only because that is the safe answer. */
  doubts: string[]
  /** The counts that it rests on. */
  countKeys: { after: string; others: string[] }
}

export interface MatchResult {
  /** Undefined if the act does not match. */
  match?: Match
  /** What the act does to the counts if it goes ahead, whether or not it matches. */
  effects: readonly Effect[]
}

/** One counter's counts, as far as they are known. */
interface Tally {
  counter: Counter
  read: (kind: CountKind) => number
  /** Some of the calls that this count should hold were never counted. */
  isIncomplete: (kind: CountKind) => boolean
}

function tallyOf(counter: Counter, { per }: Pattern, memory: Memory): Tally {
  const { counts, isFull = false, uncounted = [] } = memory
  const mayBeDropped = (kind: CountKind): boolean =>
    per !== undefined && isFull && counts[countKey(counter, kind)] === undefined
  return {
    counter,
    read: (kind) => counts[countKey(counter, kind)] ?? 0,
    isIncomplete: (kind) => mayBeDropped(kind) || uncounted.includes(counter.patternId),
  }
}

/** The act's tallies in which no `before` call has worked yet, and an `after` call may have. */
export function talliesInOrder(
  args: unknown,
  pattern: Pattern,
  patternId: string,
  memory: Memory,
): Tally[] {
  return countersFor(patternId, pattern.per, args)
    .map((counter) => tallyOf(counter, pattern, memory))
    .filter(({ read, isIncomplete }) => {
      if (pattern.before && read('before') > 0) return false
      return (
        !pattern.after || read('after') > 0 || read('unclear after') > 0 || isIncomplete('after')
      )
    })
}

const INCOMPLETE = 'some earlier calls were not counted for this rule'

const toolsOf = (patterns: Pattern[]): string =>
  patterns.flatMap(toolsIn).join(' or ') || 'an earlier call'

function doubtAboutOrder({ read }: Tally, { before, after }: Pattern): string | undefined {
  if (before && read('unclear before') > 0)
    return `${toolsOf(before)} came first, but its result is unclear`
  if (!after || read('after') > 0) return undefined
  if (read('unclear after') === 0) return INCOMPLETE
  return `the result of ${toolsOf(after)} does not show whether the rule applies`
}

/** How an act stands against one limit. */
interface LimitResult {
  /** The count or the total, with this act. */
  reached: number
  isPast: boolean
  /** Why it is only taken to be past the limit. */
  doubt?: string
  effect: Effect
}

function checkCount(limit: number, { counter, read, isIncomplete }: Tally): LimitResult {
  const reached = read('count') + 1
  const effect = { key: countKey(counter, 'count'), by: 1 }
  if (reached > limit) return { reached, isPast: true, effect }
  return { reached, isPast: isIncomplete('count'), doubt: INCOMPLETE, effect }
}

function checkSum(args: unknown, path: string, limit: Constraint, tally: Tally): LimitResult {
  const { counter, read, isIncomplete } = tally
  const kind = `sum ${path}` as const
  // An amount of the other sign counts for nothing, or it would make room under the limit.
  const amount = amountAt(args, path, (each) =>
    isNegativeLimit(limit) ? Math.min(each, 0) : Math.max(each, 0),
  )
  if (!Number.isFinite(amount)) {
    const effect = { key: countKey(counter, `unclear ${kind}`), by: 1, requiredResult: {} }
    return { reached: amount, isPast: true, doubt: `${path} is missing or no number`, effect }
  }

  const reached = addAmounts(read(kind), amount)
  const effect = { key: countKey(counter, kind), by: amount, requiredResult: {} }
  if (satisfies(reached, limit)) return { reached, isPast: true, effect }
  if (read(`unclear ${kind}`) > 0)
    return { reached, isPast: true, doubt: `an earlier ${path} was missing or no number`, effect }
  return { reached, isPast: isIncomplete(kind), doubt: INCOMPLETE, effect }
}

function matchTally(args: unknown, tally: Tally, pattern: Pattern): MatchResult {
  const { moreThan, sum = {} } = pattern
  const count = moreThan === undefined ? undefined : checkCount(moreThan, tally)
  const limits = count ? [count] : []
  const totals: Match['totals'] = {}
  for (const [path, limit] of Object.entries(sum)) {
    const result = checkSum(args, path, limit, tally)
    totals[path] = result.reached
    limits.push(result)
  }

  const effects = limits.map(({ effect }) => effect)
  if (!limits.every(({ isPast }) => isPast)) return { effects }
  const doubts = [doubtAboutOrder(tally, pattern), ...limits.map(({ doubt }) => doubt)]
  const keyOf = (kind: CountKind): string => countKey(tally.counter, kind)
  const others = [keyOf('unclear after'), keyOf('unclear before'), ...effects.map(({ key }) => key)]
  const countKeys = { after: keyOf('after'), others }
  const match = { count: count?.reached ?? 1, totals, doubts: compact(doubts), countKeys }
  return { match, effects }
}

/**
 * Matches if, in any one tally, the act exceeds both `moreThan` and every limit in `sum`. A sure match
 * is reported ahead of a doubtful one. The act adds to every tally, whether or not it matches.
 */
export function matchLimits(
  args: unknown,
  tallies: readonly Tally[],
  pattern: Pattern,
): MatchResult {
  const results = tallies.map((tally) => matchTally(args, tally, pattern))
  const matches = results.flatMap(({ match }) => match ?? [])
  return {
    match: minBy(matches, ({ doubts }) => doubts.length),
    effects: results.flatMap(({ effects }) => effects),
  }
}
