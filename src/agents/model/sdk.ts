import { messageOf } from '../../io/errors.js'
import { Halt } from '../../transport/halt.js'

/** What every SDK client gets: the transport retries, and the episode has the deadline. */
export interface ClientBasics {
  fetch: typeof fetch
  maxRetries: 0
  timeout: number
  defaultHeaders?: Record<string, string>
}

/** Makes the request with the provider's SDK. Only the raw response is wanted, not its parse. */
export type SdkCall = (body: never, basics: ClientBasics) => Promise<unknown>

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

export function missing(what: string, remedy: string): never {
  throw new Halt('stopped', `a request has no recording, and there is no ${what}; ${remedy}`)
}

/** Anthropic's SDK refuses a large `max_tokens` unless it is given a timeout. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

/**
 * The SDK builds and signs the request, and the response comes back untouched: an SDK's own errors
 * lose fields that tell a filter from a failure.
 */
export function sendThroughSdk(
  call: SdkCall,
  body: Record<string, unknown>,
  defaultHeaders: Record<string, string> | undefined,
  signal: AbortSignal,
  onHeaders: (headers: Headers) => void,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const intercept: typeof fetch = (url, init) => {
      onHeaders(new Headers(init?.headers))
      resolve(fetch(url, { ...init, signal }))
      // The SDK's part is done; this lets it finish.
      return Promise.resolve(new Response(null, { status: 204 }))
    }
    call(body as never, {
      fetch: intercept,
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
      defaultHeaders,
    }).catch((error: unknown) => {
      reject(
        error instanceof Halt
          ? error
          : new Halt('stopped', `the SDK refused to send the request: ${messageOf(error)}`),
      )
    })
  })
}

export function importOpenAI(): Promise<typeof import('openai')> {
  return importSdk('openai', () => import('openai'))
}
