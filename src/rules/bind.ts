import { isEqual, isUndefined, mapValues, noop, omitBy } from 'es-toolkit'
import { z } from 'zod'
import type { Pattern, Rule } from '../core/pattern.js'
import { constraintsIn, sourcesIn, toolsIn } from '../core/pattern.js'
import type { Tool } from '../core/tool.js'
import { argumentsOf } from '../core/tools/arguments.js'
import type { Fail } from '../core/util/errors.js'
import { failAt, quote, suggest, warnOnConsole } from '../core/util/errors.js'
import { namesOf } from '../core/util/named.js'
import { processWide } from '../core/util/process-wide.js'
import { validate } from '../core/util/validate.js'
import type { Feedback } from './bind-args.js'
import { bindArgs, warnOfPhrases } from './bind-args.js'
import { parseComparison } from './constraints.js'
import { pathIn } from './origin.js'
import { parseRules } from './schema.js'

type Declared = Pick<Tool, 'name' | 'parameters' | 'consequential'>

/** Checks a pattern's names against the tools, since a misspelt one would never match and so never fail. */
export function bindPattern(
  key: string,
  pattern: Pattern,
  tools: readonly Declared[],
  feedback: Feedback,
  earlierTools = tools,
): Pattern {
  const { args, sum, per, before, after, reply, lastMessage, consequential } = pattern
  const { fail, warn } = feedback
  warnOfPhrases(reply, (problem) => warn(`a reply ${problem}`))
  warnOfPhrases(lastMessage, (problem) => warn(`the last message ${problem}`))

  const paths = Object.keys({ ...args, ...sum })
  const hasPaths = (tool: Declared): boolean =>
    paths.every((path) => argumentsOf(tool).fields.includes(path.split('.')[0] ?? ''))
  const own =
    pattern.tool === undefined
      ? tools.filter((tool) => tool.consequential === consequential && hasPaths(tool))
      : toolsIn(pattern).map((name) => findTool(key, name, tools, fail))
  if (consequential !== undefined && own.length === 0)
    fail(
      `${key} has consequential: ${consequential}, and no such tool ${paths.length > 0 ? `has ${paths.join(' and ')}` : 'is declared'}; name the tool`,
    )

  const ordered = mapValues(omitBy({ before, after }, isUndefined), (patterns = [], kind) =>
    patterns.map((each) => bindPattern(kind, each, earlierTools, feedback)),
  )
  const counted = [pattern, ...(before ?? []), ...(after ?? [])].flatMap(toolsIn)
  for (const name of per ? counted : [])
    bindArgs(
      { [per as string]: { matches: '' } },
      findTool(key, name, earlierTools, fail),
      feedback,
    )
  for (const tool of sum ? own : []) bindArgs(sum ?? {}, tool, { fail, warn: noop })
  const [bound, ...others] = args ? own.map((tool) => bindArgs(args, tool, feedback)) : []
  if (others.some((each) => !isEqual(each, bound)))
    fail(`${key} has args that mean something else for each of its tools; write a pattern for each`)
  const whole = { ...pattern, ...(bound && { args: bound }), ...ordered }
  for (const source of sourcesIn(whole)) {
    const known = ['user', 'system', ...namesOf(earlierTools)]
    if (
      !known.some((name, at) => pathIn(source, at < 2 ? name : `tool ${name}`) !== undefined) ||
      /[[\]]|\.(\.|$)/.test(source)
    )
      fail(
        `from names ${quote(source)}, which is not user, system, a tool, or a tool and its fields joined by dots; ${suggest(source.replace(/[.[].*/, ''), known)}`,
      )
  }
  return whole
}

export function findTool<T extends Declared>(
  key: string,
  name: string,
  tools: readonly T[],
  fail: Fail,
): T {
  return (
    tools.find((tool) => tool.name === name) ??
    fail(
      `${key} names the tool ${quote(name)}, which is not on offer; ${suggest(name, namesOf(tools))}`,
    )
  )
}

/** With no tools to check it against, a rule is refused if it cannot be read without them. */
export function bindRule(
  rule: Rule,
  place: string,
  tools: readonly Declared[] | undefined,
  warn = warnOnConsole,
): Rule {
  const feedback = { fail: failAt(place), warn: (problem: string) => warn(`${place}: ${problem}`) }
  if (!rule.forbidden) return rule
  if (tools)
    return {
      ...rule,
      forbidden: rule.forbidden.map((each) => bindPattern('forbidden', each, tools, feedback)),
    }
  const byChoices = rule.forbidden
    .flatMap(constraintsIn)
    .find((each) => Number.isNaN(Number(parseComparison(each)?.operand ?? 0)))
  if (byChoices)
    feedback.fail(
      `${quote(byChoices)} needs the tool's list of choices; load it with loadRules(sources, { tools }), or list the values`,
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

/** The tools that each rule was loaded with, so that a matcher can tell which are consequential. */
export const toolsOfRule = processWide('toolsOfRule', () => new WeakMap<object, readonly Tool[]>())
