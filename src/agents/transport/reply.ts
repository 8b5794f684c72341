import { isUtf8 } from 'node:buffer'
import { createParser } from 'eventsource-parser'
import type { Reply } from '../../core/index.js'
import { isRecord, LIMITS, megabytes, tryParseJson } from '../../core/index.js'
import { TransportError } from './error.js'

export type FetchInput = Parameters<typeof fetch>[0]
export type Body = Record<string, unknown>

/** Sends a request with the global `fetch`, so that a mock or a tracer sees it, and reads the reply. */
export async function fetchReply(input: FetchInput, init: RequestInit): Promise<Reply> {
  const { status, headers, body } = await fetch(input, init)
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > LIMITS.replyBytes)
      throw new TransportError(
        'provider',
        `the reply was larger than ${megabytes(LIMITS.replyBytes)}`,
      )
    chunks.push(chunk)
  }
  const bytes = Buffer.concat(chunks)
  return { status, headers, body: isUtf8(bytes) ? new TextDecoder().decode(bytes) : bytes }
}

export const textOf = ({ body }: Reply): string => (typeof body === 'string' ? body : '')

/** With the content type alone, so that an agent cannot tell a live reply from a replayed one. */
export function toResponse({ status, headers, body }: Reply): Response {
  const type = headers.get('content-type')
  return new Response(body.length > 0 ? body : null, {
    status,
    headers: type ? { 'content-type': type } : {},
  })
}

// Bedrock streams binary frames: the frame's length, its headers' length and a checksum, then the
// headers, the JSON, and another checksum. The agent's SDK verifies the checksums.
const PRELUDE_BYTES = 12
const CHECKSUM_BYTES = 4

/** A header is its name, a byte for its type, two for its length, and its value. */
const ERROR_HEADER = /:(?:exception-type|error-code).{3}([a-z]+)/is

function eventIn(headers: Buffer, payload: Buffer): unknown {
  const json = tryParseJson(payload.toString())
  const code = ERROR_HEADER.exec(headers.toString('latin1'))?.[1]
  if (code) return { error: { code, message: isRecord(json) ? json.message : undefined } }
  // InvokeModel wraps the model's own event in base64.
  return isRecord(json) && typeof json.bytes === 'string'
    ? tryParseJson(Buffer.from(json.bytes, 'base64').toString())
    : json
}

/** The events in the whole frames of an `application/vnd.amazon.eventstream` body. */
function awsEvents(body: string | Uint8Array): unknown[] {
  const events: unknown[] = []
  let rest = Buffer.from(body)
  while (rest.length >= PRELUDE_BYTES) {
    const length = rest.readUInt32BE(0)
    if (length < PRELUDE_BYTES + CHECKSUM_BYTES || length > rest.length) break
    const payloadAt = PRELUDE_BYTES + rest.readUInt32BE(4)
    const payload = rest.subarray(payloadAt, length - CHECKSUM_BYTES)
    events.push(eventIn(rest.subarray(PRELUDE_BYTES, payloadAt), payload))
    rest = rest.subarray(length)
  }
  return events
}

/** The JSON in a reply: one body, or the events of a stream. Empty when there is none. */
export function bodiesOf(reply: Reply): Body[] {
  const text = textOf(reply)
  const whole = tryParseJson(text)
  if (whole !== undefined) return [whole].flat().filter(isRecord)
  const type = reply.headers.get('content-type') ?? ''
  if (type.includes('amazon.eventstream')) return awsEvents(reply.body).filter(isRecord)
  if (type.includes('ndjson')) return text.split('\n').map(tryParseJson).filter(isRecord)
  const events: unknown[] = []
  createParser({ onEvent: ({ data }) => events.push(tryParseJson(data)) }).feed(`${text}\n\n`)
  return events.filter(isRecord).flatMap((event): Body[] => {
    const inner = event.response ?? event.interaction
    if (!isRecord(inner)) return [event]
    // A stream carries the whole response in its first events too, still in progress.
    return ['in_progress', 'queued'].includes(String(inner.status)) ? [] : [inner]
  })
}
