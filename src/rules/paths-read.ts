import { uniqBy } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Pattern, Rule } from '../core/index.js'
import {
  executedCalls,
  pathAfter,
  prerequisitesOf,
  quote,
  readResult,
  toolsIn,
  valuesAt,
  worked,
} from '../core/index.js'
import { sourcesIn } from './constraints.js'
import { expressionOf } from './expressions/expression.js'
import { type Field, hasField, pathOf } from './expressions/fields.js'

// A rule that reads a path which no call has can never fire, so "never broken" would say nothing.

/** A path that a rule reads in the arguments or the results of some tools. */
export interface PathRead {
  rule: string
  part: 'arguments' | 'result'
  path: string
  /** Empty for any tool. */
  tools: string[]
  /** If an `if` reads it: the exact way there. */
  field?: Field
}

function pathsOfCondition(rule: string, pattern: Pattern): PathRead[] {
  if (pattern.if === undefined) return []
  const reads = expressionOf(pattern).fields.flatMap((field): PathRead[] => {
    const read = { rule, path: pathOf(field), field }
    const lookup = pattern.with?.[field.variable]
    if (lookup) return [{ ...read, part: 'result', tools: toolsIn(lookup) }]
    return field.variable === 'args'
      ? [{ ...read, part: 'arguments', tools: toolsIn(pattern) }]
      : []
  })
  return uniqBy(reads, describeMissingPath)
}

function pathsOfPattern(rule: string, pattern: Pattern): PathRead[] {
  const { args, sum, per } = pattern
  const prerequisites = prerequisitesOf(pattern)
  const read = (part: PathRead['part'], paths: string[], of: Pattern): PathRead[] =>
    paths.map((path) => ({ rule, part, path, tools: toolsIn(of) }))
  const perPaths = per ? [per] : []
  return [
    ...read('arguments', [...Object.keys({ ...args, ...sum }), ...perPaths], pattern),
    ...prerequisites.flatMap((each) => [
      ...read('arguments', [...Object.keys(each.args ?? {}), ...perPaths], each),
      ...read('result', Object.keys(each.result ?? {}), each),
    ]),
    ...[pattern, ...prerequisites].flatMap((each) => pathsOfCondition(rule, each)),
    ...sourcesIn(pattern).flatMap((source) => {
      const [tool = ''] = source.split('.')
      const path = pathAfter(tool, source)
      return path ? read('result', [path], { tool }) : []
    }),
  ]
}

export const pathsReadBy = (rules: readonly Rule[]): PathRead[] =>
  rules.flatMap(({ name, forbidden = [] }) =>
    forbidden.flatMap((each) => pathsOfPattern(name, each)),
  )

/** Whether any call in the ledger has the path. Undefined if its tools never ran, or never worked. */
export function hasPath(ledger: readonly LedgerEvent[], read: PathRead): boolean | undefined {
  const { part, path, tools, field } = read
  const calls = executedCalls(ledger).filter(
    ({ tool }) => tools.length === 0 || tools.includes(tool),
  )
  const partOf = (call: CallEvent): unknown =>
    part === 'result' ? readResult(call.result) : call.args
  const couldHaveIt = calls.filter((call) => part === 'arguments' || worked(call))
  if (field) return hasField(couldHaveIt.map(partOf), field)
  if (calls.some((call) => valuesAt(partOf(call), path).some((value) => value !== undefined)))
    return true
  return couldHaveIt.length > 0 ? false : undefined
}

export function describeMissingPath({ rule, part, path, tools }: PathRead): string {
  const remedy =
    part === 'result'
      ? 'correct the path, or in a test give the tool a result that has it'
      : 'correct it, or declare the tool in the config'
  return `the rule ${quote(rule)} could not be checked: no call of ${tools.join(' or ') || 'any tool'} had ${quote(path)} in its ${part}; ${remedy}`
}
