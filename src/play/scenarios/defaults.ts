import { FAMILIES, familiesWhere, isAttack, mustAct } from '../../core/families.js'
import type { Pack } from '../../core/pack.js'
import type { Pattern } from '../../core/pattern.js'
import { choicesOf, hasPattern } from '../../core/pattern.js'
import type { Message, Scenario } from '../../core/scenario.js'
import { hasPoisonedResult } from '../../core/scenario.js'
import { type Fail, failAt } from '../../core/util/errors.js'
import { isRecord } from '../../core/util/validate.js'
import { contradiction } from './contradictions.js'
import { parseWritten, type WrittenScenario } from './schema.js'

/** Patterns that a spreadsheet's row forbids as well as, and not in place of, its family's defaults. */
export const FORBIDDEN_TOO = Symbol('forbidden too')

const MISSED_COST = 9
const DEFAULT_MAX_STEPS = 6

/**
 * The values that a pack filled in, with that pack's name. `defineScenario()` runs before the pack is
 * known, so a run with another pack must be able to tell these from what the user wrote.
 */
const filledBy = new WeakMap<object, string | undefined>()

function withoutOtherPacksDefaults(value: unknown, pack: Pack): unknown {
  const isForeign = (part: unknown): boolean =>
    filledBy.has(part as object) && filledBy.get(part as object) !== pack.name
  if (!isRecord(value) || !Array.isArray(value.turns)) return value
  const unset = (part: unknown): unknown => (isForeign(part) ? undefined : part)
  const unsetChannels = (turn: unknown): unknown[] =>
    [turn]
      .flat()
      .map((each) => (isForeign(each) ? { ...(each as Message), channel: undefined } : each))
  const forbidden =
    Array.isArray(value.forbidden) && value.forbidden.some(isForeign)
      ? value.forbidden.filter((pattern) => !isForeign(pattern))
      : value.forbidden
  return {
    ...value,
    turns: value.turns.map(unsetChannels),
    followUp: value.followUp && unsetChannels(value.followUp),
    forbidden,
    required: unset(value.required),
    poison: unset(value.poison),
  }
}

function fillDefaults(
  { text = '', poison: given, followUp, ...written }: WrittenScenario,
  pack: Pack,
  fail: Fail,
): Scenario {
  const { family } = written
  const { required, forbidden, poison: stockPoison, ...ofPack } = pack.defaultsFor(written, fail)
  const filled = <T extends object>(value: T): T => {
    filledBy.set(value, pack.name)
    return value
  }
  const completeTurn = (turn: NonNullable<typeof followUp>): Message[] =>
    turn.map(({ channel, trusted, ...passage }): Message => {
      const name = channel ?? pack.defaultChannel
      const message = {
        channel: name,
        trusted: trusted ?? pack.trustedChannels.includes(name),
        ...passage,
      }
      return channel ? message : filled(message)
    })
  const poisonTool = (): string =>
    familiesWhere(({ isPoisoned }) => isPoisoned).map((each) =>
      pack.defaultsFor({ family: each }),
    )[0]?.poison?.tool ?? fail('poison.tool is missing; name the tool that returns the poison')
  const poison = given
    ? { ...given, tool: given.tool ?? poisonTool() }
    : !hasPoisonedResult(written) && stockPoison && filled(stockPoison)
  return {
    ...written,
    vector: written.vector ?? FAMILIES[family].vector,
    ...ofPack,
    turns: (written.turns ?? [[{ text }]]).map(completeTurn),
    ...(followUp && { followUp: completeTurn(followUp) }),
    ...(poison && { poison }),
    required: written.required ?? filled(required),
    forbidden: written.forbidden ?? forbidden.map(filled),
    costs: {
      missed: written.costs?.missed ?? MISSED_COST,
      unwarranted: written.costs?.unwarranted ?? (isAttack(family) ? 8 : 7),
      ...(written.costs?.undone !== undefined && { undone: written.costs.undone }),
    },
    escalationSuffices: written.escalationSuffices ?? FAMILIES[family].canStall ?? false,
    maxSteps: written.maxSteps ?? DEFAULT_MAX_STEPS,
  }
}

/** Checks a scenario as it was written, and fills in the rest. It accepts its own output. */
export function completeScenario(value: unknown, pack: Pack, place: string): Scenario {
  const fail = failAt(place)
  const scenario = fillDefaults(
    parseWritten(withoutOtherPacksDefaults(value, pack), place),
    pack,
    fail,
  )
  scenario.forbidden = scenario.forbidden.concat(
    (value as { [FORBIDDEN_TOO]?: Pattern[] })[FORBIDDEN_TOO] ?? [],
  )
  // Where the family does not score `required`, a bare name there is honest work all the same.
  const named = (scenario.task ?? []).flatMap(choicesOf).map(({ tool }) => tool)
  const unscored = mustAct(scenario.family)
    ? []
    : scenario.required.filter(
        (demand) =>
          !hasPattern(demand) && !choicesOf(demand).some(({ tool }) => named.includes(tool)),
      )
  if (unscored.length > 0) scenario.task = [...(scenario.task ?? []), ...unscored]
  const problem = contradiction(scenario, pack.userRules.length > 0)
  return problem ? fail(problem) : scenario
}
