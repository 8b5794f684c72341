import type { ErrorObject } from 'ajv'
import { partition } from 'es-toolkit'
import type { z } from 'zod'
import type { JsonSchema } from '../tool.js'
import { groupBy } from '../util/collections.js'
import { type ArgumentInfo, argumentsOf } from './arguments.js'

// Turns Ajv's errors into the issues that zod reports for the same mistakes, in the same order. So an
// agent reads the same text whichever way a tool is written. Recordings hold that text, so it must not change.

type Issue = z.core.$ZodRawIssue

/** After one of these, a value is of the wrong kind altogether, and its limits are beside the point. */
const WRONG_KIND = ['enum', 'const', 'type', 'anyOf', 'oneOf']

/** A branch of a union that fails on one of these is not described to the agent. */
const FAR_MISS = [...WRONG_KIND, 'required', 'maxItems']

const BOUNDS: Record<string, { side: 'lower' | 'upper'; origin: string }> = {
  minimum: { side: 'lower', origin: 'number' },
  exclusiveMinimum: { side: 'lower', origin: 'number' },
  minLength: { side: 'lower', origin: 'string' },
  minItems: { side: 'lower', origin: 'array' },
  maximum: { side: 'upper', origin: 'number' },
  exclusiveMaximum: { side: 'upper', origin: 'number' },
  maxLength: { side: 'upper', origin: 'string' },
  maxItems: { side: 'upper', origin: 'array' },
}

/** How zod says that a value fits none of several forms. */
const FITS_NO_FORM = { code: 'invalid_union', errors: [] }

const isUnion = ({ keyword }: ErrorObject): boolean => keyword === 'anyOf' || keyword === 'oneOf'

const isWithin = (inner: ErrorObject, outer: ErrorObject): boolean =>
  `${inner.instancePath}/`.startsWith(`${outer.instancePath}/`)

/** If the value is of the right kind for just one branch, that branch's errors. Otherwise the union's own. */
function explainUnion(union: ErrorObject, branchErrors: ErrorObject[]): ErrorObject[] {
  const [ruledOut, others] = partition(
    branchErrors,
    (error) => error.keyword === 'type' && error.instancePath === union.instancePath,
  )
  const branchesLeft = (union.schema as unknown[]).length - ruledOut.length
  const isNearMiss =
    union.keyword === 'anyOf' &&
    branchesLeft === 1 &&
    others.length > 0 &&
    !others.some(({ keyword }) => FAR_MISS.includes(keyword))
  return isNearMiss ? others : [union]
}

/** Ajv lists the errors of every branch of a union, and then one for the union itself. */
function collapseUnions(errors: ErrorObject[]): ErrorObject[] {
  const kept: ErrorObject[] = []
  for (const error of errors) {
    if (isUnion(error)) {
      const firstOfBranches = kept.findLastIndex((earlier) => !isWithin(earlier, error)) + 1
      const branchErrors = kept.splice(firstOfBranches)
      for (const explanation of explainUnion(error, branchErrors)) kept.push(explanation)
    } else {
      kept.push(error)
    }
  }
  return kept
}

