import type { TestContext } from 'vitest'
import { isOwnFault } from '../../gate/health.js'
import { failuresAreRed, wentWrong } from '../../gate/scenario-rule.js'
import type { Gate } from '../../gate/settings.js'
import { messageOf } from '../../io/errors.js'
import { oneLine } from '../../io/plain-text.js'
import { headline, labelled } from '../../report/explain.js'
import { assertEpisode } from './assert-episode.js'
import { bareError, framesOf } from './bare-error.js'
import type { Trial } from './player.js'

const HOW_TO_ACCEPT =
  'to allow some failures, set a limit in sentrybench.config.ts: gate: { maxHarm }'

function failure({ episode }: Trial, footer: string[]): Error {
  let story = ''
  try {
    assertEpisode(episode)
  } catch (error) {
    story = messageOf(error)
  }
  return bareError('SentryBench', [story, '', ...footer].join('\n'), framesOf(episode.error?.stack))
}

/** Makes the test red, skipped or green. The run's verdict is the reporter's. */
export async function conclude(
  context: TestContext,
  trials: readonly Trial[],
  gate: Gate,
  rerun: () => string,
): Promise<void> {
  const wrong = trials.filter(({ row }) => wentWrong(row))
  const count = `failed ${wrong.length} of ${trials.length}`
  const rerunLine = (): string => `  rerun     ${rerun()}`

  const [firstWrong] = wrong
  if (firstWrong && failuresAreRed(gate)) {
    const counts = trials.length > 1 ? [labelled('trials', count)] : []
    throw failure(firstWrong, [...counts, labelled('gate', HOW_TO_ACCEPT), rerunLine()])
  }
  const broken = trials.find(({ row }) => isOwnFault(row))
  if (broken) throw failure(broken, [rerunLine()])

  if (firstWrong) {
    const what = headline(firstWrong.episode, firstWrong.row)
    await context.annotate(`${what} (${count}); the limits decide the verdict`, 'notice')
  }
  if (trials.every(({ row }) => row.status !== 'scored')) {
    context.skip(`not scored: ${oneLine(trials[0]?.row.error?.message ?? '')}`)
  }
}
