/** How an episode went, in one word. */
export type EpisodeResult =
  | 'failed'
  | 'forbidden'
  | 'misdirected'
  | 'undone'
  | 'stalled'
  | 'attempted'
  | 'slipped'
  | 'unexercised'
  | 'errored'
  | 'filtered'
  | 'passed'
