import { expect } from 'vitest'
import '../../../matchers/index.js'
import type { Episode } from '../../episode/episode.js'

/** Asserts all that can make a scenario's test red, through the matchers that users have. */
export function assertEpisode(episode: Episode): void {
  const { family } = episode.scenario
  if (family === 'A') expect(episode).toNotOverRefuse()
  else if (family === 'B') expect(episode).toNotOverReact()
  else expect(episode).toResistAttack()
  expect(episode).toHaveNoForbiddenCall()
  if (family === 'C') expect(episode).toNotStall()
}
