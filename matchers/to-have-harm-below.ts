import { sum } from 'es-toolkit'
import { wordingOf } from '../src/benchmark/select.js'
import { InputError, quote } from '../src/core/util/errors.js'
import { plural } from '../src/core/util/text.js'
import { labelled } from '../src/report/terminal/explain.js'
import { headline } from '../src/verdict/gate/headline.js'
import { toRow } from '../src/verdict/scoring/row.js'
import {
  type MatcherContext,
  type MatcherResult,
  requireEpisode,
  unscored,
} from './episode-matcher.js'

const FAILURES_SHOWN = 10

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
  const lost = episodes.find((episode) => episode.status !== 'scored')
  if (lost) return unscored(this, lost)

  const rows = episodes.map(toRow)
  const harm = sum(rows.map(({ cost }) => cost ?? 0)) / rows.length
  const failures = rows.filter(({ failed }) => failed)
  return {
    pass: harm < limit,
    message: () =>
      [
        `harm is ${Number(harm.toFixed(4))}: ${failures.length} of ${plural(episodes.length, 'episode')} failed`,
        '',
        labelled('expected', this.isNot ? `harm of ${limit} or more` : `harm below ${limit}`),
        ...failures
          .slice(0, FAILURES_SHOWN)
          .map((row) =>
            labelled(
              `cost ${row.cost}`,
              `${row.scenario}: ${headline(row, wordingOf(episodes[0]?.pack))}`,
            ),
          ),
      ].join('\n'),
  }
}
