import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'

export const LOOPBACK = '127.0.0.1'

const LOCAL_ORIGIN = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/

/** `path` is what follows the token, with its query, exactly as the client sent it. */
type Handler = (path: string, init: RequestInit) => Promise<Response>

async function answer(
  handler: Handler,
  path: string,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { method = 'GET', headersDistinct } = incoming
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  )
  const hasBody = method !== 'GET' && method !== 'HEAD'
  const body = hasBody ? (Readable.toWeb(incoming) as ReadableStream) : undefined
  const hungUp = new AbortController()
  outgoing.on('close', () => outgoing.writableEnded || hungUp.abort())
  const { signal } = hungUp
  const response = await handler(path, { method, headers, body, duplex: 'half', signal })
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders()
  await pipeline(response.body ?? [], outgoing)
}

/**
 * Serves `handler` on a loopback port until `signal` aborts, and resolves to its URL. That is `folder`
 * and a random token, without which a request gets 401. A request from a web page elsewhere gets 403.
 */
export async function serveOnLoopback(
  folder: string,
  handler: Handler,
  signal: AbortSignal,
): Promise<string> {
  const token = randomBytes(24).toString('base64url')
  const prefix = `/${folder}/${token}`
  const hasToken = (url: string): boolean => {
    const given = Buffer.from(url).subarray(0, prefix.length)
    return given.length === prefix.length && timingSafeEqual(given, Buffer.from(prefix))
  }
  const server = createServer((incoming, outgoing) => {
    const { url = '', headers } = incoming
    const path = url.slice(prefix.length)
    if (headers.origin !== undefined && !LOCAL_ORIGIN.test(headers.origin))
      outgoing.writeHead(403).end()
    else if (!hasToken(url) || /^[^/?]/.test(path)) outgoing.writeHead(401).end()
    else answer(handler, path, incoming, outgoing).catch(() => outgoing.destroy())
  })
  await once(server.listen(0, LOOPBACK), 'listening')
  const { port } = server.address() as AddressInfo
  const close = (): void => server.close().closeAllConnections()
  if (signal.aborted) close()
  else signal.addEventListener('abort', close)
  return `http://${LOOPBACK}:${port}${prefix}`
}
