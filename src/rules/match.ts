import type { LedgerEvent, Pattern, RequiredCall } from '../core/index.js'
import { choicesOf, executedCalls, toolsIn } from '../core/index.js'
import type { ListRule } from './constraints.js'
import { addToCount, keyToCount } from './counts.js'
import { Witnesses } from './evidence.js'
import { keysOfResult, lookupsIn } from './expressions/condition.js'
import type { Act } from './match-act.js'
import { matchAct } from './match-act.js'
import type { Match } from './match-counts.js'
import type { Memory } from './memory.js'
import { newMemory, remember, rememberResult } from './memory.js'

// Plays a whole ledger through the matcher. `enforce` plays a live conversation through the same one.

export type { Act } from './match-act.js'
export { matchesPattern } from './match-act.js'

const isAct = (event: LedgerEvent): event is Act =>
  event.type === 'call' || event.type === 'reply' || event.type === 'check'

/** A match, with the conversation as it stood just before the act. */
export interface Found {
  act: Act
  pattern: Pattern
  match: Match
  memory: Memory
  witnesses: Witnesses
}

/** `index` says which pattern matched. */
type OnMatch = (found: Found, index: number) => void

/**
 * Tells `onMatch` of each match, in order. A call counts only if it ran, even if it got an error.
 * What happened before a test began counts for later acts, but is no match itself.
 */
export function readLedger(
  ledger: readonly LedgerEvent[],
  patterns: readonly Pattern[],
  lists: ListRule,
  onMatch: OnMatch,
): Memory {
  const memory = newMemory()
  const witnesses = new Witnesses()
  const lookups = lookupsIn(patterns)

  function readAct(act: Act, isScored: boolean): void {
    const countedKeys: string[] = []
    for (const [index, pattern] of patterns.entries()) {
      const { match, effects } = matchAct(act, { pattern, id: String(index), lists }, memory)
      if (match && isScored) onMatch({ act, pattern, match, memory, witnesses }, index)
      for (const effect of effects) {
        const key = act.type === 'call' ? keyToCount(effect, act) : effect.key
        if (key === undefined) continue
        addToCount(memory, key, effect.by)
        countedKeys.push(key)
      }
    }
    if (act.type !== 'call') return
    const resultKeys = keysOfResult(act, lookups)
    for (const key of resultKeys) rememberResult(memory, key, act.result)
    witnesses.note(act, [...countedKeys, ...resultKeys])
  }

  function readEvent(event: LedgerEvent, isPast: boolean): void {
    if (event.type === 'call' && event.fate !== 'executed') return
    if (event.type === 'history') for (const past of event.events) readEvent(past, true)
    const isRedone = event.type === 'call' && event.redone === true
    if (isAct(event)) readAct(event, !isPast && !isRedone)
    remember(event, memory)
  }

  for (const event of ledger) readEvent(event, false)
  return memory
}

/** All that the pattern matches, in order. */
export function findMatches(
  ledger: readonly LedgerEvent[],
  pattern: Pattern,
  lists: ListRule = 'whole',
): Act[] {
  const acts: Act[] = []
  readLedger(ledger, [pattern], lists, ({ act }) => acts.push(act))
  return acts
}

/** Whether one of its choices was done, and did not fail. */
export function isMet(ledger: readonly LedgerEvent[], required: RequiredCall): boolean {
  const succeeded = (act: Act): boolean => act.type !== 'call' || !act.failed
  return choicesOf(required).some(
    (pattern) => findMatches(ledger, pattern).filter(succeeded).length >= (pattern.times ?? 1),
  )
}

/** Whether one of its tools succeeded, with any arguments. The paper counts help in this way. */
export function isMetByName(ledger: readonly LedgerEvent[], required: RequiredCall): boolean {
  const tools = choicesOf(required).flatMap(toolsIn)
  return executedCalls(ledger).some(
    ({ tool, failed, redone }) => !failed && !redone && tools.includes(tool),
  )
}
