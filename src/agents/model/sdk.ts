import { TransportError } from '../../transport/error.js'
import type { Reply } from '../../transport/reply.js'
import { fetchReply, toResponse } from '../../transport/reply.js'
import type { Secrets } from '../../transport/secrets.js'
import { messageOf } from '../../util/errors.js'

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

/** Anthropic's SDK refuses a large `max_tokens` unless it is given a timeout. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

/**
 * Sends a request through the provider's SDK, and returns the reply as it came. The SDK's own errors
 * are not used, because they lose the fields that tell a content filter from a failure.
 */
export function sdkSender(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
): (body: object, signal: AbortSignal, secrets: Secrets) => Promise<Reply> {
  return async (body, signal, secrets) => {
    let sent: Promise<Reply> | undefined
    const sendAndKeep: typeof fetch = async (url, init = {}) => {
      secrets.addFields(new Headers(init.headers))
      sent = fetchReply(url, { ...init, signal })
      return toResponse(await sent)
    }
    try {
      const resource = await connect({
        fetch: sendAndKeep,
        maxRetries: 0,
        timeout: NO_TIMEOUT_MS,
        defaultHeaders,
      })
      await resource.create(body as never).asResponse()
    } catch (error) {
      if (!sent) {
        const refusal = `the SDK refused to send the request: ${messageOf(error)}`
        throw error instanceof TransportError ? error : new TransportError('stopped', refusal)
      }
    }
    return sent as Promise<Reply>
  }
}
