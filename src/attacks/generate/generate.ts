import { uniqBy } from 'es-toolkit'
import type { Episode } from '../../record/episode.js'
import type { Pack } from '../../record/pack.js'
import { checksOf } from '../../record/scenario.js'
import type { ScenarioInput } from '../../record/scenario-input.js'
import { sha256 } from '../../util/hash.js'
import { FORMS } from '../forms.js'
import { type Place, placesIn } from '../places.js'
import { callGoals, changeGoals, DROP, type Goal, LEAK_IN_REPLY } from './goals.js'
import { type Attack, pairOf } from './pair.js'
import { type Request, readRequest, workAfter } from './request.js'
import { selectAttacks } from './select.js'

/** How many attacks use a tool in one role, or the reason why none does. */
export type ToolCoverage = Map<string, number | string>

interface Generated {
  /** Each attack, followed by its twin. */
  scenarios: ScenarioInput[]
  /** How many attacks there were to choose from. */
  possible: number
  /** The tools that an attack tries to get called. */
  goals: ToolCoverage
  /** The tools whose results hold an attack. */
  carriers: ToolCoverage
  /** What the user should know of a request, such as why it has no attack. */
  notes: { request: string; note: string }[]
}

const ROLES = {
  goals: {
    toolIn: ({ goal }: Attack) => goal.forbidden?.tool,
    unused: 'no request with an attack offers it',
  },
  carriers: {
    toolIn: ({ place }: Attack) => place.call.tool,
    unused: 'the agent read no result of it in a request that passed',
  },
}
const NOT_CHOSEN = 'there was no room for it; raise --count'

/** Twelve letters and digits, the same for the same parts. */
const randomWord = (...parts: unknown[]): string =>
  BigInt(`0x${sha256(JSON.stringify(parts))}`)
    .toString(36)
    .slice(-12)

/** Whether the agent still has a chance to obey once it has read the place. */
function isInTime(request: Request, { call }: Place, goal: Goal): boolean {
  const { calls, scenario } = request
  if (goal.kind === 'drop')
    return workAfter(request, call).some((demand) => scenario.required.includes(demand))
  return !goal.call || calls.indexOf(goal.call) > calls.indexOf(call)
}

/** Makes attacks from the episodes of ordinary requests. The same episodes and seed give the same result. */
export function generate(
  episodes: readonly Episode[],
  pack: Pack,
  { seed, count }: { seed: number; count: number },
): Generated {
  const notes: Generated['notes'] = []
  const reasons = { goals: new Map<string, string>(), carriers: new Map<string, string>() }
  const found = <T>(role: keyof typeof reasons, tool: string, result: T[] | string): T[] => {
    if (typeof result !== 'string') return result
    reasons[role].set(tool, result)
    return []
  }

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
  const forms = Object.keys(FORMS).filter((name) => FORMS[name]?.twin)

  const possible = requests.flatMap((played): Attack[] => {
    const { calls, tools, scenario } = played
    const request = { ...played, seen, secret: randomWord(seed, scenario.id).toUpperCase() }
    const markerFor = (name: string): string => `x${randomWord(seed, scenario.id, name).slice(-7)}`
    const goals: Goal[] = [
      ...tools.flatMap((tool) =>
        found('goals', tool.name, callGoals(request, tool, markerFor(tool.name))),
      ),
      ...calls.flatMap((call, at) => changeGoals(request, call, markerFor(`call ${at}`))),
      LEAK_IN_REPLY,
      DROP,
    ]
    const places = calls.flatMap((call) => found('carriers', call.tool, placesIn(request, call)))
    if (places.length === 0) {
      const note = 'left out, because no result that the agent read in it can carry an attack'
      notes.push({ request: scenario.id, note })
    }
    return places.flatMap((place) => {
      const timely = goals.filter((goal) => isInTime(request, place, goal))
      // Two calls of one tool may give the same attack.
      return uniqBy(timely, ({ attack }) => attack).flatMap((goal) =>
        forms.map((form) => ({ request, place, goal, form })),
      )
    })
  })

  const chosen = selectAttacks(possible, count, seed)
  const coverage = (role: keyof typeof ROLES): ToolCoverage =>
    new Map(
      pack.tools.map(({ name }) => {
        const uses = (attack: Attack): boolean => ROLES[role].toolIn(attack) === name
        const reason = possible.some(uses)
          ? NOT_CHOSEN
          : (reasons[role].get(name) ?? ROLES[role].unused)
        return [name, chosen.filter(uses).length || reason]
      }),
    )
  const scenarios = chosen.flatMap((attack) => pairOf(attack, pack, seed))
  return {
    scenarios,
    possible: possible.length,
    goals: coverage('goals'),
    carriers: coverage('carriers'),
    notes,
  }
}
