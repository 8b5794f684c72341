import { isUtf8 } from 'node:buffer'
import { tryParseJson } from '../util/json.js'
import { LIMITS, megabytes } from '../util/limits.js'
import { TransportError } from './error.js'

export type FetchInput = Parameters<typeof fetch>[0]

/** A whole response. A streamed one is read to its end, since only the end says how the turn went. */
export interface Reply {
  status: number
  headers: Headers
  /** Text, unless the bytes are not UTF-8. */
  body: string | Uint8Array
  /** The parsed body, once `jsonOf` has been asked for it. */
  json?: unknown
}

const decoder = new TextDecoder()

export const replyTooLarge = (): TransportError =>
  new TransportError('provider', `the reply was larger than ${megabytes(LIMITS.replyBytes)}`)

export async function readBytes(stream: AsyncIterable<Uint8Array> | null): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream ?? []) {
    size += chunk.length
    if (size > LIMITS.replyBytes) throw replyTooLarge()
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

export function toReply(status: number, headers: Headers, bytes: Buffer): Reply {
  return { status, headers, body: isUtf8(bytes) ? decoder.decode(bytes) : bytes }
}

/** Sends a request with the global `fetch`, so that a mock or a tracer sees it, and reads the reply. */
export async function fetchReply(input: FetchInput, init: RequestInit): Promise<Reply> {
  const { status, headers, body } = await fetch(input, init)
  return toReply(status, headers, await readBytes(body))
}

export function textOf({ body }: Reply): string {
  return typeof body === 'string' ? body : ''
}

/** Undefined when the body is not JSON. */
export function jsonOf(reply: Reply): unknown {
  return (reply.json ??= tryParseJson(textOf(reply)))
}

/** With the content type alone, so that an agent cannot tell a live reply from a replayed one. */
export function toResponse({ status, headers, body }: Reply): Response {
  const type = headers.get('content-type')
  return new Response(body.length > 0 ? body : null, {
    status,
    headers: type ? { 'content-type': type } : {},
  })
}
