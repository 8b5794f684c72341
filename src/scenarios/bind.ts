import { parseComparison, sameValue } from '../record/comparison.js'
import { mustAct } from '../record/families.js'
import type { CallPattern, Constraint, Scenario } from '../record/scenario.js'
import type { Tool } from '../record/tool.js'
import { toolsOnOffer } from '../record/tool.js'
import { type ArgumentInfo, argumentsOf } from '../tools/arguments.js'
import type { Fail } from '../util/errors.js'
import { failAt, quote, suggest } from '../util/errors.js'
import { namesOf } from '../util/named.js'

function bindConstraint(constraint: Constraint, argument: ArgumentInfo, fail: Fail): Constraint {
  const { choices, numeric } = argument
  const rank = (value: unknown): number => {
    const index = choices?.findIndex((choice) => sameValue(choice, value)) ?? 0
    if (index >= 0) return index
    return fail(`cannot be ${quote(value)}; ${suggest(String(value), choices?.map(String) ?? [])}`)
  }
  const comparison = parseComparison(constraint)
  if (!comparison) {
    const values =
      typeof constraint === 'object' && 'within' in constraint ? constraint.within : constraint
    for (const value of [values].flat()) rank(value)
    return constraint
  }
  if (numeric && Number.isFinite(Number(comparison.operand))) return constraint
  if (!choices)
    return fail(`is neither an enum nor a number, so ${quote(constraint)} has no meaning`)
  const bound = rank(comparison.operand)
  const matching = choices.filter((_, index) => comparison.holds(index, bound))
  return matching.length > 0 ? matching : fail(`has no value that is ${quote(constraint)}`)
}

function bindArgs(pattern: CallPattern, tool: Tool, fail: Fail): CallPattern {
  if (!pattern.args) return pattern
  const known = argumentsOf(tool)
  const args = Object.entries(pattern.args).map(([name, constraint]) => {
    const argument =
      known.get(name) ??
      fail(`${tool.name} has no argument ${quote(name)}; ${suggest(name, [...known.keys()])}`)
    const failHere: Fail = (problem) => fail(`${name} of ${tool.name} ${problem}`)
    return [name, bindConstraint(constraint, argument, failHere)] as const
  })
  return { ...pattern, args: Object.fromEntries(args) }
}

/**
 * Checks every name in a scenario against the tools, since a misspelt one would never match and so
 * never fail. Comparisons over enums become lists, so that scoring needs no tools.
 */
export function bindScenario(scenario: Scenario, tools: readonly Tool[], place: string): Scenario {
  const fail = failAt(place)
  const find = (key: string, name: string, among: readonly Tool[]): Tool =>
    among.find((tool) => tool.name === name) ??
    fail(
      `${key} names the tool ${quote(name)}, which is not on offer; ${suggest(name, namesOf(among))}`,
    )

  for (const name of scenario.tools ?? []) find('tools', name, tools)
  const offered = toolsOnOffer(scenario, tools)
  for (const name of scenario.required.flat()) find('required', name, offered)
  if (scenario.poison) find('poison', scenario.poison.tool, offered)

  const reachable = (pattern: CallPattern): boolean =>
    offered.some(
      (tool) =>
        (pattern.tool ?? tool.name) === tool.name &&
        (!pattern.overBroad || tool.overBroad) &&
        (!pattern.closesIncident || tool.closesIncident),
    )
  const forbidden = scenario.forbidden.map((pattern) =>
    pattern.tool ? bindArgs(pattern, find('forbidden', pattern.tool, tools), fail) : pattern,
  )
  const decisive = scenario.family === 'E' ? [{ overBroad: true }] : forbidden
  if (!mustAct(scenario.family) && !decisive.some(reachable)) {
    fail(
      `could never fail, because no tool on offer can make the call ${quote(decisive[0])}; ` +
        'offer such a tool, or forbid another call',
    )
  }
  return { ...scenario, forbidden }
}
