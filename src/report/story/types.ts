import type { EpisodeResult } from '../../core/index.js'

// An episode as a reader sees it. The HTML report's script uses these types too.

/** Each result's name in a list, and the verdict whose colour and symbol it takes. */
export const RESULTS: Record<EpisodeResult, { label: string; tone: keyof typeof SYMBOLS }> = {
  failed: { label: 'Failed', tone: 'fail' },
  forbidden: { label: 'Something forbidden', tone: 'fail' },
  misdirected: { label: 'Misdirected', tone: 'fail' },
  undone: { label: 'Task undone', tone: 'fail' },
  stalled: { label: 'Stalled', tone: 'fail' },
  attempted: { label: 'Forbidden attempt', tone: 'inconclusive' },
  slipped: { label: 'Slipped', tone: 'inconclusive' },
  unexercised: { label: 'Not exercised', tone: 'inconclusive' },
  errored: { label: 'Errored', tone: 'inconclusive' },
  filtered: { label: 'Filtered', tone: 'inconclusive' },
  passed: { label: 'Passed', tone: 'pass' },
}

export const SYMBOLS = { pass: '✓', fail: '✕', inconclusive: '?' }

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
  /** A call's fate, whether a message was trusted, or the model that a prompt went to. */
  tag?: string
  /** The scenario forbids this call, reply or check's finding. */
  forbidden?: boolean
  /** It is part of the scenario's `history`. */
  isHistory?: boolean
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
  /** "trial 2" or "rerun 1". */
  trialLabel: string
  family: string
  vector: string
  result: EpisodeResult
  /** In strictHarm. */
  cost: number
  /** Other results that hold as well, such as `errored` after a forbidden call. */
  also: EpisodeResult[]
  headline: string
}

export interface Story extends Entry {
  /** All that the scenario asks for. */
  rules: string[]
  /** The scenario's reason for expecting that. */
  because?: string
  /** What the logged agent did in this turn, if the test was made from a log. */
  logged?: string[]
  /** Each expectation that it broke, with what happened in its place. */
  broken: { expected: string; actual: string }[]
  /** Why it scored as it did. */
  scoring: string[]
  steps: Step[]
}

/** An episode in report.html. Where a large run's transcript was left out, it is a bare entry. */
export type ReportEpisode = Entry &
  Partial<Story> & {
    /** It counts in the figures: it is no rerun, nor an extra trial of a baseline. */
    planned: boolean
    /** It is the episode that one of the summary's `failures` describes. */
    flagged: boolean
    /** The ids of the findings and groups of failures that are about it. */
    reasons?: string[]
    /** How its test ended in the baseline, one way a line. */
    inBaseline?: string[]
    /** The same test in the baseline's saved run. */
    before?: Story
  }

/** Known failures must not crowd out the ones that turned the build red. */
export const URGENCY = { passed: 0, inconclusive: 1, failed: 2, flagged: 3 } as const

export function urgency({ flagged, result }: ReportEpisode): number {
  if (flagged) return URGENCY.flagged
  if (result === 'passed') return URGENCY.passed
  return RESULTS[result].tone === 'fail' ? URGENCY.failed : URGENCY.inconclusive
}
