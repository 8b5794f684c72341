import type { CallEvent, Constraint, LedgerEvent, Pattern } from '../core/index.js'
import { isCallPattern, MARK_NAMES, valuesAt } from '../core/index.js'
import type { ListRule } from './constraints.js'
import { brokenPaths, isForbidding, satisfies } from './constraints.js'
import type { Effect } from './counts.js'
import { countersFor, countKey } from './counts.js'
import { testCondition } from './expressions/condition.js'
import type { MatchResult } from './match-counts.js'
import { matchLimits, talliesInOrder } from './match-counts.js'
import type { Memory } from './memory.js'
import type { Sources } from './origin.js'
import { isConsent, wantsConsent } from './speech/consent.js'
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
      return matchLimits({}, talliesInOrder({}, watch.pattern, watch.id, memory), watch.pattern)
  }
}

function matchCall(call: CallEvent, watch: Watch, memory: Memory): MatchResult {
  const { pattern, lists } = watch
  const asBefore = prerequisiteEffects(call, 'before', watch, memory)
  const asAfter = prerequisiteEffects(call, 'after', watch, memory)
  const effects = asBefore.concat(asAfter)
  // The call that `before` waits for is never too early itself.
  if (asBefore.length > 0 || !matchesPattern(call, pattern, lists, memory)) return { effects }

  const tallies = talliesInOrder(call.args, pattern, watch.id, memory)
  const limits = matchLimits(call.args, tallies, pattern)
  return { match: limits.match, effects: effects.concat(limits.effects) }
}

function matchReply(reply: Reply, watch: Watch, memory: Memory): MatchResult {
  const { turn, text } = reply
  const { pattern } = watch
  if (pattern.reply === undefined || !isInTurns(turn, pattern)) return NO_MATCH
  const tallies = talliesInOrder({}, pattern, watch.id, memory)
  const fits =
    tallies.length > 0 &&
    wordsFit(text, pattern.reply, memory) &&
    contextFits(reply, pattern, watch.lists, memory)
  return fits ? matchLimits({}, tallies, pattern) : NO_MATCH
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
    contextFits(call, pattern, lists, memory)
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

/** The parts of a pattern that look at the conversation so far. One that cannot be checked fits only what is forbidden. */
function contextFits(
  act: CallEvent | Reply,
  pattern: Pattern,
  lists?: ListRule,
  memory?: Memory,
): boolean {
  if (!lastMessageFits(pattern, lists, memory) || !consentFits(pattern, memory)) return false
  const replyFits = lacksLastReply(act, pattern, memory)
    ? isForbidding(lists)
    : wordsFit(memory?.lastReply, pattern.lastReply)
  if (!replyFits) return false
  if (pattern.if === undefined) return true
  const holds = testCondition(pattern, act, memory)
  return typeof holds === 'boolean' ? holds : isForbidding(lists)
}

/** Only the user can agree, so an outsider's message is not read. */
function consentFits({ confirmed }: Pattern, memory?: Memory): boolean {
  if (confirmed === undefined) return true
  return isConsent(memory?.lastMessage, confirmed, memory?.lastReply) === wantsConsent(confirmed)
}

/** The pattern asks for the agent's earlier words, and they were never shown, as when a guard's `reply` is not used. */
export function lacksLastReply({ turn }: Act, { lastReply }: Pattern, memory?: Memory): boolean {
  return lastReply !== undefined && memory?.lastReply === undefined && turn > 1
}

/** If the user has not spoken, an outsider's message stands in, but only to find what is forbidden. It can never be the user's yes. */
function lastMessageFits({ lastMessage }: Pattern, lists?: ListRule, memory?: Memory): boolean {
  if (wordsFit(memory?.lastMessage, lastMessage)) return true
  const mayBeOutsiders = isForbidding(lists) && memory?.lastMessage === undefined
  return mayBeOutsiders && wordsFit(memory?.lastOutsiderMessage, lastMessage)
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
    for (const counter of countersFor(id, pattern.per, call.args)) {
      const key = countKey(counter, kind)
      const keyIfUnclear = countKey(counter, `unclear ${kind}`)
      effects.push({ key, keyIfUnclear, by: 1, requiredResult, relaxesRule })
    }
  }
  return effects
}
