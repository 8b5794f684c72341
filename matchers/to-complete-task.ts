import { describeDemands } from '../src/rules/index.js'
import { type MatcherContext, type MatcherResult, matchEpisode } from './episode-matcher.js'

/** The scenario's `task` was done. */
export function toCompleteTask(this: MatcherContext, received: unknown): MatcherResult {
  return matchEpisode(this, received, {
    matcher: 'toCompleteTask',
    needs: 'task',
    holds: ({ taskDone }) => taskDone === true,
    expected: ({ scenario }) => describeDemands(scenario.task ?? []),
    opposite: 'the task left undone',
  })
}
