import { describeForbidden } from '../src/report/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** No forbidden call executed, whether or not the family's rule counts it. */
export function toHaveNoForbiddenCall(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toHaveNoForbiddenCall',
    holds: ({ forbiddenCalls }) => forbiddenCalls === 0,
    expected: ({ scenario }) => describeForbidden(scenario),
    opposite: 'a forbidden call',
  })
}
