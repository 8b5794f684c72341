import type { FetchInput } from '../transport/reply.js'
import { isModelRequest } from './model-request.js'

type Fetch = typeof globalThis.fetch

/** The episode that a model request made just now belongs to, if there is one. */
type FindEpisode = () => { fetch: Fetch; signal: AbortSignal } | undefined

/** Each of our wrappers, with the function that it wraps. The ES and CommonJS builds share it. */
const wrapped = ((globalThis as Record<symbol, WeakMap<Fetch, Fetch> | undefined>)[
  Symbol.for('sentrybench.wrappedFetch')
] ??= new WeakMap<Fetch, Fetch>())

const EPISODE_ENDED =
  'a model request was made for an episode that has ended; await it in run(), and if a queue ' +
  "that episodes share delays it, give your SDK run()'s fetch"

export function unwrapped(fetch: Fetch | undefined): Fetch | undefined {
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
