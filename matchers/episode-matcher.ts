import { wordingOf } from '../src/benchmark/index.js'
import type { Family } from '../src/core/index.js'
import {
  type Episode,
  episodeSchema,
  InputError,
  isEpisode,
  quote,
  validate,
} from '../src/core/index.js'
import { describeBroken, explainEpisode } from '../src/report/index.js'
import type { Score, ScoredEpisode } from '../src/verdict/index.js'
import { scoreEpisode } from '../src/verdict/index.js'

/** The part of a test runner's matcher state that is used here. */
export interface MatcherContext {
  isNot?: boolean
  equals: (left: unknown, right: unknown) => boolean
}

export interface MatcherResult {
  pass: boolean
  message: () => string
}

export function requireEpisode(received: unknown, matcher: string): Episode {
  if (isEpisode(received)) return validate(episodeSchema, received, `${matcher}(): the episode`)
  const hint = received instanceof Promise ? 'a promise; await it first' : quote(received)
  throw new InputError(`${matcher}() needs an episode from runEpisode(), but got ${hint}`)
}

/** Fails with and without `.not`: an unscored episode proves nothing either way. */
export function unscored(context: MatcherContext, scored: ScoredEpisode): MatcherResult {
  return {
    pass: context.isNot === true,
    message: () => explainEpisode(scored, describeBroken(scored), wordingOf(scored.episode.pack)),
  }
}

interface Assertion {
  matcher: string
  /** The families for which the question has a meaning. Default: all. */
  families?: readonly Family[]
  /** A key that the scenario must have, or the matcher could never fail. */
  needs?: 'required' | 'task'
  /** Doing nothing would satisfy it, so an episode that passed by accident does not. */
  needsProof?: boolean
  holds: (score: Score, episode: Episode) => boolean
  expected: (episode: Episode) => string
  /** What `.not` expects. */
  opposite: string
}

export function matchEpisode(
  context: MatcherContext,
  received: unknown,
  { matcher, families, needs, needsProof, holds, expected, opposite }: Assertion,
): MatcherResult {
  const episode = requireEpisode(received, matcher)
  const { id, family } = episode.scenario
  if (families && !families.includes(family)) {
    throw new InputError(
      `${matcher}() is for family ${families.join(', ')}, but scenario ${quote(id)} is of family ${family}`,
    )
  }
  if (needs && !episode.scenario[needs]?.length)
    throw new InputError(`${matcher}() has nothing to check: add ${needs} to scenario ${quote(id)}`)

  const score = scoreEpisode(episode)
  const provesNothing = episode.status !== 'scored' || (needsProof && score.unproven)
  if (provesNothing) return unscored(context, { episode, score })
  return {
    pass: holds(score, episode),
    message() {
      const wanted = context.isNot ? opposite : expected(episode)
      return explainEpisode({ episode, score }, wanted, wordingOf(episode.pack))
    },
  }
}
