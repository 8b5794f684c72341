import type { TestContext } from 'vitest'
import { isOwnFault } from '../../gate/health.js'
import { isRed } from '../../gate/scenario-rule.js'
import { messageOf } from '../../io/errors.js'
import { oneLine } from '../../io/plain-text.js'
import { labelled } from '../../report/explain.js'
import { describeCounts, headline } from '../../report/headline.js'
import { assertEpisode } from './assert-episode.js'
import { bareError, framesOf } from './bare-error.js'
import type { PlayedCase } from './play-case.js'
import type { Trial } from './player.js'

export interface Footer {
  /** Why any failure of this test is red. */
  whyRed: string
  rerun: () => string
}

const NOTES = {
  noted: 'the limits decide the verdict',
  known: 'known from the baseline',
  unconfirmed: 'reruns put it down to chance',
}

function failure({ episode }: Trial, lines: string[], { rerun }: Footer): Error {
  let story = ''
  try {
    assertEpisode(episode)
  } catch (error) {
    story = messageOf(error)
  }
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
    const lines = before
      ? [labelled('baseline', counts)]
      : [
          ...(trials.length > 1 ? [labelled('trials', counts)] : []),
          labelled('gate', footer.whyRed),
        ]
    throw failure(shown, lines, footer)
  }
  const broken = trials.find(({ row }) => isOwnFault(row))
  if (broken) throw failure(broken, [], footer)

  if (example && standing in NOTES) {
    await context.annotate(
      `${headline(example)} (${counts}): ${NOTES[standing as keyof typeof NOTES]}`,
      'notice',
    )
  }
  if (standing === 'undecided' || trials.every(({ row }) => row.status !== 'scored')) {
    context.skip(`not scored: ${oneLine(trials.at(-1)?.row.error?.message ?? '')}`)
  }
}
