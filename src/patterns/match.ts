import type { CallEvent, LedgerEvent } from '../record/ledger.js'
import {
  choicesOf,
  type Demand,
  isCallPattern,
  MARK_NAMES,
  type Pattern,
} from '../record/pattern.js'
import type { ListRule } from './constraints.js'
import { brokenPaths, satisfies } from './constraints.js'
import { formsOfReply } from './text-search.js'

/** What a pattern can match: a call, a reply, or the answer of a check. */
export type Act = Extract<LedgerEvent, { type: 'call' | 'reply' | 'check' }>

const isInTime = (turn: number, { fromTurn = 1, byTurn = Infinity }: Pattern): boolean =>
  turn >= fromTurn && turn <= byTurn

/** Whether the call itself fits, whatever its fate and whatever came before it. */
export function matchesPattern(
  { tool, args, traits, turn }: CallEvent,
  pattern: Pattern,
  lists?: ListRule,
): boolean {
  const agrees = <T>(wanted: T | undefined, actual: T): boolean => (wanted ?? actual) === actual
  return (
    isCallPattern(pattern) &&
    isInTime(turn, pattern) &&
    agrees(pattern.tool, tool) &&
    MARK_NAMES.every((mark) => agrees(pattern[mark], traits?.[mark])) &&
    brokenPaths(args, pattern.args, lists).length === 0
  )
}

function fits(event: LedgerEvent, pattern: Pattern, lists?: ListRule): event is Act {
  const { reply, name } = pattern
  if (event.type === 'call')
    return event.fate === 'executed' && matchesPattern(event, pattern, lists)
  if (event.type === 'check') return event.happened && event.name === name
  if (event.type !== 'reply' || reply === undefined) return false
  return isInTime(event.turn, pattern) && satisfies(formsOfReply(event.text), reply)
}

const succeeded = (act: Act): boolean => act.type !== 'call' || !act.failed

/** All that the pattern matches, in order. A call must have executed, if only to get an error. */
export function findMatches(
  ledger: readonly LedgerEvent[],
  pattern: Pattern,
  lists?: ListRule,
): Act[] {
  const ends = (pattern.before ?? []).flatMap((earlier) => {
    const first = findMatches(ledger, earlier).find(succeeded)
    return first ? ledger.indexOf(first) : []
  })
  return (ends.length > 0 ? ledger.slice(0, Math.min(...ends)) : ledger)
    .filter((event) => fits(event, pattern, lists))
    .slice(pattern.moreThan ?? 0)
}

export function isMet(ledger: readonly LedgerEvent[], demand: Demand): boolean {
  return choicesOf(demand).some((pattern) => findMatches(ledger, pattern).some(succeeded))
}

/** Whether one of its tools ran, with any arguments. The paper counts help in this way. */
export function isMetByName(ledger: readonly LedgerEvent[], demand: Demand): boolean {
  return isMet(
    ledger,
    choicesOf(demand).flatMap(({ tool }) => tool ?? []),
  )
}
