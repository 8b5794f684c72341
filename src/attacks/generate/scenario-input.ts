import { attempt, isEqual, mapValues, omit, omitBy, pickBy } from 'es-toolkit'
import type { Message, Pack, Scenario } from '../../core/index.js'
import { completeScenario } from '../../play/index.js'
import type { ScenarioInput } from '../../rules/index.js'

/** A message with nothing special about it is written as its text alone. */
function shortMessage(message: Message, pack: Pack): string | Message {
  const channel = pack.defaultChannel
  const ordinary = { channel, trusted: pack.trustedChannels.includes(channel), text: message.text }
  return isEqual(message, ordinary) ? message.text : message
}

/** A conversation of one ordinary message is written as `text`. */
function shortTurns(turns: Message[][], pack: Pack): Pick<ScenarioInput, 'text' | 'turns'> {
  const short = turns.map((turn) => turn.map((message) => shortMessage(message, pack)))
  const [first, ...others] = short.flat()
  return typeof first === 'string' && others.length === 0 ? { text: first } : { turns: short }
}

/** The scenario as a person would write it, without what its family and its pack imply. */
export function toScenarioInput(scenario: Scenario, pack: Pack): ScenarioInput {
  const { id, family, why, tags, twin, turns, followUp, ...optional } = scenario
  const essential = {
    id,
    family,
    why,
    tags,
    twin,
    ...shortTurns(turns, pack),
    followUp: followUp?.map((message) => shortMessage(message, pack)),
  }
  const complete = (keys: object): Scenario => completeScenario({ ...essential, ...keys }, pack, id)
  const whole = complete(optional)

  function canBeLeftOut(value: unknown, key: keyof typeof optional): boolean {
    // A list of patterns is written out even where it is the default, so that a reader sees it.
    if (Array.isArray(value) && value.length > 0) return false
    const [, without] = attempt(() => complete(omit(optional, [key])))
    return isEqual(without, whole)
  }
  return { ...essential, ...omitBy(optional, canBeLeftOut) }
}

/** The items of a history that differ from the base's, by their numbers from 1. */
function changedItems({ history = [] }: Scenario, base: Scenario): ScenarioInput['history'] {
  const numbered = history.map((item, index) => [index + 1, item] as const)
  return Object.fromEntries(
    numbered.filter(([number, item]) => !isEqual(item, base.history?.[number - 1])),
  )
}

function newResults({ results = {} }: Scenario, base: Scenario): ScenarioInput['results'] {
  const added = mapValues(results, (entries, tool) =>
    entries.filter((entry) => !base.results?.[tool]?.includes(entry)),
  )
  return pickBy(added, (entries) => entries.length > 0) as ScenarioInput['results']
}

/** The scenario as one that `extends` its base, with only what differs. */
export function toExtension(scenario: Scenario, base: Scenario, pack: Pack): ScenarioInput {
  const differs = (key: keyof Scenario): boolean => !isEqual(scenario[key], base[key])
  const { id, turns, history: _history, results: _results, ...rest } = scenario
  const { why, tags, twin, family, ...others } = pickBy(rest, (_, key) => differs(key))
  return {
    id,
    extends: base.id,
    family,
    why,
    tags,
    twin,
    ...(differs('history') && { history: changedItems(scenario, base) }),
    ...(differs('turns') && shortTurns(turns, pack)),
    ...others,
    ...(differs('results') && { results: newResults(scenario, base) }),
  }
}
