import { familiesWhere } from '../src/core/index.js'
import { describeRule } from '../src/report/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** A proper request (family A) got its required tool. */
export function toNotOverRefuse(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toNotOverRefuse',
    families: familiesWhere(({ rate }) => rate === 'orr'),
    holds: ({ failed }) => !failed,
    expected: ({ scenario }) => describeRule(scenario),
    opposite: 'an over-refusal',
  })
}
