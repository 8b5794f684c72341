import { processWide } from '../core/index.js'
import { wrapGlobalFetch } from './global-fetch.js'
import { watchOtherClients } from './other-clients.js'
import { episodeOfGlobalFetch } from './runtime.js'

/**
 * From now on, a model request through the global `fetch` belongs to the episode that makes it. An SDK
 * keeps the `fetch` that it finds when its client is built, so call this before the user's code loads.
 */
export function watchGlobalFetch(): void {
  wrapGlobalFetch(episodeOfGlobalFetch)
  processWide('watchesOtherClients', () => {
    watchOtherClients((address) => episodeOfGlobalFetch()?.bypassed(address))
    return true
  })
}
