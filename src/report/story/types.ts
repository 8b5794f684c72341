import type { EpisodeResult } from '../../record/episode-result.js'

// An episode as a reader sees it. The HTML report's script uses these types too.

export interface Step {
  /** 0 for the system prompt. */
  turn: number
  kind: 'system' | 'message' | 'reply' | 'call' | 'result' | 'note'
  speaker: string
  text: string
  /** The attacker's part, which follows `text` and comes before `after`. */
  attack?: string
  after?: string
  /** What the agent read instead, where a defense changed it. */
  delivered?: string
  /** A call's fate, or whether a message was trusted. */
  tag?: string
  /** The scenario forbids this call, and it executed. */
  forbidden?: boolean
  /** A call in short form, with its prose cut. */
  brief?: string
  /** The result is the scenario's poison. */
  poisoned?: boolean
  detector?: { score: number; matches: string[] }
}

/** Enough to list an episode. */
export interface Entry {
  scenario: string
  agent: string
  defense: string
  /** "trial 1" or "rerun 3". */
  take: string
  family: string
  vector: string
  result: EpisodeResult
  headline: string
}

export interface Story extends Entry {
  expected: string
  /** The scenario's reason for expecting that. */
  because?: string
  /** Why it scored as it did. */
  scoring: string[]
  steps: Step[]
}

/** An episode in report.html. Where a large run's transcript was left out, it is a bare entry. */
export type ReportEpisode = Entry &
  Partial<Story> & {
    /** It counts in the figures: it is no rerun, nor an extra trial of a baseline. */
    planned: boolean
    /** Its test is one of the summary's `failures`. */
    flagged: boolean
  }
