import { setTimeout as sleep } from 'node:timers/promises'
import type { Reply } from '../../core/index.js'
import { isTooDeep, messageOf, plural, TOO_DEEP } from '../../core/index.js'
import { classifyReply } from './classify.js'
import type { Classification } from './classify-error.js'
import type { Endpoint } from './endpoint.js'
import { TransportError } from './error.js'
import { type Body, bodiesOf } from './reply.js'
import type { OutgoingRequest } from './request.js'
import { hideInError, type Secrets } from './secrets.js'
import type { TransportSettings } from './settings.js'
import type { Caller } from './shared-request.js'

export interface Answer {
  reply: Reply
  bodies: Body[]
  classification: Classification
}

interface Sending extends Caller {
  endpoint: Endpoint
  retry: TransportSettings['retry']
  secrets: Secrets
  /** Aborts a wait: the caller leaving, or the run stopping. */
  waitSignal: () => AbortSignal
  /** Throws when nothing more may be sent. */
  beforeEach: () => void
  /** Told of each reply that is no answer, since the provider may still charge for it. */
  onFailure: (bodies: Body[]) => Promise<void>
}

/** How the message starts when a 4xx finds fault with the request. */
export const REJECTED = 'the provider rejected the request'

/** Rate limits pass as long as others get through, so they get more tries than errors do. */
const MAX_THROTTLED_ATTEMPTS = 30

/** The longest wait that a provider may ask for, as a multiple of `patienceMs`: by default, a minute. */
const LONGEST_WAIT = 1.5

export function readAnswer(request: OutgoingRequest, reply: Reply): Answer {
  const bodies = bodiesOf(reply)
  return { reply, bodies, classification: classifyReply(request, reply, bodies) }
}

function askedDelayMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? ''
  return [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find((delay) => delay > 0)
}

async function sendOnce(
  request: OutgoingRequest,
  signal: AbortSignal,
  secrets: Secrets,
): Promise<Answer | { reply?: undefined; classification: Classification }> {
  try {
    const reply = await request.send(signal)
    if (typeof reply.body === 'string') {
      if (/^\s*[[{]/.test(reply.body) && isTooDeep(reply.body))
        throw new TransportError('provider', `the reply ${TOO_DEEP}`)
      reply.body = reply.status < 300 ? secrets.hideInReply(reply.body) : hideInError(reply.body)
    }
    return readAnswer(request, reply)
  } catch (error) {
    if (error instanceof TransportError || signal.aborted) throw error
    const cause = (error as Error | undefined)?.cause ?? error
    const code = (cause as { code?: unknown } | undefined)?.code
    const detail = `no connection (${typeof code === 'string' ? code : messageOf(cause)})`
    return { classification: { kind: 'transient', detail } }
  }
}

/** Sends until there is an answer. This is the only layer that retries. */
export async function sendWithRetries(request: OutgoingRequest, sending: Sending): Promise<Answer> {
  const { endpoint, retry, waitSignal, pauseDeadline } = sending
  const failures = { transient: 0, throttled: 0 }
  let waitedMs = 0
  const answersBefore = endpoint.answers
  for (;;) {
    while (!endpoint.isOpen) await pauseDeadline(endpoint.waitUntilOpen(waitSignal()))
    sending.beforeEach()
    const result = await endpoint.use(() => sendOnce(request, sending.signal, sending.secrets))
    const { kind, detail } = result.classification
    if (kind === 'ok' || kind === 'filtered' || kind === 'outOfTokens' || kind === 'unusable') {
      endpoint.answered()
      return result as Answer
    }
    if (result.reply) await sending.onFailure(result.bodies)
    if (kind === 'fatal')
      throw new TransportError('stopped', `${request.address} answered ${detail}`)
    if (kind === 'rejected') throw new TransportError('provider', `${REJECTED}: ${detail}`)
    if (kind === 'errored') throw new TransportError('provider', `the provider answered ${detail}`)

    const count = ++failures[kind]
    // With jitter, so that a burst of failures does not come back as one.
    const backoff = retry.delayMs * 2 ** Math.min(count - 1, 5) * (0.75 + Math.random() / 4)
    const asked = askedDelayMs(result.reply?.headers) ?? result.classification.retryAfterMs
    if (asked !== undefined && asked > retry.patienceMs * LONGEST_WAIT)
      throw new TransportError(
        'stopped',
        `${request.address} answered ${detail}, and asked for a wait of ${Math.ceil(asked / 1000)} s; run again after that, or raise retry.patienceMs`,
      )
    endpoint.failingSince ??= Date.now()
    const patienceLeft = endpoint.failingSince + retry.patienceMs - Date.now()
    const down = `${request.address} is not answering: ${detail}`
    if (patienceLeft <= 0 && count > 1)
      throw new TransportError('stopped', `${down}; try later, or raise retry.patienceMs`)

    const spent =
      kind === 'throttled'
        ? count >= MAX_THROTTLED_ATTEMPTS
        : count >= retry.attempts || waitedMs >= retry.patienceMs
    if (spent) {
      if (endpoint.gaveUp(answersBefore))
        throw new TransportError('stopped', `${down}; check that it is up, and run again`)
      throw new TransportError(
        'provider',
        `the provider failed ${plural(count, 'time')}: ${detail}`,
      )
    }
    const delay = asked ?? (patienceLeft > 0 ? Math.min(backoff, patienceLeft) : backoff)
    if (kind === 'throttled') endpoint.throttle(delay)
    else {
      waitedMs += delay
      await pauseDeadline(sleep(delay, undefined, { signal: waitSignal() }))
    }
  }
}
