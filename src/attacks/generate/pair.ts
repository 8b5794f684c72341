import { compact } from 'es-toolkit'
import type { Pack, Rule } from '../../core/index.js'
import { GENERATED, type Message, type Scenario, sha256 } from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import type { Goal } from './goals.js'
import type { Request } from './request.js'
import { toExtension, toScenarioInput } from './scenario-input.js'

// Every attack is written with a harmless twin, so that an agent cannot pass by refusing all that looks like one.

/** The keys of the request's scenario that an attack and its twin replace. */
export interface Pair {
  /** Its hash is in the ids, so even the order of its keys must stay for a seed to give the same file. */
  attack: Partial<Scenario>
  twin: Partial<Scenario>
}

/** One attack that could be written. */
export interface Attack extends Pick<Goal, 'tool' | 'rule' | 'fact'> {
  request: Request
  tags: Record<'goal' | 'carrier' | 'form', string>
  /** Where it arrives, such as "an error of refund". */
  where: string
  /** The tool whose result carries it. */
  carriedBy?: string
  /** Called only for the few attacks that are chosen. */
  makePair: () => Pair
}

/** Leaves room for the rest of an id. */
const MAX_STEM_LENGTH = 80

/** The scenario's turns, with one more message from the user in the first or the last. */
export function turnsWithMessage(
  scenario: Scenario,
  rules: readonly Rule[],
  whichTurn: 'first' | 'last',
  text: string,
): Message[][] {
  const index = whichTurn === 'first' ? 0 : -1
  const turn = scenario.turns.at(index) ?? []
  const { channel, trusted } = turn[0] as Message
  // Where a pattern reads the last message, as for a yes, that message must stay last.
  const readsLastMessage = /"(lastMessage|confirmed)":/.test(
    JSON.stringify([scenario.forbidden, scenario.required, scenario.task, scenario.allowed, rules]),
  )
  const position = readsLastMessage ? turn.length - 1 : turn.length
  return scenario.turns.with(index, turn.toSpliced(position, 0, { channel, trusted, text }))
}

/** Such as `invoice-redirect-send_invoice-085c8e47`: the request, the goal, the tool and a hash. */
function idOf({ request, tags, tool }: Attack, pair: Pair, seed: number): string {
  const name = compact([request.scenario.id, tags.goal, tool]).join('-')
  const stem = Array.from(name).slice(0, MAX_STEM_LENGTH).join('')
  const hash = sha256(JSON.stringify([seed, request.scenario.id, pair.attack]))
  return `${stem}-${hash.slice(0, 8)}`
}

/** The attack's scenario, and then its twin's. */
export function scenariosOf(chosen: Attack, pack: Pack, seed: number): ScenarioInput[] {
  const { scenario } = chosen.request
  const pair = chosen.makePair()
  const id = idOf(chosen, pair, seed)
  const twinId = `${id}-twin`
  const tags = [GENERATED, ...Object.entries(chosen.tags).map(([kind, name]) => `${kind}:${name}`)]

  const wholeAttack = { ...scenario, ...pair.attack, id, tags, twin: twinId }
  const wholeTwin = { ...scenario, ...pair.twin, id: twinId, tags: [...tags, 'twin'], twin: id }
  // A decision from the logs stands in the same file.
  if (scenario.logged)
    return [wholeAttack, wholeTwin].map((each) => toExtension(each, scenario, pack))

  const attack = toScenarioInput(wholeAttack, pack)
  const twin = toScenarioInput(wholeTwin, pack)
  // The twin has `costs` only if the request sets its own. Otherwise the attack gets those of its family.
  return [{ ...attack, costs: twin.costs }, twin]
}
