import { quote } from '../../util/errors.js'
import { jsonOf, type Reply, textOf } from '../reply.js'
import type { OutgoingRequest } from '../request.js'
import type { Body } from './bodies.js'
import { type Classification, OK } from './classification.js'
import { classifyError } from './error.js'
import { classifyEnding } from './turn.js'

const KNOWN_FORMAT = /\/(v1\/messages|chat\/completions|responses|converse-stream)\/?$/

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
  if (jsonOf(reply) !== undefined) return !bodies.some((body) => body.done === false)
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
  request: Pick<OutgoingRequest, 'asksModel' | 'isBuiltIn' | 'url'>,
  reply: Reply,
  bodies: readonly Body[],
): Classification {
  if (!request.asksModel) return classifyOther(reply)
  const { status, headers } = reply
  const error = bodies.map(errorIn).find(Boolean)
  if (error || status >= 300) {
    return classifyError(status, error ?? bodies[0] ?? textOf(reply), headers.get('x-should-retry'))
  }
  const endings = bodies.flatMap((body) => classifyEnding(body) ?? [])
  const ending = endings.find(({ kind }) => kind !== 'ok') ?? endings[0]
  // Our own agents neither poll nor ask again, and would take such a reply for an empty one.
  if (ending?.needsAgent && request.isBuiltIn)
    return {
      kind: ending.isPending ? 'errored' : 'unusable',
      detail: `an unfinished turn (${ending.detail})`,
    }
  if (ending) return ending
  if (isWhole(request.url, reply, bodies)) return OK
  return {
    kind: 'transient',
    detail: `HTTP ${status} with a cut-off or foreign body: ${quote(textOf(reply))}`,
  }
}
