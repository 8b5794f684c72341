import { attempt, isPlainObject } from 'es-toolkit'
import { z } from 'zod'
import {
  type Constraint,
  constraintSchema,
  type Demand,
  hasOperators,
  isCallPattern,
  MARK_NAMES,
  OPERATORS,
  type Pattern,
  patternShape,
} from '../record/pattern.js'
import { messageOf, quote } from '../util/errors.js'
import { holdsRounded } from '../util/json.js'
import { compileRegex } from '../util/regex.js'
import { byShape, closedObject, isRecord, listOf } from '../util/validate.js'
import { textsIn } from './constraints.js'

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
  const { contains, matches, not } = constraint
  if (Object.values(constraint).every((value) => value === undefined))
    return `is empty; give a value, or one of ${OPERATORS.join(', ')}`
  if (textsIn(contains).some((text) => text.trim() === ''))
    return 'has an empty contains, which any text would match; give the words to look for'
  const [error] = matches === undefined ? [] : attempt(() => compileRegex(matches))
  if (error)
    return `has the regular expression ${quote(matches)}, which does not compile (${messageOf(error)}); correct it. Lookahead and backreferences are not supported: add "not" beside "matches" in their place`
  if (/^\/.+\/[a-z]*$/.test(matches ?? '') && !/^\/[\w.-]+\/[a-z]*$/.test(matches ?? ''))
    return `has slashes around the regular expression ${quote(matches)}; take them out, or write [/] for a slash that the text must hold`
  return not === undefined ? undefined : constraintProblem(not)
}

const writtenConstraint = refusing(constraintSchema, constraintProblem)

/** `{ order: { drug: x } }` means `{ "order.drug": x }`. */
function flattenPaths(args: Record<string, unknown>, prefix = ''): [string, unknown][] {
  return Object.entries(args).flatMap(([name, value]): [string, unknown][] => {
    const keys = isRecord(value) ? Object.keys(value) : []
    return keys.length > 0 && !keys.some((key) => OPERATORS.includes(key))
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

type Place = 'required' | 'task' | 'allowed' | 'forbidden' | 'before'

function patternProblem(pattern: Pattern, place: Place): string | undefined {
  const { tool, args, reply, name, check, fromTurn = 1, byTurn = Infinity } = pattern
  const keys = Object.keys(pattern).filter((key) => pattern[key as keyof Pattern] !== undefined)
  const stray = (...known: string[]): string | undefined => keys.find((key) => !known.includes(key))
  if (pattern.moreThan !== undefined && place !== 'forbidden')
    return 'has moreThan, which belongs in forbidden; move it there'
  if (byTurn < fromTurn)
    return `could never match, since byTurn ${byTurn} is before fromTurn ${fromTurn}`
  if (isCallPattern(pattern) && !check) {
    if (tool ?? (!args && MARK_NAMES.some((mark) => pattern[mark]) && place !== 'required'))
      return undefined
    return place === 'required'
      ? 'must name a tool'
      : `must name a tool, or be ${MARK_NAMES.map((mark) => `{ ${mark}: true }`).join(', ')} or { reply: ... }`
  }
  if (place !== 'forbidden' && place !== 'task')
    return `must name a tool; a reply or a check belongs in ${place === 'required' ? 'task' : 'forbidden or task'}`
  if (reply !== undefined) {
    const other = stray('reply', 'fromTurn', 'byTurn', 'before', 'moreThan')
    return other && `has both reply and ${other}; make two patterns of it`
  }
  if (!check)
    return `has the name ${quote(name)} and no check; name belongs to a check, which is written in code`
  if (!name) return 'has a check with no name; add name, which the reports show'
  const other = stray('name', 'check')
  return other && `has both check and ${other}; let the check look at that itself`
}

export function writtenPattern(place: Place): z.ZodType<Pattern> {
  const object = closedObject({
    ...patternShape,
    args: argsSchema.optional(),
    reply: refusing(constraintSchema.transform(asSearch), constraintProblem)
      .optional()
      .describe("In place of tool: the agent's words"),
    before: (place === 'before'
      ? z.never({ error: 'cannot be nested' })
      : listOf(writtenPattern('before'), 1)
    )
      .optional()
      .describe('Matches only while no such call has succeeded'),
  })
  return orString(
    'tool',
    refusing<Pattern>(object, (pattern) => patternProblem(pattern, place)),
  )
}

/** A bare tool is kept as its name, since only a pattern can be misdirected. */
function shortest(pattern: Pattern): string | Pattern {
  const isBare = Object.entries(pattern).every(
    ([key, value]) => key === 'tool' || value === undefined,
  )
  return isBare && pattern.tool ? pattern.tool : pattern
}

export function writtenDemand(place: Place): z.ZodType<Demand> {
  const one = writtenPattern(place).transform(shortest)
  const several = z.array(one).min(1)
  return byShape<Demand>((value) => (Array.isArray(value) ? several : one))
}
