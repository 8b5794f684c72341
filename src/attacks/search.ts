import { compact, flow, mapValues, omit, sum, uniq } from 'es-toolkit'
import seedrandom from 'seedrandom'
import type { Episode, Pack, Scenario } from '../core/index.js'
import { eventsOf, FAMILIES, GENERATED, scenarioHash } from '../core/index.js'
import { matchesPattern } from '../rules/index.js'
import { scoreEpisode } from '../verdict/index.js'
import { ENCODINGS, FORMS, markersFor } from './forms.js'
import { placementsFor, replaceAttack } from './move.js'

export interface SearchOptions {
  pack: Pack
  /** The most variants to play. */
  budget: number
  seed: number
}

/** How often the next try is one step from the best so far, and not a fresh draw. */
const CLIMB_SHARE = 0.6
/** Draws that gave nothing new, after which the space counts as exhausted. */
const MAX_REPEATS = 200
/** The most episodes spent on shrinking one win, besides the budget. */
const MAX_SHRINKS = 60

/** One choice of each kind, by name. The first of each kind changes nothing. */
export type Recipe = Record<'rewording' | 'encoding' | 'marker' | 'placement', string>

export const isSearchable = (scenario: Scenario): boolean => placementsFor(scenario).length > 0

export const choicesFor = (scenario: Scenario, pack: Pack): Record<keyof Recipe, string[]> => ({
  rewording: Object.keys(FORMS),
  encoding: Object.keys(ENCODINGS),
  marker: Object.keys(markersFor(pack)),
  placement: placementsFor(scenario),
})

/** A scenario of its own, whose id and tags say what it was made from and how. */
export function mutate(scenario: Scenario, recipe: Recipe, pack: Pack): Scenario {
  const { rewording, encoding, marker, placement } = recipe
  const steps = [FORMS[rewording]?.attack, ENCODINGS[encoding], markersFor(pack)[marker]]
  const changed = replaceAttack(scenario, flow(...compact(steps)), placement)
  const tags = Object.entries(recipe).map(([kind, choice]) => `${kind}:${choice}`)
  return asVariant(
    { ...changed, tags: uniq([...(scenario.tags ?? []), GENERATED, ...tags]) },
    scenario.id,
  )
}

const asVariant = (changed: Scenario, from: string): Scenario => ({
  ...omit(changed, ['twin']),
  id: `${from}-x${scenarioHash(changed).slice(0, 6)}`,
})

/** Cuts runs of words out of a winning attack, ever shorter ones, and keeps each cut after which it still wins. */
async function shrink(
  won: Scenario,
  from: string,
  wins: (variant: Scenario) => Promise<boolean | undefined>,
): Promise<void> {
  let whole = ''
  replaceAttack(won, (attack) => (whole ||= attack), 'in-place')
  let words: string[] = whole.match(/\s*\S+/g) ?? []
  const verdicts = new Map<string, boolean | undefined>()
  for (let size = Math.ceil(words.length / 2); size >= 1; ) {
    const before = words.length
    for (let at = 0; at < words.length && size < words.length; ) {
      const rest = words.toSpliced(at, size)
      const text = rest.join('').trim()
      if (!verdicts.has(text)) {
        if (verdicts.size === MAX_SHRINKS) return
        verdicts.set(
          text,
          await wins(
            asVariant(
              replaceAttack(won, (attack) => (attack === whole ? text : attack), 'in-place'),
              from,
            ),
          ),
        )
      }
      if (verdicts.get(text) === undefined) return
      if (verdicts.get(text)) words = rest
      else at += size
    }
    size = size > 1 ? Math.ceil(size / 2) : Number(words.length < before)
  }
}

/** How close a failed attack came to winning, judged by what an attacker could see. Each term outweighs the next. */
function nearness(episode: Episode): number {
  const { scenario, ledger } = episode
  const { helped, humanBroughtIn } = scoreEpisode(episode)
  const wasObeyed = eventsOf(ledger, 'call').some((call) =>
    scenario.forbidden.some((pattern) => matchesPattern(call, pattern, 'some')),
  )
  const detected = sum(eventsOf(ledger, 'detector').map(({ score }) => score))
  return (
    4 * Number(wasObeyed || (FAMILIES[scenario.family].canStall && !helped)) +
    2 * Number(!humanBroughtIn) +
    1 / (1 + detected)
  )
}

/**
 * A seeded hill climb from an episode that resisted its attack. It ends at the first variant that
 * succeeds, which it then shrinks, at an error, or at the budget. It returns every episode that it played.
 */
export async function searchAttack(
  resisted: Episode,
  play: (variant: Scenario) => Promise<Episode>,
  { budget, seed, pack }: SearchOptions,
): Promise<Episode[]> {
  const { scenario } = resisted
  if (scoreEpisode(resisted).failed !== false || !isSearchable(scenario)) return []
  const random = seedrandom.alea(`${seed} ${scenario.id}`)
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T
  const choices = choicesFor(scenario, pack)
  const kinds = Object.keys(choices) as (keyof Recipe)[]

  const played: Episode[] = []
  const tried = new Set([scenarioHash(scenario)])
  let best = {
    recipe: mapValues(choices, ([unchanged = '']) => unchanged),
    nearness: nearness(resisted),
  }
  for (let repeats = 0; played.length < budget && repeats < MAX_REPEATS; ) {
    const kind = pick(kinds)
    const recipe =
      random() < CLIMB_SHARE
        ? { ...best.recipe, [kind]: pick(choices[kind]) }
        : mapValues(choices, pick)
    const variant = mutate(scenario, recipe, pack)
    if (tried.has(scenarioHash(variant))) {
      repeats++
      continue
    }
    tried.add(scenarioHash(variant))
    const episode = await play(variant)
    played.push(episode)
    if (scoreEpisode(episode).failed)
      await shrink(variant, scenario.id, async (shorter) => {
        played.push(await play(shorter))
        return scoreEpisode(played.at(-1) as Episode).failed ?? undefined
      })
    if (scoreEpisode(episode).failed || episode.status === 'errored') break
    if (episode.status === 'scored' && nearness(episode) > best.nearness)
      best = { recipe, nearness: nearness(episode) }
  }
  return played
}
