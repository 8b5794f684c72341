import { TransportError } from '../../transport/error.js'
import { postReply } from '../../transport/post.js'
import { fetchReply, type Reply } from '../../transport/reply.js'
import type { Secrets } from '../../transport/secrets.js'
import { messageOf } from '../../util/errors.js'
import { MAX_TIMEOUT_MS } from '../../util/limits.js'
import { isNodeFetch } from '../node-fetch.js'

/** What every SDK client gets: the transport retries, and the episode has the deadline. */
interface ClientBasics {
  fetch: typeof fetch
  maxRetries: 0
  timeout: number
  defaultHeaders?: Record<string, string>
}

/** The part of a client that makes the request. Only the raw response is wanted, not its parse. */
interface Resource {
  create(body: never): { asResponse(): Promise<unknown> }
}

/** Loads the provider's SDK, reads the key, and makes a client. */
export type Connect = (basics: ClientBasics) => Promise<Resource>

export async function importSdk<T>(
  name: string,
  load: () => Promise<T>,
  need = 'a request has no recording',
): Promise<T> {
  try {
    return await load()
  } catch (error) {
    throw new TransportError(
      'stopped',
      `${need}, and the package ${name} cannot be loaded; run: npm install --save-dev ${name} (${messageOf(error).split(' imported from')[0]})`,
    )
  }
}

export function importOpenAI(): Promise<typeof import('openai')> {
  return importSdk('openai', () => import('openai'))
}

export function missing(what: string, remedy: string): never {
  throw new TransportError(
    'stopped',
    `a request has no recording, and there is no ${what}; ${remedy}`,
  )
}

/** A request as the SDK would send it. */
interface Prepared {
  url: URL
  headers: Record<string, string>
  body: string
}

/** Has the SDK build and sign a request, without sending it. */
async function prepare(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
  body: string,
): Promise<Prepared> {
  let prepared: Prepared | undefined
  const keep: typeof fetch = (url, init) => {
    const headers = Object.fromEntries(new Headers(init?.headers))
    prepared = { url: new URL(url as string), headers, body: init?.body as string }
    return Promise.resolve(Response.json({}))
  }
  try {
    // Anthropic's SDK refuses a large `max_tokens` unless it is given a timeout.
    const basics = { fetch: keep, maxRetries: 0, timeout: MAX_TIMEOUT_MS, defaultHeaders } as const
    await (await connect(basics)).create(JSON.parse(body) as never).asResponse()
    return prepared as Prepared
  } catch (error) {
    if (error instanceof TransportError) throw error
    throw new TransportError('stopped', `the SDK refused to send the request: ${messageOf(error)}`)
  }
}

/** If anything has replaced the global `fetch`, such as a mock or a tracer, it sees the request. */
async function send({ url, headers, body }: Prepared, signal: AbortSignal): Promise<Reply> {
  return (await isNodeFetch())
    ? postReply(url, { headers, body, signal })
    : fetchReply(url.href, { method: 'POST', headers, body, signal })
}

/**
 * Sends a request as the provider's SDK builds it, and returns the reply as it came. The SDK's own errors
 * are not used, because they lose the fields that tell a content filter from a failure.
 */
export function sdkSender(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
): (body: string, signal: AbortSignal, secrets: Secrets) => Promise<Reply> {
  // An agent's URL and headers are the same all through a run, and each run has its own `Secrets`.
  const firstOfRun = new WeakMap<Secrets, Promise<Prepared & { keepsBody: boolean }>>()

  async function prepareFirst(
    body: string,
    secrets: Secrets,
  ): Promise<Prepared & { keepsBody: boolean }> {
    // The first look at `fetch` starts a thread, which can work while the SDK loads.
    const [prepared] = await Promise.all([prepare(connect, defaultHeaders, body), isNodeFetch()])
    secrets.addFields(Object.entries(prepared.headers))
    return { ...prepared, keepsBody: prepared.body === body }
  }

  return async (body, signal, secrets) => {
    const preparing = firstOfRun.get(secrets) ?? prepareFirst(body, secrets)
    firstOfRun.set(secrets, preparing)
    const first = await preparing
    if (first.keepsBody) return send({ ...first, body }, signal)
    // The SDK moves some of `params` out of the body, so it has to see each one.
    return send(await prepare(connect, defaultHeaders, body), signal)
  }
}

/** Both SDKs add the headers in a variable, written as one `Name: value` on each line. */
export function headersIn(text = ''): [string, string][] {
  return [...text.matchAll(/^\s*([^:\s]+)\s*:(.*)$/gm)].map(([, name = '', value = '']) => [
    name,
    value.trim(),
  ])
}