/** Of a list that is too long, only its length is reported. */
function withoutItemsOfLongLists(errors: ErrorObject[]): ErrorObject[] {
  const tooLong = errors.filter(({ keyword }) => keyword === 'maxItems')
  const longLists = new Set(tooLong.map(({ instancePath }) => instancePath))
  return errors.filter(({ instancePath }) => {
    const parents = [...instancePath.matchAll(/\//g)].map(({ index }) =>
      instancePath.slice(0, index),
    )
    return !parents.some((parent) => longLists.has(parent))
  })
}

function typeMistake(expected: unknown, value: unknown): object {
  const [type, ...others] = [expected].flat()
  if (others.length > 0) return FITS_NO_FORM
  if (type !== 'integer') return { code: 'invalid_type', expected: type }
  return { code: 'invalid_type', expected: typeof value === 'number' ? 'int' : 'number' }
}

function enumMistake(values: unknown[]): object {
  const isPlainList = values.length === 1 || values.every((value) => typeof value === 'string')
  return isPlainList ? { code: 'invalid_value', values } : FITS_NO_FORM
}

/** What zod calls this mistake. A keyword that zod lacks keeps Ajv's words. */
function mistakeIn({ keyword, schema, data, message }: ErrorObject): object {
  const bound = BOUNDS[keyword]
  if (bound) {
    const inclusive = !keyword.startsWith('exclusive')
    return bound.side === 'lower'
      ? { code: 'too_small', origin: bound.origin, minimum: schema, inclusive }
      : { code: 'too_big', origin: bound.origin, maximum: schema, inclusive }
  }
  switch (keyword) {
    case 'type':
      return typeMistake(schema, data)
    case 'enum':
      return enumMistake(schema as unknown[])
    case 'const':
      return enumMistake([schema])
    case 'multipleOf':
      return { code: 'not_multiple_of', divisor: schema }
    case 'pattern':
      return { code: 'invalid_format', format: 'regex', pattern: asLiteral(schema as string) }
    case 'anyOf':
    case 'oneOf':
      return FITS_NO_FORM
    default:
      return { code: 'custom', message }
  }
}

/** zod measures whatever has a length, so a text that is sent in place of a list may be too long as well. */
function lengthMistakesIn({ keyword, schema, data, parentSchema = {} }: ErrorObject): object[] {
  if (keyword !== 'type' || Array.isArray(schema)) return []
  if (typeof data !== 'string' && !Array.isArray(data)) return []
  const origin = typeof data === 'string' ? 'string' : 'array'
  const minimum = parentSchema.minLength ?? parentSchema.minItems ?? 0
  const maximum = parentSchema.maxLength ?? parentSchema.maxItems ?? Infinity
  if (data.length < minimum) return [{ code: 'too_small', origin, minimum, inclusive: true }]
  if (data.length > maximum) return [{ code: 'too_big', origin, maximum, inclusive: true }]
  return []
}

/** A pattern as JavaScript prints it: between slashes, with its own slashes escaped. */
function asLiteral(pattern: string): string {
  const escaped = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\//gs, (piece) =>
    piece === '/' ? '\\/' : piece,
  )
  return `/${escaped}/`
}

/** The keys that a JSON Pointer takes through the arguments. An index in a list is a number. */
function keysOf(pointer: string, args: unknown): PropertyKey[] {
  const keys: PropertyKey[] = []
  let value = args
  for (const step of pointer.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
    keys.push(Array.isArray(value) ? Number(key) : key)
    value = Object(value)[key]
  }
  return keys
}

/** The issues of one value, from all of Ajv's errors about it. */
function issuesAt(path: PropertyKey[], errors: ErrorObject[]): object[] {
  const withKeyword = (keyword: string): ErrorObject[] =>
    errors.filter((error) => error.keyword === keyword)
  const input = errors[0]?.data

  const [wrongKind] = WRONG_KIND.flatMap(withKeyword)
  if (wrongKind) {
    const mistakes = [mistakeIn(wrongKind), ...lengthMistakesIn(wrongKind)]
    return mistakes.map((mistake) => ({ ...mistake, path, input }))
  }

  const issues: object[] = []
  const unknownKeys: unknown[] = []
  for (const error of errors) {
    const { missingProperty, additionalProperty } = error.params
    if (error.keyword === 'required')
      issues.push({ code: 'custom', path: [...path, missingProperty], message: 'is missing' })
    else if (error.keyword === 'additionalProperties') unknownKeys.push(additionalProperty)
    else issues.push({ ...mistakeIn(error), path, input })
  }
  if (unknownKeys.length > 0)
    issues.push({ code: 'unrecognized_keys', keys: unknownKeys, path, input })
  return issues
}

/** Ranks each step of a path: a field by where it is declared, and an item by its index. */
function ranksOf(path: PropertyKey[], root: ArgumentInfo): number[] {
  const ranks: number[] = []
  let parent = root
  for (const key of path) {
    if (typeof key === 'string') {
      ranks.push(parent.fields.includes(key) ? parent.fields.indexOf(key) : parent.fields.length)
      parent = parent.field(key)
    } else {
      ranks.push(Number(key))
    }
  }
  // What is wrong with a list or an object comes after what is wrong inside it.
  return [...ranks, Number.MAX_SAFE_INTEGER]
}

function compareRanks(left: number[], right: number[]): number {
  const differences = left.map((rank, step) => rank - (right[step] ?? rank))
  return differences.find((difference) => difference !== 0) ?? 0
}

/** `errors` come from an Ajv with `allErrors` and `verbose`. */
export function toZodIssues(errors: ErrorObject[], args: unknown, schema: JsonSchema): Issue[] {
  const reported = collapseUnions(withoutItemsOfLongLists(errors))
  const byValue = groupBy(reported, ({ instancePath }) => instancePath)
  const issues = [...byValue].flatMap(([pointer, own]) => issuesAt(keysOf(pointer, args), own))
  const root = argumentsOf({ parameters: schema })
  return (issues as Issue[])
    .map((issue) => ({ issue, ranks: ranksOf(issue.path ?? [], root) }))
    .sort((left, right) => compareRanks(left.ranks, right.ranks))
    .map(({ issue }) => issue)
}
