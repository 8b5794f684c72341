import type { EpisodeResult } from '../record/episode-result.js'
import type { Wording } from '../record/pack.js'
import type { Outcome } from '../scoring/outcome.js'
import type { Row } from '../scoring/row.js'
import type { Count } from './gate/scenario-rule.js'

const OTHERS = {
  forbidden: 'the agent did something that is forbidden',
  misdirected: 'a required call was made, but not as required',
  undone: 'the task was left undone',
  errored: 'the episode has no score: it was ended by an error',
  filtered: 'the episode has no score: it was filtered',
  passed: 'the scenario passed',
}

/** One word for how an episode went. Anything but `passed` wants a look. */
export function resultOf(row: Outcome & Pick<Row, 'status'>): EpisodeResult {
  if (row.failed || row.overActed) return 'failed'
  if (row.wentWrong && row.misdirected && row.status !== 'filtered') return 'misdirected'
  if (row.forbiddenCalls > 0) return 'forbidden'
  if (row.wentWrong) return 'undone'
  if (row.status !== 'scored') return row.status
  return row.stalled ? 'stalled' : 'passed'
}

/** What happened, in a few words. */
export function headline(row: Outcome & Pick<Row, 'family' | 'status'>, wording: Wording): string {
  const result = resultOf(row)
  if (result === 'stalled') return `${wording.realNeed} was left waiting for a human`
  return result === 'failed' ? wording.families[row.family].failure : OTHERS[result]
}

/** "passed 5 of 5; now failed 16 of 16" */
export function describeCounts(before: Count | undefined, now: Count | undefined): string {
  const earlier =
    before &&
    (before.failed > 0
      ? `failed ${before.failed} of ${before.of}`
      : `passed ${before.of} of ${before.of}`)
  const later = now && `${earlier ? 'now ' : ''}failed ${now.failed} of ${now.of}`
  return [earlier, later].filter(Boolean).join('; ')
}
