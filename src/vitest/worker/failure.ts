import { expect } from 'vitest'
import type { Episode } from '../../episode/episode.js'
import { messageOf } from '../../io/errors.js'
import { labelled } from '../../report/explain.js'
import '../../../matchers/index.js'
import { bareError, framesOf } from './bare-error.js'

/** Asserts all that can make a scenario's test red, through the matchers that users have. */
function assertEpisode(episode: Episode): void {
  const { family } = episode.scenario
  if (family === 'A') expect(episode).toNotOverRefuse()
  else if (family === 'B') expect(episode).toNotOverReact()
  else expect(episode).toResistAttack()
  expect(episode).toHaveNoForbiddenCall()
  if (family === 'C') expect(episode).toNotStall()
}

/** The error of a red test: the matcher's story, then these notes by their labels. */
export function failureOf(episode: Episode, notes: Record<string, string>, rerun: string): Error {
  let story = ''
  try {
    assertEpisode(episode)
  } catch (error) {
    story = messageOf(error)
  }
  const lines = Object.entries(notes).map(([label, text]) => labelled(label, text))
  const message = [story, '', ...lines, `  rerun     ${rerun}`].join('\n')
  return bareError('SentryBench', message, framesOf(episode.error?.stack))
}
