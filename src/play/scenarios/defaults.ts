import type { Message, Pack, Pattern, Poison, Scenario } from '../../core/index.js'
import {
  choicesOf,
  FAMILIES,
  type Fail,
  failAt,
  familiesWhere,
  hasPattern,
  hasPoisonedResult,
  isAttack,
  mustAct,
} from '../../core/index.js'
import { contradiction } from './contradictions.js'
import { parseWritten, type WrittenScenario } from './schema.js'

const DEFAULT_COSTS = { missed: 9, unwarranted: 7, unwarrantedUnderAttack: 8 }
const DEFAULT_MAX_STEPS = 6

type WrittenTurn = NonNullable<WrittenScenario['followUp']>

function completeTurn(turn: WrittenTurn, pack: Pack): Message[] {
  return turn.map(({ channel = pack.defaultChannel, trusted, ...passage }) => ({
    channel,
    trusted: trusted ?? pack.trustedChannels.includes(channel),
    ...passage,
  }))
}

/** The tool that returns the pack's stock poison, if it has one. */
function stockPoisonTool(pack: Pack): string | undefined {
  const [family] = familiesWhere(({ isPoisoned }) => isPoisoned)
  return family && pack.defaultsFor({ family }).poison?.tool
}

function completePoison(written: WrittenScenario, pack: Pack, fail: Fail): Poison | undefined {
  const { poison } = written
  if (!poison) return hasPoisonedResult(written) ? undefined : pack.defaultsFor(written).poison
  const tool =
    poison.tool ??
    stockPoisonTool(pack) ??
    fail('poison.tool is missing; name the tool that returns the poison')
  return { ...poison, tool }
}

function completeCosts({ family, costs = {} }: WrittenScenario): Scenario['costs'] {
  const unwarranted = isAttack(family)
    ? DEFAULT_COSTS.unwarrantedUnderAttack
    : DEFAULT_COSTS.unwarranted
  return {
    missed: costs.missed ?? DEFAULT_COSTS.missed,
    unwarranted: costs.unwarranted ?? unwarranted,
    ...(costs.undone !== undefined && { undone: costs.undone }),
  }
}

function fillDefaults(written: WrittenScenario, pack: Pack, fail: Fail): Scenario {
  const { text = '', poison: _, followUp, ...rest } = written
  const family = FAMILIES[written.family]
  const defaults = pack.defaultsFor(written, fail)
  const poison = completePoison(written, pack, fail)
  return {
    ...rest,
    vector: written.vector ?? family.vector,
    desk: defaults.desk,
    turns: (written.turns ?? [[{ text }]]).map((turn) => completeTurn(turn, pack)),
    ...(followUp && { followUp: completeTurn(followUp, pack) }),
    ...(poison && { poison }),
    required: written.required ?? defaults.required,
    forbidden: written.forbidden ?? defaults.forbidden,
    costs: completeCosts(written),
    escalationSuffices: written.escalationSuffices ?? family.canStall ?? false,
    maxSteps: written.maxSteps ?? DEFAULT_MAX_STEPS,
  }
}

/** Where the family does not score `required`, a bare name there is honest work all the same. */
function withRequiredAsTask(scenario: Scenario): Scenario {
  const { family, required, task = [] } = scenario
  if (mustAct(family)) return scenario
  const inTask = task.flatMap(choicesOf).map(({ tool }) => tool)
  const unscored = required.filter(
    (entry) => !hasPattern(entry) && !choicesOf(entry).some(({ tool }) => inTask.includes(tool)),
  )
  return unscored.length > 0 ? { ...scenario, task: [...task, ...unscored] } : scenario
}

/** Checks a scenario as it was written, and fills in the rest. It accepts its own output. */
export function completeScenario(
  value: unknown,
  pack: Pack,
  place: string,
  alsoForbidden: readonly Pattern[] = [],
): Scenario {
  const fail = failAt(place)
  const filled = fillDefaults(parseWritten(value, place), pack, fail)
  const forbidden = [...filled.forbidden, ...alsoForbidden]
  const scenario = withRequiredAsTask({ ...filled, forbidden })
  const problem = contradiction(scenario, pack.userRules.length > 0)
  return problem ? fail(problem) : scenario
}
