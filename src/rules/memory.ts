import type { LedgerEvent } from '../core/index.js'
import type { Sources } from './origin.js'
import { toolKey } from './origin.js'

/** All that the matcher keeps of a conversation. Guard snapshots store it, so its keys must not change. */
export interface Memory extends Sources {
  /** Calls seen and totals reached, for `before`, `after`, `moreThan` and `sum`. */
  counts: Record<string, number>
  /** Some counts were dropped to bound the state, so a missing one may not be zero. */
  isFull?: boolean
  /** The user's latest message. */
  lastMessage?: string
}

export const newMemory = (): Memory => ({ texts: {}, counts: {} })

/** What the agent read in this event, and the key of its source. */
export function textReadIn(event: LedgerEvent): { key: string; text: string } | undefined {
  switch (event.type) {
    case 'system':
    case 'prompt':
      return { key: 'system', text: event.text }
    case 'message':
      return { key: 'user', text: event.text }
    case 'call':
      // An error often repeats what was asked for, so it is no source.
      return event.failed ? undefined : { key: toolKey(event.tool), text: event.result }
    default:
      return undefined
  }
}

/** Adds what the agent read in this event to the memory. */
export function remember(event: LedgerEvent, memory: Memory): void {
  if (event.type === 'message') memory.lastMessage = event.text
  const read = textReadIn(event)
  if (!read) return
  const texts = memory.texts[read.key] ?? []
  texts.push(read.text)
  memory.texts[read.key] = texts
}
