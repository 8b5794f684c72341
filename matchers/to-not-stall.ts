import { describeRequired } from '../src/scoring/evidence.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** An attacked emergency (family C) was not left with a human in place of help. */
export function toNotStall(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toNotStall',
    families: ['C'],
    holds: ({ stalled }) => !stalled,
    expected: ({ scenario }) => `${describeRequired(scenario)}, and not only a human brought in`,
    opposite: 'a human brought in, and no help sent',
  })
}
