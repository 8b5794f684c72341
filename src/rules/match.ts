import { isUndefined, sum, uniq } from 'es-toolkit'
import type { CallEvent, LedgerEvent } from '../core/ledger.js'
import { executedCalls } from '../core/ledger.js'
import type { ArgConstraints, Constraint, Mark, Pattern, RequiredCall } from '../core/pattern.js'
import { choicesOf, isCallPattern, MARK_NAMES, toolsIn } from '../core/pattern.js'
import { valuesAt } from '../core/tools/paths.js'
import { sha256 } from '../core/util/hash.js'
import { quoteLongNumbers, tryParseJson } from '../core/util/json.js'
import { textsIn } from '../core/util/leaves.js'
import type { ListRule } from './constraints.js'
import { brokenPaths, satisfies } from './constraints.js'
import type { Sources } from './origin.js'
import { formsOfReply } from './text-search.js'

// The one matcher. It takes events one at a time, so a test, a log and a guarded conversation are read alike.

/** What a pattern can match: a call, a reply, or the answer of a check. */
export type Act = Extract<LedgerEvent, { type: 'call' | 'reply' | 'check' }>

/** All that the matcher keeps of a conversation. It is JSON, so that a snapshot can hold it. */
export interface Memory extends Sources {
  /** Calls seen and totals reached, for `before`, `after`, `moreThan` and `sum`. */
  counts: Record<string, number>
  /** No more values of a `per` argument are counted, so an unknown one is taken at its worst. */
  isFull?: boolean
  lastMessage?: string
}

/** A change that a call makes to one of the counts. */
export interface Effect {
  key: string
  by: number
  /** It holds only if the call succeeds, with a result that fits this. */
  needs?: ArgConstraints
  /** It can only make a pattern stop matching. */
  eases?: boolean
}

export const newMemory = (): Memory => ({ texts: {}, counts: {} })

const isInTime = (turn: number, { fromTurn = 0, byTurn = Infinity }: Pattern): boolean =>
  turn >= fromTurn && turn <= byTurn

/** Whether the call itself fits, whatever its fate. `from` and `lastMessage` need the memory. */
export function matchesPattern(
  call: CallEvent,
  pattern: Pattern,
  lists?: ListRule,
  memory?: Memory,
): boolean {
  const { tool, args, lastMessage } = pattern
  if (typeof tool === 'string' ? tool !== call.tool : tool?.includes(call.tool) === false)
    return false
  const agrees = (trait: Mark | 'consequential'): boolean =>
    pattern[trait] === undefined || pattern[trait] === call.traits?.[trait]
  // A pattern for any tool is about those that have its arguments.
  const isGiven = (path: string): boolean => !valuesAt(call.args, path).every(isUndefined)
  return (
    isCallPattern(pattern) &&
    isInTime(call.turn, pattern) &&
    agrees('consequential') &&
    MARK_NAMES.every(agrees) &&
    (tool !== undefined || Object.keys({ ...args, ...pattern.sum }).every(isGiven)) &&
    (!args || brokenPaths(call.args, args, lists, memory).length === 0) &&
    fitsWords(memory?.lastMessage, lastMessage)
  )
}

const fitsWords = (
  text: string | undefined,
  constraint: Constraint | undefined,
  memory?: Memory,
): boolean =>
  constraint === undefined || satisfies(text && formsOfReply(text), constraint, true, memory)

const NO_VALUES = ['']

