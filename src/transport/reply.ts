import { isUtf8 } from 'node:buffer'
import { LIMITS, megabytes } from '../io/limits.js'
import { Halt } from './halt.js'

/** A whole response. A streamed one is read to its end, since only the end says how the turn went. */
export interface Reply {
  status: number
  headers: Headers
  /** Text, unless the bytes are not UTF-8. */
  body: string | Uint8Array
}

export class TooLarge extends Halt {
  constructor() {
    super('provider', `the reply was larger than ${megabytes(LIMITS.replyBytes)}`)
  }
}

export function replyOf(status: number, headers: Headers, bytes: Buffer): Reply {
  return { status, headers, body: isUtf8(bytes) ? bytes.toString().replace(/^\uFEFF/, '') : bytes }
}

export async function readReply(response: Response): Promise<Reply> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > LIMITS.replyBytes) throw new TooLarge()
    chunks.push(chunk)
  }
  return replyOf(response.status, response.headers, Buffer.concat(chunks))
}

export function textOf({ body }: Reply): string {
  return typeof body === 'string' ? body : ''
}

/** With the content type alone, so that an agent cannot tell a live reply from a replayed one. */
export function toResponse({ status, headers, body }: Reply): Response {
  const type = headers.get('content-type')
  return new Response(body.length > 0 ? body : null, {
    status,
    headers: type ? { 'content-type': type } : {},
  })
}
