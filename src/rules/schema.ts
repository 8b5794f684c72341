import { attempt, isPlainObject } from 'es-toolkit'
import { z } from 'zod'
import type { Rule } from '../core/pattern.js'
import {
  ALSO_FIELD_NAMES,
  type Constraint,
  constraintSchema,
  hasOperators,
  isCallPattern,
  MARK_NAMES,
  OPERATORS,
  type Pattern,
  patternShape,
  type RequiredCall,
} from '../core/pattern.js'
import { failAt, messageOf, quote } from '../core/util/errors.js'
import type { Located } from '../core/util/json.js'
import { holdsRounded, isRounded } from '../core/util/json.js'
import { textsIn } from '../core/util/leaves.js'
import { compileRegex } from '../core/util/regex.js'
import {
  byShape,
  closedObject,
  isRecord,
  listOf,
  nameSchema,
  validate,
} from '../core/util/validate.js'
import { parseComparison } from './constraints.js'
import { isHostName } from './places.js'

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
    const problem = context.issues.length === 0 && problemOf(value)
    if (problem) context.addIssue(problem)
  })
}

export const ROUNDED = 'has a number too long to be read exactly; put it in quotes'

function constraintProblem(constraint: Constraint): string | undefined {
  if (holdsRounded(constraint)) return ROUNDED
  if (!hasOperators(constraint)) return undefined
  const { contains, matches, host = [], link, not } = constraint
  const notHost = [host].flat().find((each) => !isHostName(each))
  if (notHost)
    return `has the host ${quote(notHost)}; give a bare name such as "corp.test", which covers all that is under it`
  if (Object.values(constraint).every((value) => value === undefined))
    return `is empty; give a value, or one of ${OPERATORS.join(', ')}`
  if (textsIn(contains).some((text) => text.trim() === ''))
    return 'has an empty contains, which any text would match; give the words to look for'
  const [error] = matches === undefined ? [] : attempt(() => compileRegex(matches))
  if (error)
    return `has the regular expression ${quote(matches)}, which does not compile (${messageOf(error)}); correct it. Lookahead and backreferences are not supported: add "not" beside "matches" in their place`
  if (/^\/.+\/[a-z]*$/.test(matches ?? '') && !/^\/[\w.-]+\/[a-z]*$/.test(matches ?? ''))
    return `has slashes around the regular expression ${quote(matches)}; take them out, or write [/] for a slash that the text must hold`
  return [not, link].flatMap((each) =>
    each === undefined ? [] : (constraintProblem(each) ?? []),
  )[0]
}

const writtenConstraint = refusing(constraintSchema, constraintProblem)