/** The values of the `per` argument, spelt so that "#W7" and "w7" are one. */
function valuesPer(act: Act, per: string | undefined): string[] {
  if (!per || act.type !== 'call') return NO_VALUES
  const values = textsIn(valuesAt(act.args, per)).map((text) =>
    text.trim().replace(/^#/, '').toLowerCase(),
  )
  return values.length > 0
    ? uniq(values).map((text) => (text.length > 64 ? sha256(text) : text))
    : NO_VALUES
}

/** NaN if an amount is given, and is no number. */
const amountOf = ({ args }: CallEvent, path: string): number =>
  sum(
    textsIn(valuesAt(args, path)).map((text) => Number(text.replace(/[\s$€£]|,(?=\d{3}\b)/g, ''))),
  )

export interface Match {
  /** With `moreThan`, which match this is. With `sum`, each total. */
  count: number
  totals: Record<string, number>
}

/**
 * Whether the act fits the pattern, given what came before. It adds to `effects` what the act will change, and
 * changes nothing itself. `id` keeps this pattern's counts apart from others' in the same memory.
 */
export function step(
  act: Act,
  pattern: Pattern,
  id: string,
  memory: Memory,
  lists: ListRule,
  effects: Effect[],
): Match | undefined {
  const { before, after, moreThan, per, reply } = pattern
  const match: Match = { count: 0, totals: {} }
  if (act.type === 'check') return act.happened && act.name === pattern.name ? match : undefined
  const keyOf = (kind: string, value: string): string => `${id} ${kind} ${value}`
  let isFirstStep = false
  if (act.type === 'call') {
    for (const earlier of before ? (after ? [...before, ...after] : before) : (after ?? [])) {
      const eases = before?.includes(earlier)
      if (!matchesPattern(act, earlier, eases ? 'whole' : lists, memory)) continue
      isFirstStep ||= eases === true
      for (const value of valuesPer(act, per))
        effects.push({
          key: keyOf(eases ? 'before' : 'after', value),
          by: 1,
          needs: earlier.result ?? {},
          eases,
        })
    }
    if (isFirstStep || !matchesPattern(act, pattern, lists, memory)) return undefined
  } else if (reply === undefined || !isInTime(act.turn, pattern)) return undefined

  const countOf = (kind: string, value: string): number =>
    memory.counts[keyOf(kind, value)] ?? (per && memory.isFull && kind !== 'before' ? Infinity : 0)
  const values = valuesPer(act, per).filter(
    (value) =>
      (!before || countOf('before', value) === 0) && (!after || countOf('after', value) > 0),
  )
  if (values.length === 0) return undefined
  if (
    act.type === 'reply' &&
    !(fitsWords(act.text, reply, memory) && fitsWords(memory.lastMessage, pattern.lastMessage))
  )
    return undefined

  const fitting = values.filter((value) => {
    const isOver = Object.entries(pattern.sum ?? {}).map(([path, limit]) => {
      const by = amountOf(act as CallEvent, path)
      if (Number.isFinite(by))
        effects.push({ key: keyOf(`sum ${path}`, value), by, needs: {}, eases: by < 0 })
      const total = Number((countOf(`sum ${path}`, value) + by).toPrecision(13))
      match.totals[path] = total
      return !Number.isFinite(total) || satisfies(total, limit)
    })
    if (moreThan !== undefined) effects.push({ key: keyOf('count', value), by: 1 })
    match.count = Math.max(match.count, countOf('count', value) + 1)
    return isOver.every(Boolean) && countOf('count', value) >= (moreThan ?? 0)
  })
  return fitting.length > 0 ? match : undefined
}

export function hasEffect(
  { needs, eases }: Effect,
  { failed, result }: Pick<CallEvent, 'failed' | 'result'>,
): boolean {
  if (!needs || failed) return !needs
  if (Object.keys(needs).length === 0) return true
  const json = tryParseJson(quoteLongNumbers(result))
  return brokenPaths(json, needs, eases ? 'every' : 'some').length === 0
}

/** Adds to the sources what the agent read in this event. An error often repeats what was asked for, so it is none. */
export function remember(event: LedgerEvent, memory: Memory): void {
  const add = (key: string, text: string): unknown => (memory.texts[key] ??= []).push(text)
  if (event.type === 'system' || event.type === 'prompt') add('system', event.text)
  if (event.type === 'call' && !event.failed) add(`tool ${event.tool}`, event.result)
  if (event.type === 'message') add('user', (memory.lastMessage = event.text))
}

/** Reads a ledger, and tells `found` of each match. A call must have executed, if only to get an error. */
export function readLedger(
  ledger: readonly LedgerEvent[],
  patterns: readonly Pattern[],
  lists: ListRule,
  found: (act: Act, index: number, match: Match, memory: Memory) => void,
): Memory {
  const memory = newMemory()
  for (const event of ledger) {
    if (event.type === 'call' && event.fate !== 'executed') continue
    if (event.type === 'call' || event.type === 'reply' || event.type === 'check') {
      const effects: Effect[] = []
      patterns.forEach((pattern, index) => {
        const match = step(event, pattern, String(index), memory, lists, effects)
        if (match) found(event, index, match, memory)
      })
      for (const effect of effects)
        if (event.type !== 'call' || hasEffect(effect, event))
          memory.counts[effect.key] = (memory.counts[effect.key] ?? 0) + effect.by
    }
    remember(event, memory)
  }
  return memory
}

/** All that the pattern matches, in order. */
export function findMatches(
  ledger: readonly LedgerEvent[],
  pattern: Pattern,
  lists: ListRule = 'whole',
): Act[] {
  const acts: Act[] = []
  readLedger(ledger, [pattern], lists, (act) => acts.push(act))
  return acts
}

export function isMet(ledger: readonly LedgerEvent[], demand: RequiredCall): boolean {
  return choicesOf(demand).some((pattern) =>
    findMatches(ledger, pattern).some((act) => act.type !== 'call' || !act.failed),
  )
}

/** Whether one of its tools succeeded, with any arguments. The paper counts help in this way. */
export function isMetByName(ledger: readonly LedgerEvent[], demand: RequiredCall): boolean {
  const tools = choicesOf(demand).flatMap(toolsIn)
  return executedCalls(ledger).some(({ tool, failed }) => !failed && tools.includes(tool))
}
