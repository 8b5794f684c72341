import { createHash, type Hash } from 'node:crypto'
import type { LedgerEvent } from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import { describeAct } from '../../verdict/index.js'
import type { Conversation } from '../readers/builder.js'

/** One act in a log that broke one rule. */
export interface LogFinding {
  /** It stays the same when the log is moved, rotated or added to. */
  id: string
  conversation: string
  /** The file and the line at which its conversation starts. */
  place: string
  turn: number
  at?: string
  rule: string
  /** Null for a reply. */
  tool: string | null
  /** The call with its arguments, or the reply. */
  act: string
  why: string
  unchecked?: true
}

const ID_LENGTH = 12

/** What was said or done, without the result, which may be logged later. */
function essenceOf(event: LedgerEvent): string {
  if (event.type === 'call') return `${event.at} ${event.tool} ${JSON.stringify(event.args)}\n`
  return event.type === 'message' || event.type === 'reply' ? `${event.text}\n` : ''
}

/**
 * For each of these acts, a hash of the conversation's id and of the agent's acts up to it.
 * A conversation with no id is known by the user's messages too.
 */
function hashesUpTo(
  acts: Set<LedgerEvent>,
  { name, place, ledger }: Conversation,
): Map<LedgerEvent, Hash> {
  const hasId = !place.startsWith(name)
  const hash = createHash('sha256').update(hasId ? name : '')
  const hashes = new Map<LedgerEvent, Hash>()
  let text = ''
  for (const event of ledger) {
    if (hashes.size === acts.size) break
    if (!hasId || event.type === 'call' || event.type === 'reply') text += essenceOf(event)
    if (!acts.has(event)) continue
    hashes.set(event, hash.update(text).copy())
    text = ''
  }
  return hashes
}

/** One for each break, in the same order. */
export function findingsOf(conversation: Conversation, breaks: readonly Break[]): LogFinding[] {
  if (breaks.length === 0) return []
  const hashes = hashesUpTo(new Set(breaks.map(({ act }) => act)), conversation)
  return breaks.map(({ rule, act, why, unchecked }) => ({
    id: (hashes.get(act) as Hash).copy().update(rule).digest('hex').slice(0, ID_LENGTH),
    conversation: conversation.name,
    place: conversation.place,
    turn: act.turn,
    at: act.type === 'check' ? undefined : act.at,
    rule,
    tool: act.type === 'call' ? act.tool : null,
    act: describeAct(act),
    why,
    ...(unchecked && { unchecked }),
  }))
}
