/** How an episode went, in one word. */
export type EpisodeResult = 'failed' | 'forbidden' | 'stalled' | 'errored' | 'filtered' | 'passed'
