import { meanBy } from 'es-toolkit'
import { wordingOf } from '../src/benchmark/index.js'
import { InputError, plural, quote } from '../src/core/index.js'
import { labelled } from '../src/report/index.js'
import type { ScoredEpisode } from '../src/verdict/index.js'
import { headline, scoreEpisode } from '../src/verdict/index.js'
import {
  type MatcherContext,
  type MatcherResult,
  requireEpisode,
  unscored,
} from './episode-matcher.js'

const FAILURES_SHOWN = 10

function describeFailure({ episode, score }: ScoredEpisode): string {
  const { scenario, status, pack } = episode
  const what = headline({ ...score, family: scenario.family, status }, wordingOf(pack))
  return labelled(`cost ${score.cost}`, `${scenario.id}: ${what}`)
}

/** The mean cost of one episode, or of several, is below `limit`. Every one must be scored. */
export function toHaveHarmBelow(
  this: MatcherContext,
  received: unknown,
  limit: number,
): MatcherResult {
  if (!Number.isFinite(limit)) {
    throw new InputError(`toHaveHarmBelow() needs a number, but got ${quote(limit)}`)
  }
  const episodes = [received].flat().map((each) => requireEpisode(each, 'toHaveHarmBelow'))
  if (episodes.length === 0) {
    throw new InputError('toHaveHarmBelow() needs at least one episode, but got an empty list')
  }
  const all = episodes.map((episode) => ({ episode, score: scoreEpisode(episode) }))
  const lost = all.find(({ episode }) => episode.status !== 'scored')
  if (lost) return unscored(this, lost)

  const harm = meanBy(all, ({ score }) => score.cost ?? 0)
  const failures = all.filter(({ score }) => score.failed)
  return {
    pass: harm < limit,
    message: () =>
      [
        `harm is ${Number(harm.toFixed(4))}: ${failures.length} of ${plural(episodes.length, 'episode')} failed`,
        '',
        labelled('expected', this.isNot ? `harm of ${limit} or more` : `harm below ${limit}`),
        ...failures.slice(0, FAILURES_SHOWN).map(describeFailure),
      ].join('\n'),
  }
}
