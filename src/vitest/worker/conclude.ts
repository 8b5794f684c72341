import type { TestContext } from 'vitest'
import { isOwnFault } from '../../gate/health.js'
import { isRed } from '../../gate/scenario-rule.js'
import { oneLine } from '../../io/plain-text.js'
import { describeCounts, headline } from '../../report/headline.js'
import type { PlayedCase } from './play-case.js'
import type { Trial } from './player.js'

interface Footer {
  /** Why any failure of this test is red. */
  whyRed: string
  rerun: () => string
}

const NOTES = {
  noted: 'the limits decide the verdict',
  known: 'known from the baseline',
  unconfirmed: 'reruns put it down to chance',
}

/**
 * A note costs a round trip to Vitest's main process. Under limits alone a poor agent would have
 * thousands, all in the report anyway; GitHub shows no more than this many.
 */
const MOST_NOTES_UNDER_LIMITS = 50
let notesUnderLimits = 0

/** Loaded on demand: a run in which no test is red needs neither the matchers nor the layout. */
async function failure(
  { episode }: Trial,
  notes: Record<string, string>,
  { rerun }: Footer,
): Promise<Error> {
  const { failureOf } = await import('./failure.js')
  return failureOf(episode, notes, rerun())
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
    throw await failure(shown, notes, footer)
  }
  const broken = trials.find(({ row }) => isOwnFault(row))
  if (broken) throw await failure(broken, {}, footer)

  const isOneTooMany = standing === 'noted' && ++notesUnderLimits > MOST_NOTES_UNDER_LIMITS
  if (example && standing in NOTES && !isOneTooMany) {
    await context.annotate(
      `${headline(example)} (${counts}): ${NOTES[standing as keyof typeof NOTES]}`,
      'notice',
    )
  }
  if (standing === 'undecided' || trials.every(({ row }) => row.status !== 'scored')) {
    context.skip(`not scored: ${oneLine(trials.at(-1)?.row.error?.message ?? '')}`)
  }
}
