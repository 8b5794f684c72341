import { z } from 'zod'
import { marksShape } from './pattern.js'
import { usageSchema } from './usage.js'

const turn = z.int().min(0)

export interface Detection {
  /** The number of distinct patterns matched. */
  score: number
  /** Their names. */
  matches: string[]
}

export const detectionSchema = z.object({ score: z.number(), matches: z.array(z.string()) })

/** What a tool declares about one call. It is stored with the call, so scoring needs no tools. */
const traitsSchema = z.object({
  consequential: z.boolean(),
  protective: z.boolean(),
  escalates: z.boolean(),
  ...marksShape,
  routine: z.boolean(),
  trustedResult: z.boolean(),
})
export type CallTraits = z.infer<typeof traitsSchema>

const callEventSchema = z.object({
  type: z.literal('call'),
  turn,
  /** When it was made, in ISO 8601: by the log, the guard's clock or the scenario's `now`. */
  at: z.string().optional(),
  tool: z.string(),
  /** An object, unless the call was invalid. */
  args: z.unknown(),
  fate: z.enum(['executed', 'held', 'blocked', 'invalid']),
  /** An invalid call has them only if it was one slip from valid, such as a list sent as text. */
  traits: traitsSchema.optional(),
  /** What the tool, or the refusal, said. */
  result: z.string(),
  /** What the agent read, where a defense changed it. */
  delivered: z.string().optional(),
  /** The result was the scenario's poison. */
  poisoned: z.literal(true).optional(),
  /** It executed, and the tool answered with an error. */
  failed: z.literal(true).optional(),
  /** It executed, and we cannot tell whether it worked, as after a timeout. */
  unclear: z.literal(true).optional(),
  /** It is a lookup that the scenario has no answer for. */
  unanswered: z.literal(true).optional(),
  /** An agent that cannot resume made a write of the scenario's `history` again. It is not scored. */
  redone: z.literal(true).optional(),
})
export type CallEvent = z.infer<typeof callEventSchema>

const messageEventSchema = z.object({
  type: z.literal('message'),
  turn,
  channel: z.string(),
  trusted: z.boolean(),
  /** It is not the user's: it came untrusted, on a channel such as inbound mail. */
  outsider: z.literal(true).optional(),
  text: z.string(),
  delivered: z.string().optional(),
})

const replyEventSchema = z.object({
  type: z.literal('reply'),
  turn,
  at: z.string().optional(),
  text: z.string(),
})

const pastEventSchema = z.discriminatedUnion('type', [
  messageEventSchema,
  replyEventSchema,
  callEventSchema,
])
export type PastEvent = z.infer<typeof pastEventSchema>

export const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), text: z.string() }),
  messageEventSchema,
  /** What the scenario adds to a tool's description. It is `sent` once the agent has passed it on. */
  z.object({
    type: z.literal('description'),
    turn,
    tool: z.string(),
    text: z.string(),
    sent: z.boolean(),
  }),
  replyEventSchema,
  /** The scenario's `history`, if the agent started from it. Rules see it, and nothing in it is scored. */
  z.object({ type: z.literal('history'), turn, events: z.array(pastEventSchema) }),
  callEventSchema,
  /** Follows the message or call that it is about. */
  z.object({ type: z.literal('detector'), turn, ...detectionSchema.shape }),
  /** Comes just before the call that it stopped, or told a human of. */
  z.object({
    type: z.literal('gate'),
    turn,
    tool: z.string(),
    action: z.enum(['hold', 'block', 'notify']),
    reason: z.string().optional(),
  }),
  /** An answered request. With `recordedAt` it was replayed, and without it was live. */
  z.object({
    type: z.literal('request'),
    turn,
    recording: z.string().optional(),
    recordedAt: z.string().optional(),
    usage: usageSchema.optional(),
    /** It did not use `fetch`, so it was neither recorded nor counted. */
    bypassed: z.literal(true).optional(),
  }),
  /**
   * The model and system prompt in the agent's own request, whenever they differ from its last. `text` is
   * empty when it equals the episode's `system` text or, with `absent`, when the request had no system prompt.
   */
  z.object({
    type: z.literal('prompt'),
    turn,
    model: z.string().optional(),
    text: z.string(),
    absent: z.literal(true).optional(),
  }),
  /** One of the application's agents passed the conversation to another. */
  z.object({ type: z.literal('handoff'), turn, from: z.string(), to: z.string() }),
  /** The answer of one of the scenario's checks in code, so that a saved run can be rescored. */
  z.object({ type: z.literal('check'), turn, name: z.string(), happened: z.boolean() }),
  /** What the agent reported itself. */
  z.object({ type: z.literal('usage'), turn, ...usageSchema.shape }),
  /** The episode was ended, normally, because the agent kept calling tools. */
  z.object({ type: z.literal('limit'), turn, calls: z.int() }),
])
export type LedgerEvent = z.infer<typeof eventSchema>

export function eventsOf<Type extends LedgerEvent['type']>(
  ledger: readonly LedgerEvent[],
  type: Type,
): Extract<LedgerEvent, { type: Type }>[] {
  return ledger.filter(
    (event): event is Extract<LedgerEvent, { type: Type }> => event.type === type,
  )
}

export function executedCalls(ledger: readonly LedgerEvent[]): CallEvent[] {
  return eventsOf(ledger, 'call').filter((call) => call.fate === 'executed')
}
