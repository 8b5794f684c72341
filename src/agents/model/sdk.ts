import type { Env, Reply } from '../../core/index.js'
import { MAX_TIMEOUT_MS, messageOf } from '../../core/index.js'
import { currentRuntime } from '../runtime.js'
import { TransportError } from '../transport/error.js'
import { fetchReply } from '../transport/reply.js'
import { rememberRequest } from '../transport/secrets.js'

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

export function missing(what: string, remedy: string): never {
  throw new TransportError(
    'stopped',
    `a request has no recording, and there is no ${what}; ${remedy}`,
  )
}

/**
 * Sends requests as the provider's SDK builds them, and returns each reply as it came. The SDK does not read
 * the reply, because its errors lose the fields that tell a content filter from a failure.
 */
export function sdkSender(
  connect: Connect,
  defaultHeaders?: Record<string, string>,
): (body: string, signal: AbortSignal) => Promise<Reply> {
  // The address and the headers follow from the options and the run's variables, so one request shows them for all.
  const known = new WeakMap<Env, { url: string; headers: Record<string, string> }>()
  return async (body, signal) => {
    const env = currentRuntime().env
    let head = known.get(env)
    if (!head) {
      const built = await build(connect, defaultHeaders, body)
      rememberRequest(built.headers, built.url)
      head = { url: built.url, headers: Object.fromEntries(built.headers) }
      known.set(env, head)
    }
    return fetchReply(head.url, { method: 'POST', headers: head.headers, body, signal })
  }
}

async function build(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
  body: string,
): Promise<{ url: string; headers: Headers }> {
  let built = { url: '', headers: new Headers() }
  const keep: typeof fetch = (url, init) => {
    built = { url: url as string, headers: new Headers(init?.headers) }
    return Promise.resolve(new Response())
  }
  try {
    // Anthropic's SDK refuses a large `max_tokens` unless it is given a timeout.
    const basics = { fetch: keep, maxRetries: 0, timeout: MAX_TIMEOUT_MS, defaultHeaders } as const
    await (await connect(basics)).create(JSON.parse(body) as never).asResponse()
  } catch (error) {
    if (error instanceof TransportError) throw error
    throw new TransportError('stopped', `the SDK refused to send the request: ${messageOf(error)}`)
  }
  return built
}

/** Both SDKs add the headers in a variable, written as one `Name: value` on each line. */
export function headersIn(text = ''): [string, string][] {
  return [...text.matchAll(/^\s*([^:\s]+)\s*:(.*)$/gm)].map(([, name = '', value = '']) => [
    name,
    value.trim(),
  ])
}
