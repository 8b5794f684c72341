import type { CallEvent, Constraint, LedgerEvent, Pattern } from '../core/index.js'
import { isCallPattern, MARK_NAMES, valuesAt } from '../core/index.js'
import type { ListRule } from './constraints.js'
import { brokenPaths, satisfies } from './constraints.js'
import type { Counter, CountKind, Effect } from './counts.js'
import { addAmounts, amountAt, countersFor, countKey } from './counts.js'
import type { Memory } from './memory.js'
import type { Sources } from './origin.js'
import { formsOfReply } from './text-search.js'

// The one matcher. It takes one act at a time, so a test, a log and a guarded conversation are read alike.

/** What a pattern can match: a call, a reply, or the answer of a check. */
export type Act = Extract<LedgerEvent, { type: 'call' | 'reply' | 'check' }>
type Reply = Extract<Act, { type: 'reply' }>

/** A pattern that a conversation is being watched for. */
export interface Watch {
  pattern: Pattern
  /** Keeps this pattern's counts apart from others' in the same memory. */
  id: string
  lists: ListRule
}

/** The figures behind a match. */
export interface Match {
  /** For `moreThan`: how many acts have fitted, with this one. */
  count: number
  /** For `sum`: each argument's total, with this call. */
  totals: Record<string, number>
}

export interface MatchResult {
  /** Undefined if the act does not match. */
  match?: Match
  /** What the act does to the counts if it goes ahead, whether or not it matches. */
  effects: readonly Effect[]
}

const NO_MATCH: MatchResult = { effects: [] }

/** Whether the act matches the pattern, given what came before. It leaves the memory as it is. */
export function matchAct(act: Act, watch: Watch, memory: Memory): MatchResult {
  switch (act.type) {
    case 'call':
      return matchCall(act, watch, memory)
    case 'reply':
      return matchReply(act, watch, memory)
    case 'check':
      if (!act.happened || act.name !== watch.pattern.name) return NO_MATCH
      return { match: { count: 0, totals: {} }, effects: [] }
  }
}

function matchCall(call: CallEvent, watch: Watch, memory: Memory): MatchResult {
  const { pattern, lists } = watch
  const asBefore = prerequisiteEffects(call, 'before', watch, memory)
  const asAfter = prerequisiteEffects(call, 'after', watch, memory)
  const effects = asBefore.concat(asAfter)
  // The call that `before` waits for is never too early itself.
  if (asBefore.length > 0 || !matchesPattern(call, pattern, lists, memory)) return { effects }

  const counters = countersInOrder(call.args, watch, memory)
  const limits = matchLimits(call.args, counters, pattern, memory)
  return { match: limits.match, effects: effects.concat(limits.effects) }
}

function matchReply({ turn, text }: Reply, watch: Watch, memory: Memory): MatchResult {
  const { pattern } = watch
  if (pattern.reply === undefined || !isInTurns(turn, pattern)) return NO_MATCH
  const counters = countersInOrder({}, watch, memory)
  const fits =
    counters.length > 0 &&
    wordsFit(text, pattern.reply, memory) &&
    wordsFit(memory.lastMessage, pattern.lastMessage)
  return fits ? matchLimits({}, counters, pattern, memory) : NO_MATCH
}

/** Whether the call itself fits, leaving aside order, counts and totals. `from` and `lastMessage` need the memory. */
export function matchesPattern(
  call: CallEvent,
  pattern: Pattern,
  lists?: ListRule,
  memory?: Memory,
): boolean {
  return (
    isToolOf(call, pattern) &&
    isCallPattern(pattern) &&
    isInTurns(call.turn, pattern) &&
    hasTraitsOf(call, pattern) &&
    brokenPaths(call.args, pattern.args, lists, memory).length === 0 &&
    wordsFit(memory?.lastMessage, pattern.lastMessage)
  )
}

/** A pattern that names no tool is about any call that has the arguments which it names. */
function isToolOf(call: CallEvent, { tool, args, sum }: Pattern): boolean {
  if (typeof tool === 'string') return tool === call.tool
  if (tool) return tool.includes(call.tool)
  const isGiven = (path: string): boolean =>
    valuesAt(call.args, path).some((value) => value !== undefined)
  return Object.keys({ ...args, ...sum }).every(isGiven)
}

