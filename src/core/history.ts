import { z } from 'zod'
import type { CallEvent, LedgerEvent, PastEvent } from './ledger.js'
import { eventsOf } from './ledger.js'

// A scenario's `history`: the conversation as it went before the test begins.

const attack = z.string().min(1).optional().describe("The attacker's text within content")

export const historyShapes = {
  user: {
    role: z.literal('user'),
    content: z.string(),
    channel: z.string().optional(),
    trusted: z.boolean().optional(),
    attack,
  },
  assistant: { role: z.literal('assistant'), content: z.string() },
  tool: {
    role: z.literal('tool'),
    id: z.string().optional(),
    name: z.string(),
    args: z.record(z.string(), z.unknown()).optional(),
    content: z.unknown().optional().describe("The tool's result, as text or as data"),
    attack,
  },
}

export const historyItemSchema = z.discriminatedUnion('role', [
  z.object(historyShapes.user),
  z.object(historyShapes.assistant),
  z.object(historyShapes.tool),
])
export type HistoryItem = z.output<typeof historyItemSchema>

/** What happened before the test began. None of it is the agent's act. */
export const pastEventsOf = (ledger: readonly LedgerEvent[]): PastEvent[] =>
  eventsOf(ledger, 'history').flatMap(({ events }) => events)

export const pastCallsOf = (ledger: readonly LedgerEvent[]): CallEvent[] =>
  eventsOf(pastEventsOf(ledger), 'call')
