import type { PreambleWatch } from './preamble-watch.js'

/** The `fetch` that an agent gets: it stops with the episode, and looks for the preamble. */
export function episodeFetch(ended: AbortSignal, watch: PreambleWatch): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init)
    if (request.body) watch.sawRequest(await request.clone().text())
    return fetch(request, { signal: AbortSignal.any([ended, request.signal]) })
  }
}
