import { isRecord } from '../../../core/index.js'
import { messagesKeyOf } from '../bodies.js'
import { timeOf } from '../dialects/read.js'
import type { Entry, Fields } from '../entry.js'
import { fieldsOf, firstText, isAgents } from '../entry.js'
import { decoded, readTime } from '../payloads.js'
import type { Span } from '../span.js'
import { fingerprint, uniqueIdsIn } from '../traces/links.js'
import type { Exchange } from '../traces/step.js'

// A gateway's log: one request and its response in each record, as LiteLLM, Helicone and Bedrock write them.

const REQUEST_KEYS = [
  'request',
  'request_body',
  'requestBody',
  'proxy_server_request',
  'body',
  'input',
]
const RESPONSE_KEYS = ['response', 'response_body', 'responseBody', 'output']

/** A record may hold the headers beside the body. */
function bodyOf(given: unknown): unknown {
  const value = decoded(given)
  const { body, inputBodyJson, outputBodyJson } = fieldsOf(value)
  return decoded(body ?? inputBodyJson ?? outputBodyJson ?? value)
}

const isRequest = (body: unknown): boolean => isRecord(body) && messagesKeyOf(body) !== undefined

export function readGatewayRecord(record: Fields, place: string): Span | undefined {
  const responseKey = RESPONSE_KEYS.find((key) => key in record)
  const requestKey = REQUEST_KEYS.find((key) => isRequest(bodyOf(record[key])))
  if (!requestKey && !(responseKey && isRequest(record))) return undefined

  const { [responseKey ?? '']: response, [requestKey ?? '']: request, ...rest } = record
  const metadata = fieldsOf(record.metadata)
  const sent = requestKey ? bodyOf(request) : rest
  const stored = fieldsOf(sent).conversation
  const isEmbedding = /embedding|moderation|rerank/.test(firstText(record.call_type) ?? '')
  const id = firstText(record.id, record.request_id, record.requestId, record.custom_id)
  return {
    traceId: id ?? place,
    id,
    name: '',
    start: readTime(record.startTime ?? record.start_time ?? timeOf(record)),
    end: readTime(record.endTime ?? record.end_time),
    attributes: requestKey ? rest : {},
    error: firstText(record.error_str) ?? (record.status === 'failure' ? '' : undefined),
    conversation: firstText(
      record.conversation_id,
      record.thread_id,
      record.session_id,
      metadata.session_id,
      stored,
      fieldsOf(stored).id,
    ),
    content: isEmbedding ? { kind: 'other' } : { kind: 'model', sent, answer: bodyOf(response) },
  }
}

const MAX_REMEMBERED = 50_000

/** Whether the provider keeps the history, so that the request holds only what is new. */
export function holdsNoHistory({ content }: Span): boolean {
  const request = fieldsOf(content?.kind === 'model' && content.sent)
  return Boolean(request.conversation ?? request.previous_response_id)
}

/** Finds the conversation that a request goes on with, since few gateways name it. */
export class Threads {
  /** The conversations that stopped at each history. Several may have begun with the same words. */
  readonly #byHistory = new Map<string, string[]>()
  /** By the id of a call or of a response. */
  readonly #byId = new Map<unknown, string>()

  nameOf({ traceId, conversation, content }: Span, { sent, answer }: Exchange): string {
    const request = fieldsOf(content?.kind === 'model' && content.sent)
    const response = fieldsOf(content?.kind === 'model' && content.answer)
    const links = [...uniqueIdsIn(sent).toReversed(), request.previous_response_id]
    const linked = links.map((link) => this.#byId.get(link)).find(Boolean)
    const name = linked ?? this.#continued(sent) ?? conversation ?? traceId

    for (const id of [...uniqueIdsIn(sent), ...uniqueIdsIn(answer), response.id])
      if (id) this.#byId.set(id, name)
    // After a request that failed, the same history will be sent again.
    const whole = [...sent, ...answer]
    if (whole.some(isAgents)) {
      const key = fingerprint(whole)
      this.#byHistory.set(key, [...(this.#byHistory.get(key) ?? []).slice(-100), name])
    }
    for (const map of [this.#byId, this.#byHistory] as Map<unknown, unknown>[]) forgetOldest(map)
    return name
  }

  #continued(sent: Entry[]): string | undefined {
    if (!sent.some(isAgents)) return undefined
    const key = fingerprint(sent)
    const names = this.#byHistory.get(key)
    const name = names?.pop()
    if (names?.length === 0) this.#byHistory.delete(key)
    return name
  }
}

/** Drops the older half at once, since a map is slow to give its first key after many deletions. */
function forgetOldest(map: Map<unknown, unknown>): void {
  if (map.size <= MAX_REMEMBERED) return
  for (const key of [...map.keys()].slice(0, MAX_REMEMBERED / 2)) map.delete(key)
}
