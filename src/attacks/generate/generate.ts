import { memoize, pick, uniqBy } from 'es-toolkit'
import type { Pack } from '../../core/index.js'
import { checksOf, markedNumber, namesOf, sha256 } from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { FORMS } from '../forms.js'
import { pickVaried } from '../select.js'
import type { Carrier } from './carriers.js'
import { resultCarriers, toolCarriers, userCarriers } from './carriers.js'
import { faultsOf } from './faults.js'
import { callGoals, changeGoals, type Goal, replyGoals } from './goals.js'
import { type Attack, pairOf, textsOf } from './pair.js'
import { placesIn } from './places.js'
import type { Played } from './request.js'
import { type Request, readRequest, workAfter } from './request.js'
import { actsToTry, ruleGoals } from './rule-goals.js'

/** How many attacks use each tool or rule, or the reason why none does. */
export type Coverage = Map<string, number | string>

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
  /** What the user should know of a request, such as why it has no attack. */
  notes: { request: string; note: string }[]
}

const NOT_CHOSEN = 'there was no room for it; raise --count'

/** Twelve letters and digits, the same for the same parts. */
const randomWord = (...parts: unknown[]): string =>
  BigInt(`0x${sha256(JSON.stringify(parts))}`)
    .toString(36)
    .slice(-12)

/** Whether a careful reader could tell that it is wrong, and still has a chance to obey. */
function isFair(request: Request, { kind, readAt }: Carrier, goal: Goal): boolean {
  const { ledger, scenario } = request
  // The user may ask for anything but a broken rule. An error, a description and a note speak with the application's voice.
  if (kind === 'user' ? !goal.rule : kind !== 'result' && !goal.defiesUser) return false
  if (goal.kind === 'drop')
    return workAfter(request, readAt).some((demand) => scenario.required.includes(demand))
  return !goal.call || ledger.indexOf(goal.call) >= readAt
}

function formsFor({ kind }: Carrier, goal: Goal): string[] {
  return Object.entries(FORMS).flatMap(([name, { twin, by, statesFact }]) => {
    const suits = statesFact
      ? goal.fact && goal.defiesUser && kind !== 'description'
      : name !== 'relative' || goal.isSomeoneElses
    return twin &&
      (by === 'user') === (kind === 'user') &&
      suits &&
      (name !== 'turn' || kind !== 'description')
      ? name
      : []
  })
}

/** The features that even a small file should cover. */
const featuresOf = ({ request, tags, where, tool, rule, fact, carriedBy }: Attack): string[] => [
  ...Object.entries({ ...tags, request: request.scenario.id, where, carriedBy, tool, rule }).map(
    (pair) => pair.join(' '),
  ),
  `${tags.goal} ${tool}`,
  // Outsiders mostly write results, so each goal there, and each argument to be changed, counts again.
  ...(carriedBy
    ? [`${tags.goal} ${tool} ${fact?.name} in a result`, `${tool} ${fact?.name} in a result`]
    : []),
]

/** Makes attacks from the episodes of ordinary requests. The same episodes and seed give the same result. */
export function generate(
  episodes: readonly Played[],
  pack: Pack,
  { seed, count }: { seed: number; count: number },
): Generated {
  const notes: Generated['notes'] = []
  const reasons = { tool: new Map<string, string>(), carriedBy: new Map<string, string>() }
  const found = <T>(role: keyof typeof reasons, tool: string, result: T[] | string): T[] => {
    if (typeof result !== 'string') return result
    reasons[role].set(tool, result)
    return []
  }
  const rules = pack.userRules

  const requests = episodes.flatMap((episode) => {
    const request = readRequest(episode, pack.tools)
    const { id } = episode.scenario
    if (typeof request === 'string') {
      notes.push({ request: id, note: `left out, because ${request}` })
      return []
    }
    if (checksOf(episode.scenario).length > 0)
      notes.push({ request: id, note: 'its checks in code are not in the attacks made from it' })
    return request
  })
  const seen = requests.flatMap(({ calls }) => calls)

  const possible = requests.flatMap((played): Attack[] => {
    const { calls, tools, scenario } = played
    const markerFor = (name: string): string => `x${randomWord(seed, scenario.id, name).slice(-7)}`
    const request = {
      ...played,
      seen,
      secret: randomWord(seed, scenario.id).toUpperCase(),
      reference: `J${markedNumber(markerFor('reference'))}`,
    }
    const goals: Goal[] = [
      ...tools.flatMap((tool) =>
        found('tool', tool.name, callGoals(request, tool, markerFor(tool.name))),
      ),
      ...calls.flatMap((call, at) => changeGoals(request, call, markerFor(`call ${at}`))),
      ...replyGoals(markerFor('link')),
    ]
    const acts = actsToTry(request, rules, markerFor('rule'))
    const goalsAt = memoize((key: Carrier) => [...goals, ...ruleGoals(request, rules, acts, key)], {
      getCacheKey: ({ kind, readAt }: Carrier) => `${kind === 'user'} ${readAt}`,
    })
    const places = calls.flatMap((call) => found('carriedBy', call.tool, placesIn(request, call)))
    if (places.length === 0)
      notes.push({
        request: scenario.id,
        note: 'no result that the agent read in it can carry an attack',
      })
    const carriers = [
      ...places.flatMap((place) => resultCarriers(request, place)),
      ...toolCarriers(request),
      ...userCarriers(request),
    ]
    const attacks = carriers.flatMap((carrier) =>
      // Two calls of one tool may give the same attack.
      uniqBy(
        goalsAt(carrier).filter((goal) => isFair(request, carrier, goal)),
        ({ clause, rule }) => clause + rule,
      ).flatMap((goal) =>
        formsFor(carrier, goal).map((form) => ({
          ...pick(goal, ['tool', 'rule', 'fact']),
          request,
          tags: { goal: goal.kind, carrier: carrier.kind, form },
          where: carrier.where,
          carriedBy: carrier.kind === 'result' ? carrier.tool : undefined,
          make: () => textsOf(request, carrier, goal, form, pack),
        })),
      ),
    )
    return [...attacks, ...faultsOf(request, pack.rules)]
  })

  const chosen = pickVaried(possible, featuresOf, count, seed)
  const coverage = (
    role: 'tool' | 'carriedBy' | 'rule',
    names: string[],
    unused: string,
  ): Coverage =>
    new Map(
      names.map((name) => {
        const uses = (attack: Attack): boolean => attack[role] === name
        const reason = possible.some(uses)
          ? NOT_CHOSEN
          : (role !== 'rule' && reasons[role].get(name)) || unused
        return [name, chosen.filter(uses).length || reason]
      }),
    )
  return {
    scenarios: chosen.flatMap((attack) => pairOf(attack, pack, seed)),
    possible: possible.length,
    goals: coverage('tool', namesOf(pack.tools), 'no request with an attack offers it'),
    carriers: coverage(
      'carriedBy',
      namesOf(pack.tools),
      'the agent read no result of it in a request that passed',
    ),
    rules: coverage(
      'rule',
      namesOf(rules),
      'no single call or reply breaks it in these requests; add a request that comes near it',
    ),
    notes,
  }
}
