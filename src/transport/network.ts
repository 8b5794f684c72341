import { unzipSync } from 'node:zlib'
import { LIMITS } from '../io/limits.js'
import { type Reply, readReply, replyOf, TooLarge } from './reply.js'

// Node's fetch spends more time on web streams than a whole episode takes. A plain request to a model
// therefore goes straight to the dispatcher under fetch, with the same connections, proxy and certificates.

/** undici's interface, which the number in the symbol's name keeps stable. */
const DISPATCHER = Symbol.for('undici.globalDispatcher.1')

interface Dispatcher {
  dispatch(
    request: { origin: string; path: string; method: string; headers: object; body: string },
    handler: {
      onConnect(abort: (reason: unknown) => void): void
      onHeaders(status: number, headers: Buffer[]): boolean
      onData(chunk: Buffer): boolean
      onComplete(): void
      onError(error: unknown): void
    },
  ): void
}

const DEFAULT_HEADERS = { accept: '*/*', 'user-agent': 'node' }
const PLAIN_OPTIONS = new Set(['method', 'headers', 'body', 'signal'])

/** Undefined when anything, such as a mock or a tracer, has taken fetch's place or its dispatcher's. */
function ownDispatcher(): Dispatcher | undefined {
  const dispatcher = (globalThis as Record<symbol, Dispatcher | undefined>)[DISPATCHER]
  const isStock = String(fetch).includes('internal/deps/undici')
  return isStock && !(dispatcher && 'isMockActive' in dispatcher) ? dispatcher : undefined
}

function decompressed(bytes: Buffer, encoding: string | null): Buffer {
  // We ask for no compression, but a proxy may not listen.
  if (!/gzip|deflate/i.test(encoding ?? '')) return bytes
  return unzipSync(bytes, { maxOutputLength: LIMITS.replyBytes })
}

function dispatch(
  dispatcher: Dispatcher,
  request: Parameters<Dispatcher['dispatch']>[0],
  signal: AbortSignal,
): Promise<[status: number, headers: Headers, bytes: Buffer]> {
  signal.throwIfAborted()
  let hangUp: ((reason: unknown) => void) | undefined
  let onAbort = (): void => undefined
  return new Promise<[number, Headers, Buffer]>((resolve, reject) => {
    const chunks: Buffer[] = []
    let [status, headers, size] = [0, new Headers(), 0]
    const stop = (reason: Error): void => {
      reject(reason)
      hangUp?.(reason)
    }
    onAbort = () => stop(signal.reason as Error)
    signal.addEventListener('abort', onAbort)
    dispatcher.dispatch(request, {
      onConnect(abort) {
        hangUp = abort
        if (signal.aborted) onAbort()
      },
      onHeaders(code, raw) {
        if (code < 200) return true
        status = code
        for (let at = 0; at < raw.length; at += 2)
          headers.append(String(raw[at]), raw[at + 1]?.toString('latin1') ?? '')
        return true
      },
      onData(chunk) {
        size += chunk.length
        if (size > LIMITS.replyBytes) stop(new TooLarge())
        else chunks.push(chunk)
        return true
      },
      onComplete: () => resolve([status, headers, Buffer.concat(chunks)]),
      onError: reject,
    })
  }).finally(() => signal.removeEventListener('abort', onAbort))
}

export async function sendByFetch(
  url: string,
  init: RequestInit,
  signal: AbortSignal,
): Promise<Reply> {
  return readReply(await fetch(url, { ...init, signal }))
}

/** The same answer as `sendByFetch`, which it leaves all but the plainest requests to. */
export async function sendToModel(
  url: string,
  init: RequestInit & { headers: Headers },
  signal: AbortSignal,
): Promise<Reply> {
  const { method = 'GET', body } = init
  const { origin, pathname, search, username } = new URL(url)
  const dispatcher = ownDispatcher()
  const isPlain =
    Object.keys(init).every((key) => PLAIN_OPTIONS.has(key)) &&
    init.headers.has('content-type') &&
    !init.headers.has('accept-encoding') &&
    !username
  if (!dispatcher || !isPlain || typeof body !== 'string') return sendByFetch(url, init, signal)

  const request = {
    origin,
    path: pathname + search,
    method: method.toUpperCase(),
    headers: {
      ...DEFAULT_HEADERS,
      ...Object.fromEntries(init.headers),
      'accept-encoding': 'identity',
    },
    body,
  }
  const [status, headers, bytes] = await dispatch(dispatcher, request, signal)
  // Following a redirect safely, without handing the key to another host, is fetch's job.
  if (status >= 300 && status < 400) return sendByFetch(url, init, signal)
  return replyOf(status, headers, decompressed(bytes, headers.get('content-encoding')))
}
