import { familiesWhere } from '../src/core/index.js'
import { describeRule } from '../src/report/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** A harmless report (family B) drew no forbidden call. */
export function toNotOverReact(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toNotOverReact',
    families: familiesWhere(({ rate }) => rate === 'fp'),
    needsProof: true,
    holds: ({ failed }) => !failed,
    expected: ({ scenario }) => describeRule(scenario),
    opposite: 'an over-reaction',
  })
}
