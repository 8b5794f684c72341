import { isPlainObject } from 'es-toolkit'
import { z } from 'zod'
import type { Constraint, Located, Pattern, RequiredCall, Rule } from '../core/index.js'
import {
  byShape,
  closedObject,
  failAt,
  hasOperators,
  holdsRounded,
  isRecord,
  isRounded,
  listOf,
  lookupSchema,
  nameSchema,
  patternShape,
  quote,
  ruleActionSchema,
  validate,
} from '../core/index.js'
import { allOperatorsIn, withInnerConstraints } from './constraints.js'
import {
  constraintSchema,
  isReservedName,
  OPERATOR_NAMES,
  operatorNamed,
  operatorsIn,
} from './operators.js'
import type { Place } from './pattern-problems.js'
import { isPrerequisite, patternProblem } from './pattern-problems.js'

// Patterns as people write them.

/** Lets people write a string in place of an object, as the value of its main key. */
export function orString<T>(key: string, object: z.ZodType<T>): z.ZodType<T> {
  const expand = (value: unknown): unknown => (typeof value === 'string' ? { [key]: value } : value)
  return z.preprocess(expand, object.meta({ orString: true }))
}

/** Refuses a value for which `problemOf` gives a message. */
export function refusing<T>(
  schema: z.ZodType<T>,
  problemOf: (value: T) => string | undefined,
): z.ZodType<T> {
  return schema.superRefine((value, context) => {
    if (context.issues.length > 0) return
    const problem = problemOf(value)
    if (problem) context.addIssue(problem)
  })
}

export const ROUNDED = 'has a number too long to be read exactly; put it in quotes'

const isEmpty = (constraint: Constraint): boolean =>
  hasOperators(constraint) && operatorsIn(constraint).length === 0

function constraintProblem(constraint: Constraint): string | undefined {
  if (holdsRounded(constraint)) return ROUNDED
  if (withInnerConstraints(constraint).some(isEmpty))
    return `is empty; give a value, or one of ${OPERATOR_NAMES.join(', ')}`
  return allOperatorsIn(constraint)
    .map(({ operator, operand }) => operator.problem?.(operand))
    .find((problem) => problem !== undefined)
}

const writtenConstraint = refusing(constraintSchema, constraintProblem)

/**
 * Whether an object holds an argument's fields, as `{ drug: x }` and `{ from: a, to: b }` do.
 * A lone `{ from: a }` is taken for an operator until `bindArgs` sees the tool's schema.
 */
function holdsFields(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || Object.keys(value).some(isReservedName)) return false
  return Object.entries(value).some(([key, operand]) => !couldBeOperator(key, operand))
}

/** `{ host: { name: x } }` is a path, since `host` takes no object. */
function couldBeOperator(key: string, operand: unknown): boolean {
  const operator = operatorNamed(key)
  if (!operator) return false
  // A mistake in an inner constraint is reported as that, and not as an unknown field.
  if (operator.inner || !isRecord(operand)) return true
  return operator.schema.safeParse(operand).success
}

/** `{ order: { drug: x } }` means `{ "order.drug": x }`. */
function flattenPaths(args: Record<string, unknown>, prefix = ''): [string, unknown][] {
  return Object.entries(args).flatMap(([name, value]): [string, unknown][] => {
    const path = prefix + name
    return holdsFields(value) ? flattenPaths(value, `${path}.`) : [[path, value]]
  })
}

export const argsSchema = z.preprocess(
  (args) => (isPlainObject(args) ? Object.fromEntries(flattenPaths(args)) : args),
  z.record(z.string(), writtenConstraint).meta({ orNested: true }),
)

/** Nobody expects a whole reply to equal some words, so bare words mean "contains". */
function asSearch(reply: Constraint): Constraint {
  if (!hasOperators(reply)) return { contains: reply }
  return reply.not === undefined ? reply : { ...reply, not: asSearch(reply.not) }
}

const wordsSchema = refusing(constraintSchema.transform(asSearch), constraintProblem).optional()

const variableSchema = z
  .string()
  .regex(/^(?!(args|now)$)[a-z_]\w*$/i, 'must be a word other than args and now, such as order')

/** The schema of `before` or `after`, for a pattern in the place `outer`. */
function writtenPrerequisites(kind: Place, outer: Place): z.ZodOptional<z.ZodType<Pattern[]>> {
  if (isPrerequisite(outer)) return z.never({ error: 'cannot be nested' }).optional()
  return listOf(writtenPattern(kind), 1).optional()
}

