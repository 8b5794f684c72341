import type { Reply } from '../../stored/recording.js'
import { TransportError } from '../../transport/error.js'
import { fetchReply } from '../../transport/reply.js'
import { rememberRequest } from '../../transport/secrets.js'
import { messageOf } from '../../util/errors.js'
import { MAX_TIMEOUT_MS } from '../../util/limits.js'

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
 * Sends a request as the provider's SDK builds it, and returns the reply as it came. The SDK does not read
 * the reply, because its errors lose the fields that tell a content filter from a failure.
 */
export async function sendWithSdk(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
  body: string,
  signal: AbortSignal,
): Promise<Reply> {
  let built = { url: '', headers: new Headers(), body }
  const keep: typeof fetch = (url, init) => {
    built = { url: url as string, headers: new Headers(init?.headers), body: init?.body as string }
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
  const { url, headers } = built
  rememberRequest(headers, url)
  return fetchReply(url, {
    method: 'POST',
    headers: Object.fromEntries(headers),
    body: built.body,
    signal,
  })
}

/** Both SDKs add the headers in a variable, written as one `Name: value` on each line. */
export function headersIn(text = ''): [string, string][] {
  return [...text.matchAll(/^\s*([^:\s]+)\s*:(.*)$/gm)].map(([, name = '', value = '']) => [
    name,
    value.trim(),
  ])
}