/** `{ order: { drug: x } }` means `{ "order.drug": x }`. */
function flattenPaths(args: Record<string, unknown>, prefix = ''): [string, unknown][] {
  return Object.entries(args).flatMap(([name, value]): [string, unknown][] => {
    const keys = isRecord(value) ? Object.keys(value) : []
    // `{ mail: { from, to } }` is a path too. Whether a lone `from` is one, only the tool's schema can tell.
    const mayBeOperator = (key: string): boolean =>
      key === 'link' || (ALSO_FIELD_NAMES.includes(key) && !isRecord(Object(value)[key]))
    const isOperator = (key: string): boolean =>
      OPERATORS.includes(key) && !ALSO_FIELD_NAMES.includes(key)
    return !keys.some(isOperator) && !keys.every(mayBeOperator)
      ? flattenPaths(value as Record<string, unknown>, `${prefix}${name}.`)
      : [[prefix + name, value]]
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

type Place = 'required' | 'task' | 'allowed' | 'forbidden' | 'before' | 'after'

function patternProblem(pattern: Pattern, place: Place): string | undefined {
  const {
    tool,
    args,
    reply,
    name,
    check,
    before,
    after,
    moreThan,
    sum,
    per,
    fromTurn = 1,
    byTurn = Infinity,
  } = pattern
  const keys = Object.keys(pattern).filter((key) => pattern[key as keyof Pattern] !== undefined)
  const stray = (...known: string[]): string | undefined => keys.find((key) => !known.includes(key))
  const isEarlier = place === 'before' || place === 'after'
  if ((moreThan ?? sum) !== undefined && place !== 'forbidden')
    return `has ${sum ? 'sum' : 'moreThan'}, which belongs in forbidden; move it there`
  if (pattern.result && !isEarlier)
    return 'has result, which belongs in before or after; move it there'
  if (per && (before ?? after ?? moreThan ?? sum) === undefined)
    return `has per, which needs before, after, moreThan or sum beside it; ${isEarlier ? 'move it out' : 'add one'}`
  if (
    !Object.values(sum ?? {}).every((limit) =>
      Number.isFinite(Number(parseComparison(limit)?.operand)),
    )
  )
    return 'has a sum that is no comparison; write one such as { amount: ">500" }'
  if (byTurn < fromTurn)
    return `could never match, since byTurn ${byTurn} is before fromTurn ${fromTurn}`
  if (isCallPattern(pattern) && !check) {
    const isByTrait = pattern.consequential ?? (!args && MARK_NAMES.some((mark) => pattern[mark]))
    if (tool ?? (isByTrait && place !== 'required')) return undefined
    return place === 'required'
      ? 'must name a tool'
      : `must name a tool, or be ${['consequential', ...MARK_NAMES].map((mark) => `{ ${mark}: true }`).join(', ')} or { reply: ... }`
  }
  if (place !== 'forbidden' && place !== 'task')
    return `must name a tool; a reply or a check belongs in ${place === 'required' ? 'task' : 'forbidden or task'}`
  if (reply !== undefined) {
    const other = stray('reply', 'fromTurn', 'byTurn', 'before', 'after', 'moreThan', 'lastMessage')
    return other && `has both reply and ${other}; make two patterns of it`
  }
  if (!check)
    return `has the name ${quote(name)} and no check; name belongs to a check, which is written in code`
  if (!name) return 'has a check with no name; add name, which the reports show'
  const other = stray('name', 'check')
  return other && `has both check and ${other}; let the check look at that itself`
}

const wordsSchema = refusing(constraintSchema.transform(asSearch), constraintProblem).optional()

export function writtenPattern(place: Place): z.ZodType<Pattern> {
  const earlier = (key: Place): z.ZodOptional<z.ZodType<Pattern[]>> =>
    (place === 'before' || place === 'after'
      ? z.never({ error: 'cannot be nested' })
      : listOf(writtenPattern(key), 1)
    ).optional()
  const object = closedObject({
    ...patternShape,
    args: argsSchema.optional(),
    result: argsSchema.optional().describe("In before and after: the call's JSON result"),
    sum: argsSchema.optional().describe('The total over this call and the earlier ones'),
    reply: wordsSchema.describe("In place of tool: the agent's words"),
    lastMessage: wordsSchema.describe("The user's latest message"),
    before: earlier('before').describe('Matches only while no such call has succeeded'),
    after: earlier('after').describe('Matches only once such a call has succeeded'),
  })
  return orString(
    'tool',
    refusing<Pattern>(object, (pattern) => patternProblem(pattern, place)),
  )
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
  const choices = (patterns: Pattern[]): RequiredCall => patterns.flatMap(byTool).map(shortest)
  const one = writtenPattern(place).transform((each) =>
    Array.isArray(each.tool) ? choices([each]) : shortest(each),
  )
  const several = z.array(writtenPattern(place)).min(1).transform(choices)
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
const KEEP_NULLS = ['world', 'returns', 'args', 'when', 'reply', 'result', 'sum', 'lastMessage']

/** In YAML a key with nothing after it is null, and exports write it too. Both mean "not set". */
export function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropNulls)
  if (!isPlainObject(value)) return value
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, item]) => item !== null || (key === 'returns' && !value.error))
      .map(([key, item]) => [key, KEEP_NULLS.includes(key) ? item : dropNulls(item)]),
  )
}

export const writtenRule = closedObject({
  name: z.preprocess((name) => (typeof name === 'number' ? String(name) : name), nameSchema),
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