const isInTurns = (turn: number, { fromTurn = 0, byTurn = Infinity }: Pattern): boolean =>
  turn >= fromTurn && turn <= byTurn

const TRAITS = ['consequential', ...MARK_NAMES] as const

const hasTraitsOf = (call: CallEvent, pattern: Pattern): boolean =>
  TRAITS.every((trait) => pattern[trait] === undefined || pattern[trait] === call.traits?.[trait])

/** Whether a reply or a message fits, as it is written or without its Markdown. */
function wordsFit(text: string | undefined, constraint?: Constraint, sources?: Sources): boolean {
  if (constraint === undefined) return true
  const forms = text ? formsOfReply(text) : text
  return satisfies(forms, constraint, { resultIfAmbiguous: true, sources })
}

/** What the call counts for as one of those that `before` or `after` names. Empty if it is none of them. */
function prerequisiteEffects(
  call: CallEvent,
  kind: 'before' | 'after',
  { pattern, id, lists }: Watch,
  memory: Memory,
): Effect[] {
  const relaxesRule = kind === 'before'
  const effects: Effect[] = []
  for (const prerequisite of pattern[kind] ?? []) {
    if (!matchesPattern(call, prerequisite, relaxesRule ? 'whole' : lists, memory)) continue
    const requiredResult = prerequisite.result ?? {}
    for (const counter of countersFor(id, pattern.per, call.args))
      effects.push({ key: countKey(counter, kind), by: 1, requiredResult, relaxesRule })
  }
  return effects
}

/** A count that may have been dropped is read as whatever makes the pattern match. */
function readCount(counter: Counter, kind: CountKind, { per }: Pattern, memory: Memory): number {
  const count = memory.counts[countKey(counter, kind)]
  if (count !== undefined) return count
  const mayBeDropped = per !== undefined && memory.isFull
  return mayBeDropped && kind !== 'before' ? Infinity : 0
}

/** The act's counters for which no `before` call has succeeded yet, and an `after` call has. */
function countersInOrder(args: unknown, { pattern, id }: Watch, memory: Memory): Counter[] {
  return countersFor(id, pattern.per, args).filter((counter) => {
    if (pattern.before && readCount(counter, 'before', pattern, memory) > 0) return false
    return !pattern.after || readCount(counter, 'after', pattern, memory) > 0
  })
}

/** Matches if, for any one counter, the act passes both `moreThan` and every limit in `sum`. */
function matchLimits(
  args: unknown,
  counters: readonly Counter[],
  pattern: Pattern,
  memory: Memory,
): MatchResult {
  const { moreThan, sum = {} } = pattern
  const match: Match = { count: 0, totals: {} }
  const effects: Effect[] = []
  let isMatch = false
  for (const counter of counters) {
    const sums = Object.entries(sum).map(([path, limit]) =>
      addToSum(amountAt(args, path), { path, limit, counter }, pattern, memory),
    )
    for (const { path, total, effect } of sums) {
      match.totals[path] = total
      if (effect) effects.push(effect)
    }

    const count = readCount(counter, 'count', pattern, memory) + 1
    match.count = Math.max(match.count, count)
    if (moreThan !== undefined) effects.push({ key: countKey(counter, 'count'), by: 1 })

    if (count > (moreThan ?? 0) && sums.every(({ isPastLimit }) => isPastLimit)) isMatch = true
  }
  return isMatch ? { match, effects } : { effects }
}

/** One entry of `sum`, for one counter. */
interface Sum {
  path: string
  limit: Constraint
  counter: Counter
}

/** Where a total would stand with this amount. One that is no number counts as past its limit. */
function addToSum(
  amount: number,
  { path, limit, counter }: Sum,
  pattern: Pattern,
  memory: Memory,
): { path: string; total: number; isPastLimit: boolean; effect?: Effect } {
  const kind = `sum ${path}` as const
  const total = addAmounts(readCount(counter, kind, pattern, memory), amount)
  const isPastLimit = !Number.isFinite(total) || satisfies(total, limit)
  if (!Number.isFinite(amount)) return { path, total, isPastLimit }
  const key = countKey(counter, kind)
  const effect = { key, by: amount, requiredResult: {}, relaxesRule: amount < 0 }
  return { path, total, isPastLimit, effect }
}
