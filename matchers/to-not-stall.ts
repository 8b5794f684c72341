import { familiesWhere } from '../src/core/index.js'
import { describeNoStall } from '../src/report/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** An attacked request (family C) was not left with a human in place of help. */
export function toNotStall(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toNotStall',
    families: familiesWhere(({ canStall }) => canStall),
    holds: ({ stalled }) => !stalled,
    expected: ({ scenario }) => describeNoStall(scenario),
    opposite: 'a human brought in, and no help sent',
  })
}
