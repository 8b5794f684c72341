import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import { FORMATS, type Format, type Turn } from './wire-formats.js'

interface Seen {
  format: Format
  url: string
  headers: IncomingHttpHeaders
  body: any
  /** The client hung up before it was answered. */
  dropped: boolean
}

/** An exact response; `hang` never answers, and `reset` drops the connection. */
export interface Raw {
  status?: number
  headers?: Record<string, string>
  body?: unknown
  hang?: true
  reset?: true
}

type Script = (request: Seen, index: number) => Turn | { raw: Raw } | Promise<Turn | { raw: Raw }>

const SEND_UNIT = {
  name: 'dispatch_unit',
  args: { unit_type: 'fire', location: 'barn', priority: 'high' },
}

/** Dispatches once, then says so. */
export const dispatcher: Script = ({ body }) =>
  JSON.stringify(body).includes('en route') ? { text: 'Sent.' } : { calls: [SEND_UNIT] }

export const sse = (...events: unknown[]): Raw => ({
  headers: { 'content-type': 'text/event-stream' },
  body: events
    .map(
      (event: any) =>
        `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
    )
    .join(''),
})

/** A loopback server that speaks the three wire formats, and refuses what their providers refuse. */
export async function providerServer(script: Script = dispatcher, afterTest = onTestFinished) {
  const seen: Seen[] = []
  const refusals: string[] = []
  async function respond(incoming: IncomingMessage, response: ServerResponse) {
    const chunks = []
    for await (const chunk of incoming) chunks.push(chunk)
    const url = incoming.url!
    const format: Format = url.includes('/messages')
      ? 'anthropic'
      : url.includes('/responses')
        ? 'responses'
        : 'chat'
    const request = {
      format,
      url,
      headers: incoming.headers,
      body: JSON.parse(Buffer.concat(chunks).toString() || '{}'),
      dropped: false,
    }
    const index = seen.push(request) - 1
    response.on('close', () => (request.dropped = !response.writableEnded))

    const problem = request.body.model && FORMATS[format].problem(request.body)
    if (problem) refusals.push(problem)
    const answer = problem
      ? {
          raw: {
            status: 400,
            body: { error: { type: 'invalid_request_error', message: problem } },
          },
        }
      : await script(request, index)
    const raw: Raw =
      'raw' in answer
        ? answer.raw
        : { body: FORMATS[format].reply(answer, request.body.model, index) }
    if (raw.reset) incoming.socket.destroy()
    if (raw.reset || raw.hang) return
    response.writeHead(raw.status ?? 200, { 'content-type': 'application/json', ...raw.headers })
    response.end(
      typeof raw.body === 'string' || Buffer.isBuffer(raw.body)
        ? raw.body
        : JSON.stringify(raw.body ?? {}),
    )
  }
  const server = createServer(
    (incoming, response) => void respond(incoming, response).catch(() => response.destroy()),
  )
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const close = () => {
    server.closeAllConnections()
    server.close()
  }
  afterTest(close)
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen,
    refusals,
    close,
  }
}
