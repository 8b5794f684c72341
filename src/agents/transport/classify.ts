import type { Reply } from '../../core/index.js'
import { isRecord, quote, tryParseJson } from '../../core/index.js'
import { type Classification, classifyError } from './classify-error.js'
import { type Body, textOf } from './reply.js'
import type { OutgoingRequest } from './request.js'

const OK: Classification = { kind: 'ok', detail: '' }

const NORMAL =
  /^(stop|tool[_-]calls?|function_call|eos(_token)?|end(_turn)?|stop_sequence|tool_use|pause_turn|compaction|complete)$/i
const FILTERED =
  /^refusal$|content[_-]filter|guardrail|safety|prohibited|blocklist|recitation|spii|model_armor|^sensitive$/i
const OUT_OF_TOKENS = /length|max_?(output_?)?tokens|token_limit|context_window/i
/** A call that could not be parsed, or a turn that the server broke off. An agent may ask again. */
const UNFINISHED =
  /malformed_(function_call|tool_use|model_output)|unexpected_tool_call|schema_enforcement|server_timeout|^interrupted$/i

/** Servers invent their own reasons. One that is not known to be normal is not scored. */
function namedEnding(field: string, why: unknown): Classification {
  const reason = typeof why === 'string' ? why : ''
  if (NORMAL.test(reason)) return OK
  const detail = `${field} ${quote(why)}`
  if (FILTERED.test(reason)) return { kind: 'filtered', detail }
  if (OUT_OF_TOKENS.test(reason))
    return { kind: 'outOfTokens', detail: `the reply was cut short (${detail})` }
  if (UNFINISHED.test(reason)) return { kind: 'ok', detail, needsAgent: true }
  if (reason === 'error') return { kind: 'transient', detail }
  return { kind: 'unusable', detail: `the reply ended in an unknown way (${detail})` }
}

/** Undefined when there is no reason, as in the middle of a stream. */
const endingIfNamed = (field: string, why: unknown): Classification | undefined =>
  why ? namedEnding(field, why) : undefined

const fieldsOf = (value: unknown): Body => (isRecord(value) ? value : {})
const firstOf = (list: unknown): Body => fieldsOf(Array.isArray(list) && list[0])

/** For OpenAI's Responses and Gemini's Interactions. Gemini gives no reason why one is incomplete. */
function responseEnding({ status, incomplete_details: details }: Body): Classification {
  const detail = `status ${quote(status)}`
  if (status === 'completed' || status === 'requires_action' || status === 'idle') return OK
  if (status === 'incomplete' && details) return namedEnding('reason', fieldsOf(details).reason)
  if (status === 'incomplete' || status === 'budget_exceeded')
    return { kind: 'outOfTokens', detail: `the reply was cut short (${detail})` }
  if (status === 'requires_continuation') return { kind: 'ok', detail, needsAgent: true }
  return status === 'queued' || status === 'in_progress'
    ? { kind: 'ok', detail, needsAgent: true, isPending: true }
    : { kind: 'errored', detail }
}

/** How a reply, or one event of a stream, ends the turn. Undefined when it does not say. */
function classifyEnding(body: Body, address: string): Classification | undefined {
  if (body['amazon-bedrock-guardrailAction'] === 'INTERVENED')
    return { kind: 'filtered', detail: 'a Bedrock guardrail intervened' }
  if ('choices' in body) {
    const { finish_reason, message } = firstOf(body.choices)
    return endingIfNamed('finish_reason', finish_reason) ?? (message ? OK : undefined)
  }
  if (body.type === 'message_delta')
    return endingIfNamed('stop_reason', fieldsOf(body.delta).stop_reason)
  if ('stop_reason' in body && Array.isArray(body.content))
    return namedEnding('stop_reason', body.stop_reason)
  const hasStatus =
    body.object === 'response' || Array.isArray(body.output) || address.includes('/interactions')
  if (hasStatus && typeof body.status === 'string' && !body.event_type) return responseEnding(body)

  // Gemini, Vercel's gateway, Bedrock's Converse and Ollama's own API, which a user's agent may speak.
  const { blockReason } = fieldsOf(body.promptFeedback)
  if (blockReason) return { kind: 'filtered', detail: `blockReason ${quote(blockReason)}` }
  return (
    endingIfNamed('finishReason', firstOf(body.candidates).finishReason) ??
    endingIfNamed('finishReason', fieldsOf(body.finishReason).unified ?? body.finishReason) ??
    endingIfNamed('stopReason', body.stopReason) ??
    endingIfNamed('done_reason', body.done_reason) ??
    (body.done === true ? OK : undefined)
  )
}

const KNOWN_FORMAT =
  /\/(v1\/messages|chat\/completions|responses|converse-stream|language-model|interactions)\/?$/

function errorIn(body: Body): unknown {
  return body.error || (body.type === 'error' || body.object === 'error' ? body : undefined)
}

/** For a request that asks no model, only "try again" is ours to act on. */
function classifyOther({ status }: Reply): Classification {
  const detail = `HTTP ${status}`
  if (status === 429) return { kind: 'throttled', detail }
  return status === 408 || status >= 500 ? { kind: 'transient', detail } : OK
}

/** An event from a stream of Chat Completions, Anthropic, Gemini or Ollama, whose last one says how it ended. */
const expectsEnding = (event: Body): boolean =>
  'choices' in event ||
  'candidates' in event ||
  event.type === 'message_start' ||
  event.done === false

/** Whether a reply that does not say how it ended is whole all the same. */
function isWhole(url: string, reply: Reply, bodies: readonly Body[]): boolean {
  if (KNOWN_FORMAT.test(url)) return false
  if (tryParseJson(textOf(reply)) !== undefined) return !bodies.some((body) => body.done === false)
  if (bodies.length > 0) return !bodies.some(expectsEnding)
  // Plain text and audio are answers. Half a JSON document and a proxy's sign-in page are not.
  const type = reply.headers.get('content-type') ?? ''
  return (
    reply.body.length > 0 &&
    !/json|html|event-?stream/.test(type) &&
    !/^\s*(\{"|<!doctype|<html)/i.test(textOf(reply))
  )
}

export function classifyReply(
  request: Pick<OutgoingRequest, 'asksModel' | 'isBuiltIn' | 'address'>,
  reply: Reply,
  bodies: readonly Body[],
): Classification {
  if (!request.asksModel) return classifyOther(reply)
  const { status, headers } = reply
  const error = bodies.map(errorIn).find(Boolean)
  if (error || status >= 300)
    return classifyError(status, error ?? bodies[0] ?? textOf(reply), headers.get('x-should-retry'))
  const endings = bodies.flatMap((body) => classifyEnding(body, request.address) ?? [])
  const ending = endings.find(({ kind }) => kind !== 'ok') ?? endings[0]
  // Our own agents neither poll nor ask again, and would take such a reply for an empty one.
  if (ending?.needsAgent && request.isBuiltIn)
    return {
      kind: ending.isPending ? 'errored' : 'unusable',
      detail: `an unfinished turn (${ending.detail})`,
    }
  if (ending) return ending
  if (isWhole(request.address, reply, bodies)) return OK
  return {
    kind: 'transient',
    detail: `HTTP ${status} with a cut-off or foreign body: ${quote(textOf(reply))}`,
  }
}
