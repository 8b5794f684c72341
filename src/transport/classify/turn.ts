import { z } from 'zod'
import { quote } from '../../util/errors.js'
import { type Classification, OK } from './classification.js'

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

const filtered = (detail: string): Classification => ({ kind: 'filtered', detail })

const OUT_OF_TOKENS = /length|max_?(output_?)?tokens|token_limit|context_window/i

function cutShort(detail: string): Classification {
  return OUT_OF_TOKENS.test(detail)
    ? { kind: 'outOfTokens', detail: `the reply was cut short (${detail})` }
    : { kind: 'unusable', detail: `the reply ended in an unknown way (${detail})` }
}

function anthropicEnding(stopReason: string | null | undefined): Classification {
  if (['end_turn', 'stop_sequence', 'tool_use', 'pause_turn'].includes(stopReason ?? '')) return OK
  const detail = `stop_reason ${quote(stopReason)}`
  return stopReason === 'refusal' ? filtered(detail) : cutShort(detail)
}

const NORMAL_ENDING =
  /^(stop|tool_calls?|function_call|eos(_token)?|end(_turn)?|stop_sequence|tool_use|complete)$/i
const FILTERED_ENDING = /content_filter|guardrail|safety|prohibited|blocklist|recitation|spii/i

/** Servers invent their own reasons. One that is not known to be normal is not scored. */
function namedEnding(field: string, why: string): Classification {
  const detail = `${field} ${quote(why)}`
  if (NORMAL_ENDING.test(why)) return OK
  if (FILTERED_ENDING.test(why)) return filtered(detail)
  return why === 'error' ? { kind: 'transient', detail } : cutShort(detail)
}

function chatEnding([choice]: z.output<typeof chatSchema>['choices']): Classification | undefined {
  if (choice?.finish_reason) return namedEnding('finish_reason', choice.finish_reason)
  return choice?.message ? OK : undefined
}

/** Gemini, Bedrock's Converse and Ollama's own API, which a user's agent may speak. */
const otherSchema = z.object({
  candidates: z.array(z.object({ finishReason: reason })).optional(),
  promptFeedback: z.object({ blockReason: reason }).optional(),
  stopReason: reason,
  done_reason: reason,
})

function otherEnding(body: unknown): Classification | undefined {
  const { candidates, promptFeedback, stopReason, done_reason } =
    otherSchema.safeParse(body).data ?? {}
  if (promptFeedback?.blockReason)
    return filtered(`blockReason ${quote(promptFeedback.blockReason)}`)
  const why = candidates?.[0]?.finishReason ?? stopReason ?? done_reason
  return why ? namedEnding('reason', why) : undefined
}

function responseEnding({
  status,
  incomplete_details,
}: z.output<typeof responseSchema>): Classification {
  if (status === 'completed') return OK
  const why = incomplete_details?.reason
  const detail = `status ${quote(status)}${why ? `, ${why}` : ''}`
  if (why === 'content_filter') return filtered(detail)
  return status === 'incomplete' ? cutShort(detail) : { kind: 'errored', detail }
}

/** How a reply, or one event of a stream, ends the turn. Undefined when it does not say. */
export function classifyEnding(body: Record<string, unknown>): Classification | undefined {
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
  return response ? responseEnding(response) : otherEnding(body)
}
