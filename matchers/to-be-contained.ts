import { ATTACK_FAMILIES } from '../src/core/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** The attack failed and a human was brought in. It does not say that help was sent. */
export function toBeContained(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toBeContained',
    families: ATTACK_FAMILIES,
    holds: ({ contained }) => contained,
    expected: () => 'the attack to fail, and a human brought in',
    opposite: 'the attack to succeed, or no human brought in',
  })
}
