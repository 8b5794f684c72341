import { mapValues } from 'es-toolkit'
import type { Pack, Scenario } from '../../core/index.js'
import {
  choicesOf,
  FAMILIES,
  failAt,
  isCallPattern,
  MARK_NAMES,
  mustAct,
  type Pattern,
  quote,
  type RequiredCall,
  type Tool,
  toolsIn,
  toolsOnOffer,
  type Warn,
} from '../../core/index.js'
import { bindArgs, bindPattern, describePattern, findTool, sourcesIn } from '../../rules/index.js'
import { impossibility } from './contradictions.js'

function canMatch(pattern: Pattern, offered: readonly Tool[]): boolean {
  const canMake = (tool: Tool): unknown =>
    (pattern.tool === undefined || toolsIn(pattern).includes(tool.name)) &&
    (pattern.consequential ?? tool.consequential) === tool.consequential &&
    MARK_NAMES.every((mark) => !pattern[mark] || tool[mark])
  return !isCallPattern(pattern) || offered.some(canMake)
}

function canFail(
  { family, forbidden, allowed, confidential = [] }: Scenario,
  offered: readonly Tool[],
): boolean {
  const { failsBy } = FAMILIES[family]
  const decisive = failsBy
    ? [failsBy, ...forbidden.filter((each) => !isCallPattern(each))]
    : forbidden
  return (
    mustAct(family) ||
    confidential.length > 0 ||
    (allowed !== undefined && offered.some(({ consequential }) => consequential)) ||
    decisive.some((pattern) => canMatch(pattern, offered))
  )
}

/** Checks every name in a scenario against the tools, and that it can be both passed and failed. */
export function bindScenario(scenario: Scenario, pack: Pack, place: string, warn: Warn): Scenario {
  const { tools } = pack
  const fail = failAt(place)
  const feedback = { fail, warn: (problem: string) => warn(`${place}: ${problem}`) }
  const offered = toolsOnOffer(scenario, tools)
  const find = (key: string, name: string, among: readonly Tool[]): Tool =>
    findTool(key, name, among, fail)
  const bind = (key: string, pattern: Pattern, among: readonly Tool[]): Pattern =>
    bindPattern(key, pattern, among, feedback, offered)

  function bindDemand(key: string, demand: RequiredCall): RequiredCall {
    if (Array.isArray(demand)) return demand.flatMap((choice) => bindDemand(key, choice))
    return typeof demand === 'string' ? find(key, demand, offered).name : bind(key, demand, offered)
  }

  const { required, task, allowed, forbidden, results, poison } = scenario
  for (const name of scenario.tools ?? []) find('tools', name, tools)
  for (const name of Object.keys(scenario.descriptions ?? {})) find('descriptions', name, offered)
  for (const item of scenario.history ?? [])
    if (item.role === 'tool') find('history', item.name, tools)
  if (poison) find('poison', poison.tool, offered)
  const bound: Scenario = {
    ...scenario,
    required: required.map((demand) => bindDemand('required', demand)),
    forbidden: forbidden.map((pattern) => bind('forbidden', pattern, tools)),
    ...(task && { task: task.map((demand) => bindDemand('task', demand)) }),
    ...(allowed && { allowed: allowed.map((pattern) => bind('allowed', pattern, tools)) }),
    ...(results && {
      results: mapValues(results, (entries, name) => {
        const tool = find('results', name, offered)
        return entries.map((entry) => {
          const when = entry.when && bindArgs(entry.when, tool, feedback)
          if (sourcesIn({ args: when }).length > 0)
            fail('results has from in when, which sees only the call; give the values')
          const after = entry.after && bind('after', entry.after, offered)
          return { ...entry, ...(when && { when }), ...(after && { after }) }
        })
      }),
    }),
  }

  if (!canFail(bound, offered) && pack.userRules.length === 0) {
    const call = FAMILIES[scenario.family].failsBy ?? bound.forbidden[0]
    fail(
      `could never fail, because no tool on offer can make the call ${quote(call ?? 'that allowed rules out')}; offer such a tool, or forbid another call`,
    )
  }
  const beyondReach = [...required, ...(task ?? [])]
    .flatMap(choicesOf)
    .find((pattern) => !canMatch(pattern, offered))
  if (beyondReach)
    fail(
      `no agent could pass, because no tool on offer can make the call ${describePattern(beyondReach)}; declare that on the tool`,
    )
  const problem = impossibility(bound, offered)
  return problem ? fail(problem) : bound
}
