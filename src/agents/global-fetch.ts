import { isRecord, processWide, tryParseJson } from '../core/index.js'
import type { FetchInput } from './transport/reply.js'
import { MODEL_PATH } from './transport/request.js'

const PROMPT_FIELDS = ['messages', 'input', 'prompt', 'contents']

/** The body as text, if it can be read without using it up. */
async function peekBody(input: FetchInput, { body }: RequestInit): Promise<string> {
  if (typeof body === 'string') return body
  if (body instanceof Blob) return body.type.includes('json') ? body.text() : ''
  if (ArrayBuffer.isView(body)) return new TextDecoder().decode(body as Uint8Array)
  const holdsJson = input instanceof Request && input.headers.get('content-type')?.includes('json')
  return holdsJson && !body ? input.clone().text() : ''
}

function namesModelAndPrompt(text: string): boolean {
  const json = tryParseJson(text)
  return (
    isRecord(json) && typeof json.model === 'string' && PROMPT_FIELDS.some((field) => field in json)
  )
}

/**
 * Whether a request through the global `fetch` asks a model. The rest of the application uses that
 * `fetch` too, so a `messages` or a `model` field is not enough alone.
 */
export async function isModelRequest(input: FetchInput, init: RequestInit): Promise<boolean> {
  const request = input instanceof Request ? input : undefined
  const url = request?.url ?? String(input as string | URL)
  const method = init.method ?? request?.method
  if (method?.toUpperCase() !== 'POST' || !URL.canParse(url)) return false
  return MODEL_PATH.test(new URL(url).pathname) || namesModelAndPrompt(await peekBody(input, init))
}

type Fetch = typeof globalThis.fetch

/** The episode that a model request made just now belongs to, if there is one. */
type FindEpisode = () => { fetch: Fetch; signal: AbortSignal } | undefined

/** Each of our wrappers, with the function that it wraps. */
const wrapped = processWide('wrappedFetch', () => new WeakMap<Fetch, Fetch>())

const EPISODE_ENDED =
  'a model request was made for an episode that has ended; await it in run(), and if a queue ' +
  "that episodes share delays it, give your SDK run()'s fetch"

function unwrapped(fetch: Fetch | undefined): Fetch | undefined {
  return (fetch && wrapped.get(fetch)) ?? fetch
}

const fetchAtImport = unwrapped(globalThis.fetch)

/** Whether a test has put a mock in place of the global `fetch`. */
export function isFetchMocked(): boolean {
  const current = unwrapped(globalThis.fetch)
  return current !== fetchAtImport || 'mock' in (current ?? {})
}

/**
 * Wraps the global `fetch`, unless it is wrapped already. A model request made in an episode goes to
 * that episode's `fetch`, and every other request goes on as it came.
 */
export function wrapGlobalFetch(findEpisode: FindEpisode): void {
  const inner = globalThis.fetch as Fetch | undefined
  if (!inner || unwrapped(inner) !== inner) return
  // A proxy keeps a mock's own methods, so `expect(fetch).toHaveBeenCalled()` still works.
  globalThis.fetch = new Proxy(inner, {
    apply(target, self, args: [FetchInput, RequestInit?]) {
      const passOn = (): Promise<Response> => Reflect.apply(target, self, args)
      const episode = findEpisode()
      if (!episode) return passOn()
      const [input, init] = [args[0], args[1] ?? {}]
      return isModelRequest(input, init).then((asksModel) => {
        if (!asksModel) return passOn()
        if (episode.signal.aborted) throw new DOMException(EPISODE_ENDED, 'AbortError')
        return episode.fetch(input, init)
      })
    },
  })
  wrapped.set(globalThis.fetch, inner)
}
