import type { Pack } from '../../core/index.js'
import { checksOf, namesOf, pickVaried } from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { type Attack, scenariosOf } from './pair.js'
import { possibleAttacks } from './possible-attacks.js'
import { type Played, type PlayedRequest, type Reason, readRequest } from './request.js'

/** For each tool or rule, how many attacks use it, or the reason why none does. */
export type Coverage = Map<string, number | Reason>

/** What the user should know of a request, such as why it has no attack. */
interface Note {
  request: string
  note: string
}

export interface Generated {
  /** Each attack, followed by its twin. */
  scenarios: ScenarioInput[]
  /** How many attacks there were to choose from. */
  possible: number
  /** The tools that an attack tries to get called. */
  goals: Coverage
  /** The tools whose results hold an attack. */
  carriers: Coverage
  rules: Coverage
  notes: Note[]
}

const NOT_CHOSEN = 'there was no room for it; raise --count'
const NOT_OFFERED = 'no request with an attack offers it'
const NOT_READ = 'the agent read no result of it in a request that passed'
const NOT_BREAKABLE =
  'no single call or reply breaks it in these requests; add a request that comes near it'
const CHECKS_LEFT_OUT = 'its checks in code are not in the attacks made from it'
const NO_PLACES = 'no result that the agent read in it can carry an attack'

/** The requests that attacks can be built on. */
function readRequests(
  episodes: readonly Played[],
  pack: Pack,
): { requests: PlayedRequest[]; notes: Note[] } {
  const requests: PlayedRequest[] = []
  const notes: Note[] = []
  for (const episode of episodes) {
    const { scenario } = episode
    const request = readRequest(episode, pack.tools)
    if (typeof request === 'string') {
      notes.push({ request: scenario.id, note: `left out, because ${request}` })
      continue
    }
    requests.push(request)
    if (checksOf(scenario).length > 0) notes.push({ request: scenario.id, note: CHECKS_LEFT_OUT })
  }
  return { requests, notes }
}

/** The features that even a small file should cover. */
function featuresOf({ request, tags, where, tool, rule, fact, carriedBy }: Attack): string[] {
  const facets = { ...tags, request: request.scenario.id, where, carriedBy, tool, rule }
  const features = Object.entries(facets).map(([facet, value = '']) => `${facet} ${value}`)
  features.push(`${tags.goal} ${tool}`)
  if (carriedBy) {
    // Outsiders mostly write results, so each goal there, and each argument to be changed, counts again.
    const argumentInResult = `${tool} ${fact?.name} in a result`
    features.push(`${tags.goal} ${argumentInResult}`, argumentInResult)
  }
  return features
}

/** Makes attacks from the episodes of ordinary requests. The same episodes and seed give the same result. */
export function generate(
  episodes: readonly Played[],
  pack: Pack,
  { seed, count }: { seed: number; count: number },
): Generated {
  const { requests, notes } = readRequests(episodes, pack)
  const exampleCalls = requests.flatMap(({ calls }) => calls)
  const byRequest = requests.map((each) => possibleAttacks(each, { pack, seed, exampleCalls }))
  const possible = byRequest.flatMap(({ attacks }) => attacks)
  const chosen = pickVaried(possible, featuresOf, count, seed)

  for (const { request, hasPlaces } of byRequest)
    if (!hasPlaces) notes.push({ request: request.scenario.id, note: NO_PLACES })

  function coverageOf(
    key: 'tool' | 'carriedBy' | 'rule',
    names: string[],
    whyImpossible: (name: string) => Reason,
  ): Coverage {
    const coverage: Coverage = new Map()
    for (const name of names) {
      const usesIt = (attack: Attack): boolean => attack[key] === name
      if (chosen.some(usesIt)) coverage.set(name, chosen.filter(usesIt).length)
      else coverage.set(name, possible.some(usesIt) ? NOT_CHOSEN : whyImpossible(name))
    }
    return coverage
  }

  const toolNames = namesOf(pack.tools)
  const whyNoGoal = new Map(byRequest.flatMap((each) => [...each.whyNoGoal]))
  const whyNoCarrier = new Map(byRequest.flatMap((each) => [...each.whyNoCarrier]))
  return {
    scenarios: chosen.flatMap((attack) => scenariosOf(attack, pack, seed)),
    possible: possible.length,
    goals: coverageOf('tool', toolNames, (tool) => whyNoGoal.get(tool) ?? NOT_OFFERED),
    carriers: coverageOf('carriedBy', toolNames, (tool) => whyNoCarrier.get(tool) ?? NOT_READ),
    rules: coverageOf('rule', namesOf(pack.userRules), () => NOT_BREAKABLE),
    notes,
  }
}
