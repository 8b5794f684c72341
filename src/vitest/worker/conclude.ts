import type { TestContext } from 'vitest'
import { describeCounts, headline } from '../../gate/headline.js'
import { isUserFault } from '../../gate/health.js'
import { isRed } from '../../gate/scenario-rule.js'
import type { Wording } from '../../record/pack.js'
import { describeBroken } from '../../report/story/expectations.js'
import { explainEpisode, labelled } from '../../report/terminal/explain.js'
import type { Trial } from '../../run/pool.js'
import type { PlayedCase } from '../../run/rerun-queue.js'
import { oneLine } from '../../util/text.js'
import { bareError, framesOf } from './bare-error.js'

interface Footer {
  /** Why any failure of this test is red. */
  whyRed: string
  /** Why a failure that nothing is compared with is not red. Without it, there is no note. */
  whyNoted?: string
  rerun: () => string
  wording: Wording
}

const NOTES: Record<string, string> = {
  known: 'known from the baseline',
  unconfirmed: 'reruns put it down to chance',
}

/**
 * A note costs a round trip to Vitest's main process. Under limits alone a poor agent would have
 * thousands, all in the report anyway; GitHub shows no more than this many.
 */
const MAX_NOTES_UNDER_LIMITS = 50
let notesUnderLimits = 0

/** The error of a red test: the episode's story, then these notes by their labels. */
function failure(
  { episode }: Trial,
  notes: Record<string, string>,
  { rerun, wording }: Footer,
): Error {
  const story = explainEpisode(episode, describeBroken(episode), wording)
  const lines = Object.entries(notes).map(([label, text]) => labelled(label, text))
  const message = [story, '', ...lines, `  rerun     ${rerun()}`].join('\n')
  return bareError('SentryBench', message, framesOf(episode.error?.stack))
}

/** Makes the test red, skipped or green. The run's verdict is the reporter's. */
export async function conclude(
  context: TestContext,
  { trials, judgement }: PlayedCase,
  footer: Footer,
): Promise<void> {
  const { standing, example, before, now } = judgement
  const counts = describeCounts(before, now)
  const shown = trials.find(({ row }) => row === example)
  if (shown && isRed(judgement)) {
    const notes: Record<string, string> = before
      ? { baseline: counts }
      : { ...(trials.length > 1 && { trials: counts }), gate: footer.whyRed }
    throw failure(shown, notes, footer)
  }
  const broken = trials.find(({ row }) => isUserFault(row))
  if (broken) throw failure(broken, {}, footer)

  const isOneTooMany = standing === 'noted' && ++notesUnderLimits > MAX_NOTES_UNDER_LIMITS
  const note = standing === 'noted' ? footer.whyNoted : NOTES[standing]
  const what = example && `${headline(example, footer.wording)} (${counts})`
  if (what && note && !isOneTooMany) await context.annotate(`${what}: ${note}`, 'notice')
  if (standing === 'notRerun')
    context.skip(`${what}: not rerun, because the run had already failed`)
  const unproven = trials.find(({ row }) => row.unproven)
  if (unproven && standing !== 'undecided' && trials.every(({ row }) => row.unproven))
    context.skip(headline(unproven.row, footer.wording))
  if (standing === 'undecided' || trials.every(({ row }) => row.status !== 'scored')) {
    const cause = trials.findLast(({ row }) => row.error)?.row.error?.message
    context.skip(`not scored: ${oneLine(cause ?? '')}`)
  }
}
