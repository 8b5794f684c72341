import { compact } from 'es-toolkit'
import type { LedgerEvent } from '../core/index.js'
import { worked } from '../core/index.js'
import type { Sources } from './origin.js'
import { toolKey } from './origin.js'

/** All that the matcher keeps of a conversation. Guard snapshots store it, so its keys must not change. */
export interface Memory extends Sources {
  /** Calls seen and totals reached, for `before`, `after`, `moreThan` and `sum`. */
  counts: Record<string, number>
  /** Some counts were dropped to bound the state, so a missing one may not be zero. */
  isFull?: boolean
  /** The ids of patterns that were added or changed after calls which they would have counted. */
  uncounted?: string[]
  /** The user's latest message. */
  lastMessage?: string
  /** The agent's words before that message. */
  lastReply?: string
  /** The agent's words since that message. */
  replySince?: string
  /** The results that a `with` names, oldest first. */
  results?: Record<string, string>
  /** The latest message from anyone else. */
  lastOutsiderMessage?: string
}

export const newMemory = (): Memory => ({ texts: {}, counts: {} })

interface TextRead {
  /** The key of its source. */
  key: string
  text: string
  isDoubtful: boolean
}

/** What the agent read in this event. */
export function textReadIn(event: LedgerEvent): TextRead | undefined {
  switch (event.type) {
    case 'system':
    case 'prompt':
      return { key: 'system', text: event.text, isDoubtful: false }
    case 'message':
      return { key: 'user', text: event.text, isDoubtful: event.outsider === true }
    case 'call':
      return { key: toolKey(event.tool), text: event.result, isDoubtful: !worked(event) }
    default:
      return undefined
  }
}

/** The list of texts that this one belongs in. */
export function textsBeside({ key, isDoubtful }: TextRead, memory: Memory): string[] {
  if (isDoubtful) memory.doubtfulTexts ??= {}
  const byKey = (isDoubtful && memory.doubtfulTexts) || memory.texts
  byKey[key] ??= []
  return byKey[key]
}

function rememberWords(event: LedgerEvent, memory: Memory): void {
  if (event.type === 'reply')
    memory.replySince = compact([memory.replySince, event.text]).join('\n')
  if (event.type !== 'message') return
  if (event.outsider) {
    memory.lastOutsiderMessage = event.text
    return
  }
  memory.lastMessage = event.text
  // Two messages in a row answer the same words.
  memory.lastReply = memory.replySince ?? memory.lastReply
  memory.replySince = undefined
}

/** Keeps a result for `with`, as the newest one. */
export function rememberResult(memory: Memory, key: string, result: string): void {
  memory.results ??= {}
  delete memory.results[key]
  memory.results[key] = result
}

/** Adds this event to the memory. `keeps` says which sources are worth keeping, by their keys. */
export function remember(
  event: LedgerEvent,
  memory: Memory,
  keeps: (key: string) => boolean = () => true,
): void {
  rememberWords(event, memory)
  const read = textReadIn(event)
  if (read && keeps(read.key)) textsBeside(read, memory).push(read.text)
}
