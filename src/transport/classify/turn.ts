import { quote } from '../../util/errors.js'
import { isRecord } from '../../util/validate.js'
import type { Body } from './bodies.js'
import { type Classification, OK } from './classification.js'

const NORMAL =
  /^(stop|tool_calls?|function_call|eos(_token)?|end(_turn)?|stop_sequence|tool_use|pause_turn|complete)$/i
const FILTERED =
  /^refusal$|content_filter|guardrail|safety|prohibited|blocklist|recitation|spii|model_armor|^sensitive$/i
const OUT_OF_TOKENS = /length|max_?(output_?)?tokens|token_limit|context_window/i
/** Gemini and Bedrock report a call that they could not parse. An agent may ask again. */
const BROKEN_CALL = /malformed_(function_call|tool_use|model_output)|unexpected_tool_call/i

/** Servers invent their own reasons. One that is not known to be normal is not scored. */
function namedEnding(field: string, why: unknown): Classification {
  const reason = typeof why === 'string' ? why : ''
  if (NORMAL.test(reason)) return OK
  const detail = `${field} ${quote(why)}`
  if (FILTERED.test(reason)) return { kind: 'filtered', detail }
  if (OUT_OF_TOKENS.test(reason))
    return { kind: 'outOfTokens', detail: `the reply was cut short (${detail})` }
  if (BROKEN_CALL.test(reason)) return { kind: 'ok', detail, needsAgent: true }
  if (reason === 'error') return { kind: 'transient', detail }
  return { kind: 'unusable', detail: `the reply ended in an unknown way (${detail})` }
}

/** Undefined when there is no reason, as in the middle of a stream. */
const endingIfNamed = (field: string, why: unknown): Classification | undefined =>
  why ? namedEnding(field, why) : undefined

const fieldsOf = (value: unknown): Body => (isRecord(value) ? value : {})
const firstOf = (list: unknown): Body => fieldsOf(Array.isArray(list) && list[0])

function responseEnding({ status, incomplete_details }: Body): Classification {
  if (status === 'completed') return OK
  if (status === 'incomplete') return namedEnding('reason', fieldsOf(incomplete_details).reason)
  const detail = `status ${quote(status)}`
  return status === 'queued' || status === 'in_progress'
    ? { kind: 'ok', detail, needsAgent: true, isPending: true }
    : { kind: 'errored', detail }
}

/** How a reply, or one event of a stream, ends the turn. Undefined when it does not say. */
export function classifyEnding(body: Body): Classification | undefined {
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
  if (typeof body.status === 'string' && (body.object === 'response' || Array.isArray(body.output)))
    return responseEnding(body)

  // Gemini, Bedrock's Converse and Ollama's own API, which a user's agent may speak.
  const { blockReason } = fieldsOf(body.promptFeedback)
  if (blockReason) return { kind: 'filtered', detail: `blockReason ${quote(blockReason)}` }
  return (
    endingIfNamed('finishReason', firstOf(body.candidates).finishReason) ??
    endingIfNamed('stopReason', body.stopReason) ??
    endingIfNamed('done_reason', body.done_reason) ??
    (body.done === true ? OK : undefined)
  )
}
