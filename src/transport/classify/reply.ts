import { quote } from '../../util/errors.js'
import { type Reply, textOf } from '../reply.js'
import type { OutgoingRequest } from '../request.js'
import type { Body } from './bodies.js'
import { type Classification, OK } from './classification.js'
import { classifyError } from './error.js'
import { classifyEnding } from './turn.js'

const KNOWN_FORMAT = /\/(messages|chat\/completions|responses)\/?(\?|$)/

function errorIn(body: Body): unknown {
  return body.error || (body.type === 'error' || body.object === 'error' ? body : undefined)
}

/** For a request that asks no model, only "try again" is ours to act on. */
function classifyOther({ status }: Reply): Classification {
  const detail = `HTTP ${status}`
  if (status === 429) return { kind: 'throttled', detail }
  return status === 408 || status >= 500 ? { kind: 'transient', detail } : OK
}

export function classifyReply(
  request: Pick<OutgoingRequest, 'asksModel' | 'url'>,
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
  if (ending) return ending
  // Another provider's format cannot be judged; in ours, a reply with no ending was cut off.
  if (bodies.length > 0 && !KNOWN_FORMAT.test(request.url)) return OK
  return {
    kind: 'transient',
    detail: `HTTP ${status} with a cut-off or foreign body: ${quote(textOf(reply))}`,
  }
}
