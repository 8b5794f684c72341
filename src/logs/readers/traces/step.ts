import type { Call, Entry, Result } from '../entry.js'

// What is kept of a span until its conversation is put together.

export interface Exchange {
  sent: Entry[]
  answer: Entry[]
  /** It is an agent's own account, which may leave out what happened on the way. */
  isSummary: boolean
  /** It was exported without its messages, or without its answer. */
  isEmpty: boolean
}

export interface Run {
  call: Call
  result?: Result
  /** Its span has no mark of a tool, so it counts only as the run of a call that a model asked for. */
  isGuess: boolean
}

export interface Step {
  /** The ids of its span and of that span's parent, each with its trace's. */
  id?: string
  parentId?: string
  name: string
  /** In milliseconds. A span with one time has it as both. */
  start: number
  end: number
  /** Tells apart the instrumentors that may each have written the same call. */
  source: string
  exchange?: Exchange
  run?: Run
  /** Its problems, and the calls that were sighted in what was not read. */
  notes: Entry[]
  /** For a span that holds neither: whether it is known to be no agent's, as an HTTP request's is. */
  isPlumbing?: boolean
}
