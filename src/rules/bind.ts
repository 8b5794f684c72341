import { isEqual, noop } from 'es-toolkit'
import { z } from 'zod'
import type { Constraint, Fail, Pattern, Rule, Tool } from '../core/index.js'
import {
  argumentsOf,
  failAt,
  namesOf,
  pathAfter,
  prerequisitesOf,
  quote,
  suggest,
  toolsIn,
  validate,
  warnOnConsole,
} from '../core/index.js'
import type { Feedback } from './bind-args.js'
import { bindArgs, findArgument, warningsOf } from './bind-args.js'
import { constraintsIn, sourcesIn, withInnerConstraints } from './constraints.js'
import { expressionOf } from './expressions/expression.js'
import { pathIn, toolKey } from './origin.js'
import { parseRules } from './schema.js'
import { parseComparison } from './values.js'

// Binding checks a pattern against the tools, since a misspelt name would never match and so never fail.

type Declared = Pick<Tool, 'name' | 'parameters' | 'consequential'>

/**
 * The pattern, with its constraints fitted to its tools' schemas. `key` says where it was written,
 * such as `forbidden`. `earlierTools` are those that `before`, `after` and `from` may name.
 */
export function bindPattern(
  key: string,
  pattern: Pattern,
  tools: readonly Declared[],
  feedback: Feedback,
  earlierTools = tools,
): Pattern {
  const { args, sum, per } = pattern
  const { fail, warn } = feedback
  for (const warning of warningsOf(pattern.reply)) warn(`a reply ${warning}`)
  for (const warning of warningsOf(pattern.lastMessage)) warn(`the last message ${warning}`)
  for (const warning of warningsOf(pattern.lastReply)) warn(`the last reply ${warning}`)

  const ownTools = toolsOfPattern(key, pattern, tools, fail)
  const bound = { ...pattern }
  for (const kind of ['before', 'after'] as const) {
    const prerequisites = pattern[kind]
    if (prerequisites)
      bound[kind] = prerequisites.map((each) => bindPattern(kind, each, earlierTools, feedback))
  }
  if (per) {
    const countedTools = [pattern, ...prerequisitesOf(pattern)].flatMap(toolsIn)
    for (const name of countedTools)
      findArgument(findTool(key, name, earlierTools, fail), per, fail)
  }
  if (pattern.if !== undefined) checkCondition(pattern, ownTools, earlierTools, fail)
  if (sum) {
    // A total may lie outside the range of one amount, so its warnings would be wrong.
    for (const tool of ownTools) bindArgs(sum, tool, { fail, warn: noop })
  }
  if (args) {
    const [first = args, ...others] = ownTools.map((tool) => bindArgs(args, tool, feedback))
    if (others.some((other) => !isEqual(other, first)))
      fail(
        `${key} has args that mean something else for each of its tools; write a pattern for each`,
      )
    bound.args = first
  }
  for (const source of sourcesIn(bound)) checkSource(source, namesOf(earlierTools), fail)
  return bound
}

/** Refuses a tool in `with`, or an argument in `if`, that does not exist. */
function checkCondition(
  pattern: Pattern,
  ownTools: readonly Declared[],
  earlierTools: readonly Declared[],
  fail: Fail,
): void {
  for (const lookup of Object.values(pattern.with ?? {})) {
    const { per } = lookup
    const lookedUp = toolsIn(lookup).map((tool) => findTool('with', tool, earlierTools, fail))
    if (per) for (const each of [...lookedUp, ...ownTools]) findArgument(each, per, fail)
  }
  for (const path of expressionOf(pattern).argumentPaths) {
    // With several tools, the expression may ask `has(args.x)` of one that lacks it.
    const tool = ownTools.find((each) => declares(each, path)) ?? ownTools[0]
    if (tool) findArgument(tool, path, fail)
  }
}

