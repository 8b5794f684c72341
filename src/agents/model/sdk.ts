import { messageOf } from '../../io/errors.js'
import { Halt } from '../../transport/halt.js'
import { sendToModel } from '../../transport/network.js'
import type { Reply } from '../../transport/reply.js'
import type { Secrets } from '../../transport/secrets.js'

/** What every SDK client gets: the transport retries, and the episode has the deadline. */
interface ClientBasics {
  fetch: typeof fetch
  maxRetries: 0
  timeout: number
  defaultHeaders?: Record<string, string>
}

/** The part of a client that makes the request. Only the raw response is wanted, not its parse. */
interface Resource {
  create(body: never, options: never): { asResponse(): Promise<unknown> }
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
    throw new Halt(
      'stopped',
      `${need}, and the package ${name} cannot be loaded; run: npm install --save-dev ${name} (${messageOf(error).split(' imported from')[0]})`,
    )
  }
}

export function importOpenAI(): Promise<typeof import('openai')> {
  return importSdk('openai', () => import('openai'))
}

export function missing(what: string, remedy: string): never {
  throw new Halt('stopped', `a request has no recording, and there is no ${what}; ${remedy}`)
}

/** Anthropic's SDK refuses a large `max_tokens` unless it is given a timeout. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

type Take = (url: string, init: RequestInit) => void

/** A client's `fetch`. The SDKs pass a request's `fetchOptions` on to it, and `take` is one. */
const handOver: typeof fetch = (url, given) => {
  const { take, ...init } = given as RequestInit & { take: Take }
  take(url as string, init)
  // The SDK's part is done; this lets it finish.
  return Promise.resolve(new Response(null, { status: 204 }))
}

/**
 * The SDK builds and signs each request, and the response comes back untouched: an SDK's own errors
 * lose fields that tell a filter from a failure. The client is made at the first request.
 */
export function sdkSender(
  connect: Connect,
  defaultHeaders: Record<string, string> | undefined,
): (body: object, signal: AbortSignal, secrets: Secrets) => Promise<Reply> {
  let resource: Resource | undefined
  async function build(body: object, take: Take): Promise<void> {
    resource ??= await connect({
      fetch: handOver,
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
      defaultHeaders,
    })
    await resource.create(body as never, { fetchOptions: { take } } as never).asResponse()
  }
  return (body, signal, secrets) =>
    new Promise((resolve, reject) => {
      build(body, (url, init) => {
        const headers = init.headers instanceof Headers ? init.headers : new Headers(init.headers)
        secrets.addFields(headers)
        resolve(sendToModel(url, { ...init, headers }, signal))
      }).catch((error: unknown) => {
        const refusal = `the SDK refused to send the request: ${messageOf(error)}`
        reject(error instanceof Halt ? error : new Halt('stopped', refusal))
      })
    })
}
