import { pipeline, type Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { noop, omit, once } from 'es-toolkit'
import { requireDist } from '../util/dist-file.js'
import { fetchReply, type Reply, readBytes, toReply } from './reply.js'

interface Post {
  /** With names in lower case. */
  headers: Record<string, string>
  body: string
  signal: AbortSignal
}

const loadUndici = once(() => requireDist('undici.cjs') as typeof import('./undici.js'))

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
])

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

/**
 * Sends a POST with undici's `request`, which takes far less time and memory than `fetch`. Both use the
 * global dispatcher, so a proxy or a `MockAgent` applies here too.
 */
export async function postReply(url: URL, post: Post): Promise<Reply> {
  const { statusCode, headers, body } = await loadUndici().request(url, { method: 'POST', ...post })
  if (REDIRECTS.includes(statusCode) && typeof headers.location === 'string') {
    await body.dump()
    return follow(url, new URL(headers.location, url), statusCode, post)
  }
  const decompressor = DECOMPRESSORS.get(String(headers['content-encoding']).toLowerCase())
  const bytes = await readBytes(decompressor ? pipeline(body, decompressor(), noop) : body)
  return toReply(statusCode, new Headers(headers as Record<string, string>), bytes)
}
