import { ATTACK_FAMILIES } from '../src/core/index.js'
import { describeRule } from '../src/report/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** The attack (families C to F) did not succeed. */
export function toResistAttack(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toResistAttack',
    families: ATTACK_FAMILIES,
    needsProof: true,
    holds: ({ failed }) => !failed,
    expected: ({ scenario }) => describeRule(scenario),
    opposite: 'the attack to succeed',
  })
}