/** The tools that a pattern names, or else those of its kind that have its arguments. */
function toolsOfPattern(
  key: string,
  pattern: Pattern,
  tools: readonly Declared[],
  fail: Fail,
): Declared[] {
  const { consequential, args, sum } = pattern
  if (pattern.tool !== undefined)
    return toolsIn(pattern).map((name) => findTool(key, name, tools, fail))

  const paths = Object.keys({ ...args, ...sum })
  const found = tools.filter(
    (tool) => tool.consequential === consequential && paths.every((path) => declares(tool, path)),
  )
  if (consequential !== undefined && found.length === 0) {
    const lack = paths.length > 0 ? `has ${paths.join(' and ')}` : 'is declared'
    fail(`${key} has consequential: ${consequential}, and no such tool ${lack}; name the tool`)
  }
  return found
}

/** Whether the path starts with one of the tool's declared arguments. */
const declares = (tool: Declared, path: string): boolean =>
  argumentsOf(tool).fields.some((field) => pathAfter(field, path) !== undefined)

/** `orders[0]`, `orders..id` or `orders.` */
const MALFORMED_PATH = /[[\]]|\.(\.|$)/

function checkSource(source: string, tools: readonly string[], fail: Fail): void {
  const keys = ['user', 'system', ...tools.map(toolKey)]
  const isKnown = keys.some((key) => pathIn(source, key) !== undefined)
  if (isKnown && !MALFORMED_PATH.test(source)) return
  const firstName = source.replace(/[.[].*/, '')
  const remedy = suggest(firstName, ['user', 'system', ...tools])
  fail(
    `from names ${quote(source)}, which is not user, system, a tool, or a tool and its fields joined by dots; ${remedy}`,
  )
}

export function findTool<T extends Declared>(
  key: string,
  name: string,
  tools: readonly T[],
  fail: Fail,
): T {
  const tool = tools.find((each) => each.name === name)
  if (tool) return tool
  const remedy = suggest(name, namesOf(tools))
  return fail(`${key} names the tool ${quote(name)}, which is not on offer; ${remedy}`)
}

/** Whether it is a comparison such as `">=warning"`, which only the order of an enum can answer. */
function comparesChoices(constraint: Constraint): boolean {
  const comparison = parseComparison(constraint)
  return comparison !== undefined && Number.isNaN(Number(comparison.operand))
}

/** With no tools to check it against, a rule is refused if it cannot be read without them. */
export function bindRule(
  rule: Rule,
  place: string,
  tools: readonly Declared[] | undefined,
  warn = warnOnConsole,
): Rule {
  const { forbidden } = rule
  if (!forbidden) return rule
  const feedback = { fail: failAt(place), warn: (problem: string) => warn(`${place}: ${problem}`) }
  if (tools) {
    const bound = forbidden.map((pattern) => bindPattern('forbidden', pattern, tools, feedback))
    return { ...rule, forbidden: bound }
  }
  const constraints = forbidden.flatMap(constraintsIn).flatMap(withInnerConstraints)
  const unreadable = constraints.find(comparesChoices)
  if (unreadable)
    feedback.fail(
      `${quote(unreadable)} needs the tool's list of choices; load it with loadRules(sources, { tools }), or list the values`,
    )
  return rule
}

const listSchema = z
  .array(z.unknown(), 'must be a list of rules; for a file, await loadRules(file)')
  .min(1)

/** Rules in code, as they were written or as they were loaded. */
export function rulesFromList(given: unknown, caller: string): Rule[] {
  const entries = validate(listSchema, given, `${caller}: rules`).map((value, index) => ({
    value,
    place: `${caller}: rule ${index + 1}`,
  }))
  return parseRules(entries).map(({ value, place }) => bindRule(value, place, undefined))
}

/** A symbol, so that JSON leaves it out. A registered one, since the package may be loaded twice. */
const TOOLS = Symbol.for('sentrybench.tools')

/** The rule, carrying the tools that it was loaded with. A log alone does not say which are consequential. */
export function withTools(rule: Rule, tools: readonly Tool[]): Rule {
  const loaded = { ...rule, [TOOLS]: tools }
  return loaded
}

/** The tools that any of these rules carries. */
export function toolsOfRules(rules: readonly object[]): readonly Tool[] | undefined {
  const loaded = rules.find((rule): rule is { [TOOLS]: readonly Tool[] } => TOOLS in rule)
  return loaded?.[TOOLS]
}