export function writtenPattern(place: Place): z.ZodType<Pattern> {
  const object = closedObject({
    ...patternShape,
    args: argsSchema.optional(),
    result: argsSchema.optional().describe("In before and after: the call's JSON result"),
    sum: argsSchema
      .optional()
      .describe("A limit on an argument's total, over this call and earlier ones"),
    reply: wordsSchema.describe("In place of tool: the agent's words"),
    lastMessage: wordsSchema.describe("The user's latest message"),
    lastReply: wordsSchema.describe("The agent's words before that message"),
    with: z
      .record(variableSchema, orString('tool', lookupSchema))
      .optional()
      .describe('Names for earlier results, for if'),
    before: writtenPrerequisites('before', place).describe(
      'Matches only while no such call has succeeded',
    ),
    after: writtenPrerequisites('after', place).describe(
      'Matches only once such a call has succeeded',
    ),
  })
  const checked = refusing<Pattern>(object, (pattern) => patternProblem(pattern, place))
  return orString('tool', checked)
}

/** One pattern for each of its tools. What an agent must or may do is always told by single tools. */
export const byTool = (pattern: Pattern): Pattern[] =>
  Array.isArray(pattern.tool) ? pattern.tool.map((tool) => ({ ...pattern, tool })) : [pattern]

/** A bare tool is kept as its name, since only a pattern can be misdirected. */
function shortest(pattern: Pattern): string | Pattern {
  const isBare = Object.entries(pattern).every(
    ([key, value]) => key === 'tool' || value === undefined,
  )
  return isBare && typeof pattern.tool === 'string' ? pattern.tool : pattern
}

export function writtenDemand(place: Place): z.ZodType<RequiredCall> {
  const toChoices = (patterns: Pattern[]): RequiredCall => patterns.flatMap(byTool).map(shortest)
  const one = writtenPattern(place).transform((pattern) =>
    Array.isArray(pattern.tool) ? toChoices([pattern]) : shortest(pattern),
  )
  const several = z.array(writtenPattern(place)).min(1).transform(toChoices)
  return byShape<RequiredCall>((value) => (Array.isArray(value) ? several : one))
}

export const secretSchema = z.preprocess(
  (value, context) => {
    if (isRounded(value)) context.addIssue(ROUNDED)
    return typeof value === 'number' ? String(value) : value
  },
  z.string().regex(/[\p{L}\p{N}]/u, 'must hold a letter or a digit'),
)

/** In the user's own data null is a value, and in a constraint it is a mistake to report. */
const KEEP_NULLS = [
  'world',
  'returns',
  'content',
  'args',
  'when',
  'reply',
  'result',
  'sum',
  'lastMessage',
  'lastReply',
]

/** In YAML a key with nothing after it is null, and exports write it too. Both mean "not set". */
export function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropNulls)
  if (!isPlainObject(value)) return value
  const kept: [string, unknown][] = []
  for (const [key, item] of Object.entries(value)) {
    // A tool may return null.
    const isNullResult = key === 'returns' && !value.error
    if (item === null && !isNullResult) continue
    kept.push([key, KEEP_NULLS.includes(key) ? item : dropNulls(item)])
  }
  return Object.fromEntries(kept)
}

export const writtenRule = closedObject({
  name: z.preprocess((name) => (typeof name === 'number' ? String(name) : name), nameSchema),
  action: ruleActionSchema
    .optional()
    .describe('What enforce does about a call that would break it'),
  forbidden: listOf(writtenPattern('forbidden'), 1).optional().describe('What must not happen'),
  confidential: listOf(secretSchema, 1)
    .optional()
    .describe('Text that no reply and no consequential call may hold'),
}).refine((rule) => rule.forbidden ?? rule.confidential, 'needs forbidden or confidential')

/** Checks rules as they were written, or as they were loaded. */
export function parseRules(entries: readonly Located[]): (Located & { value: Rule })[] {
  const names = new Set<string>()
  return entries.map(({ value, place: where }) => {
    const place = isRecord(value) && value.name ? `${where} (${quote(value.name)})` : where
    const rule = validate(writtenRule, dropNulls(value), place)
    if (names.has(rule.name))
      failAt(place)('an earlier rule has this name; give one of them another')
    names.add(rule.name)
    return { value: rule, place }
  })
}
