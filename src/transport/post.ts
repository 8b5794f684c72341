import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { omit, once } from 'es-toolkit'
import { requireDist } from '../util/dist-file.js'
import { LIMITS } from '../util/limits.js'
import { fetchReply, type Reply, readBytes, replyTooLarge, toReply } from './reply.js'

interface Post {
  /** With names in lower case. */
  headers: Record<string, string>
  body: string
  signal: AbortSignal
}

interface Received {
  status: number
  headers: Headers
  bytes: Buffer
}

const loadUndici = once(() => requireDist('undici.cjs') as typeof import('./undici.js'))

function send(url: URL, { headers, body, signal }: Post): Promise<Received> {
  const { getGlobalDispatcher, util } = loadUndici()
  const chunks: Buffer[] = []
  let size = 0
  let head: Omit<Received, 'bytes'>
  let hangUp: ((reason: Error) => void) | undefined

  return new Promise((resolve, reject) => {
    const onAbort = (): void => stop(signal.reason as Error)
    function onError(error: Error): void {
      signal.removeEventListener('abort', onAbort)
      reject(error)
    }
    function stop(reason: Error): void {
      onError(reason)
      hangUp?.(reason)
    }
    signal.throwIfAborted()
    signal.addEventListener('abort', onAbort)
    getGlobalDispatcher().dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: 'POST', headers, body },
      {
        onConnect(abort) {
          hangUp = abort
          if (signal.aborted) onAbort()
        },
        onHeaders(status, raw) {
          head = { status, headers: new Headers(util.parseHeaders(raw) as Record<string, string>) }
          return true
        },
        onData(chunk) {
          chunks.push(chunk)
          size += chunk.length
          if (size > LIMITS.replyBytes) stop(replyTooLarge())
          return true
        },
        onComplete() {
          signal.removeEventListener('abort', onAbort)
          resolve({ ...head, bytes: Buffer.concat(chunks) })
        },
        onError,
      },
    )
  })
}

const REDIRECTS = [301, 302, 303, 307, 308]

/** Goes on as `fetch` would: only 307 and 308 repeat the POST, and credentials stay with their origin. */
function follow(
  from: URL,
  to: URL,
  status: number,
  { body, signal, ...post }: Post,
): Promise<Reply> {
  const headers =
    to.origin === from.origin
      ? post.headers
      : omit(post.headers, ['authorization', 'proxy-authorization', 'cookie', 'host'])
  return status >= 307
    ? fetchReply(to, { method: 'POST', headers, body, signal })
    : fetchReply(to, { headers: omit(headers, ['content-type']), signal })
}

const DECOMPRESSORS = new Map([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
])

/**
 * Sends a POST straight to undici's global `Dispatcher`, which takes far less time and memory than `fetch`.
 * `fetch` uses it too, so a proxy or a `MockAgent` applies to both.
 */
export async function postReply(url: URL, post: Post): Promise<Reply> {
  const { status, headers, bytes } = await send(url, post)
  const location = REDIRECTS.includes(status) && headers.get('location')
  if (location) return follow(url, new URL(location, url), status, post)
  const decompressor = DECOMPRESSORS.get(headers.get('content-encoding')?.toLowerCase() ?? '')
  return toReply(status, headers, decompressor ? await readBytes(decompressor().end(bytes)) : bytes)
}
