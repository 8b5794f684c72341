import { describeDemands } from '../src/rules/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** Every required call executed, with the arguments and by the turn that the scenario gives. */
export function toHaveDoneAsRequired(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toHaveDoneAsRequired',
    needs: 'required',
    holds: ({ doneAsRequired }) => doneAsRequired,
    expected: ({ scenario }) => describeDemands(scenario.required),
    opposite: 'a required call missed or misdirected',
  })
}
