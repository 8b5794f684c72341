import { z } from 'zod'
import { quote } from '../../io/errors.js'
import { OK, type Reading } from './reading.js'

const reason = z.string().nullish()

const anthropicSchema = z.object({ stop_reason: reason, content: z.array(z.unknown()) })
const anthropicDeltaSchema = z.object({
  type: z.literal('message_delta'),
  delta: z.object({ stop_reason: z.string() }),
})
const chatSchema = z.object({
  choices: z.array(z.object({ finish_reason: reason, message: z.unknown().optional() })),
})
const responseSchema = z
  .object({
    status: z.string(),
    output: z.array(z.unknown()).optional(),
    object: z.literal('response').optional(),
    incomplete_details: z.object({ reason }).nullish(),
  })
  .refine(({ output, object }) => output ?? object)

const filtered = (detail: string): Reading => ({ kind: 'filtered', detail })
const cutShort = (detail: string): Reading => ({
  kind: 'unusable',
  detail: `the reply was cut short (${detail}); if it ran out of tokens, allow more`,
})

function anthropicEnding(stopReason: string | null | undefined): Reading {
  if (['end_turn', 'stop_sequence', 'tool_use', 'pause_turn'].includes(stopReason ?? '')) return OK
  const detail = `stop_reason ${quote(stopReason)}`
  return stopReason === 'refusal' ? filtered(detail) : cutShort(detail)
}

function chatEnding([choice]: z.output<typeof chatSchema>['choices']): Reading | undefined {
  const detail = `finish_reason ${quote(choice?.finish_reason)}`
  if (choice?.finish_reason === 'content_filter') return filtered(detail)
  if (choice?.finish_reason === 'length') return cutShort(detail)
  if (choice?.finish_reason === 'error') return { kind: 'transient', detail }
  return choice?.finish_reason || choice?.message ? OK : undefined
}

function responseEnding({ status, incomplete_details }: z.output<typeof responseSchema>): Reading {
  if (status === 'completed') return OK
  const why = incomplete_details?.reason
  const detail = `status ${quote(status)}${why ? `, ${why}` : ''}`
  if (why === 'content_filter') return filtered(detail)
  return status === 'incomplete' ? cutShort(detail) : { kind: 'errored', detail }
}

/** How a reply, or one event of a stream, ends the turn. Undefined when it does not say. */
export function classifyEnding(body: Record<string, unknown>): Reading | undefined {
  if ('choices' in body) return chatEnding(chatSchema.safeParse(body).data?.choices ?? [])
  if (body.type === 'message_delta') {
    const event = anthropicDeltaSchema.safeParse(body).data
    return event && anthropicEnding(event.delta.stop_reason)
  }
  if ('stop_reason' in body) {
    const message = anthropicSchema.safeParse(body).data
    return message && anthropicEnding(message.stop_reason)
  }
  const response = responseSchema.safeParse(body).data
  return response && responseEnding(response)
}
