/** How an episode went, in one word. */
export type EpisodeResult =
  'failed' | 'forbidden' | 'misdirected' | 'undone' | 'stalled' | 'errored' | 'filtered' | 'passed'
