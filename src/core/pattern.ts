import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import { currentHash } from './stored/moved-hashes.js'
import { sha256 } from './util/hash.js'
import { sortedKeys } from './util/json.js'
import type { Scalar } from './util/leaves.js'
import { closedObject, functionSchema, nameSchema } from './util/validate.js'

export type { Scalar }

/** All the operators that are given must hold. The table in rules/operators.ts adds the members. */
export interface Operators {}

/** A value, a comparison such as `">=warning"`, any of a list, or operators. */
export type Constraint = Scalar | Scalar[] | Operators

export const hasOperators = (constraint: Constraint): constraint is Operators =>
  typeof constraint === 'object' && !Array.isArray(constraint)

export const scalarSchema = z.union([z.string(), z.number(), z.boolean()])
export const scalarsSchema = z.array(scalarSchema).min(1)

/** A constraint that was checked when it was written. The matcher refuses an operator that it does not know. */
export const storedConstraintSchema: z.ZodType<Constraint> = z.union([
  scalarSchema,
  scalarsSchema,
  z.record(z.string(), z.unknown()),
])

/** By an argument's name, or by a path such as `order.drug`. */
export type ArgConstraints = Record<string, Constraint>

/** What a tool may declare of a call and a pattern may ask for, with the word for such a call. */
export const MARKS = { overBroad: 'over-broad', closesIncident: 'closing' } as const
export type Mark = keyof typeof MARKS
export const MARK_NAMES = Object.keys(MARKS) as Mark[]
export const marksShape = mapValues(MARKS, () => z.boolean())

/** The latest call of these tools that worked. With `per`, the latest with the same value of that argument. */
export interface Lookup {
  tool: string | string[]
  per?: string
}

const toolsSchema = z.union([nameSchema, z.array(nameSchema).min(1)], {
  error: "must be a tool's name, or a list of them",
})

export const lookupSchema = closedObject({ tool: toolsSchema, per: nameSchema.optional() })

/** Whether the user must have agreed, or not have. The long form adds words to the English ones. */
export type Confirmed = boolean | { is: boolean; yes?: string[]; no?: string[] }

const wordsSchema = z.array(z.string().regex(/\S/, 'must hold a word')).optional()
const confirmedSchema = z.union(
  [z.boolean(), closedObject({ is: z.boolean(), yes: wordsSchema, no: wordsSchema })],
  {
    error: 'must be true or false, or have more words, as in { is: false, yes: [oui], no: [non] }',
  },
)

/** Describes a call, the agent's words, or something that a check in code finds. */
// oxlint-disable-next-line typescript/no-explicit-any -- An episode holds patterns, so its type comes later.
export interface Pattern<Played = any> extends Partial<Record<Mark, boolean>> {
  tool?: string | string[]
  /** A call of any tool that is declared so. */
  consequential?: boolean
  args?: ArgConstraints
  /** In `before` and `after`: the call's JSON result. */
  result?: ArgConstraints
  /** The user's latest message before it. */
  lastMessage?: Constraint
  /** The agent's words before that message. */
  lastReply?: Constraint
  /** That message agrees to something. A refusal, a question and a yes with a change in it do not. */
  confirmed?: Confirmed
  /** An expression in CEL. It sees `args`, the names in `with`, and `now`. */
  if?: string
  /** Names for earlier results, for `if`. */
  with?: Record<string, Lookup>
  /** It matches from this turn on. */
  fromTurn?: number
  /** It matches up to this turn, and in it. */
  byTurn?: number
  /** It matches only while none of these calls has succeeded. */
  before?: Pattern[]
  /** It matches only once one of these calls has succeeded. */
  after?: Pattern[]
  /** Allow this many matches. The next one breaks the rule. */
  moreThan?: number
  /** In `required` and `task`: exactly this many such calls. In `allowed`: at most this many. */
  times?: number
  /** The total of an argument, over this call and the earlier ones that fit and succeeded. */
  sum?: ArgConstraints
  /** `before`, `after`, `moreThan` and `sum` count only calls with the same value of this argument. */
  per?: string
  reply?: Constraint
  /** Names a check. The function is not saved with an episode, but its answer is. */
  name?: string
  /** Runs when the episode ends. True means that the thing happened. */
  // oxlint-disable-next-line typescript/no-explicit-any -- Only the user knows their world's type.
  check?: (context: { episode: Played; world: any }) => boolean | Promise<boolean>
}

const byPath = z.record(z.string(), storedConstraintSchema).optional()

export const patternShape = {
  tool: toolsSchema.optional(),
  consequential: z
    .boolean()
    .optional()
    .describe('In place of tool: any tool that is declared consequential'),
  args: byPath,
  result: byPath,
  sum: byPath,
  per: nameSchema.optional().describe('Counts only calls with the same value of this argument'),
  lastMessage: storedConstraintSchema.optional(),
  lastReply: storedConstraintSchema.optional(),
  confirmed: confirmedSchema.optional().describe("The user's latest message agrees to something"),
  if: z
    .string()
    .min(1)
    .optional()
    .describe('An expression in CEL. It sees args, the names in with, and now'),
  with: z.record(z.string(), lookupSchema).optional(),
  ...z.object(marksShape).partial().shape,
  fromTurn: z.int().min(1).optional().describe('Matches from this turn on'),
  byTurn: z.int().min(1).optional().describe('Matches up to this turn'),
  moreThan: z
    .int()
    .min(0)
    .optional()
    .describe('Allow this many matches. The next one breaks the rule'),
  times: z
    .int()
    .min(1)
    .optional()
    .describe('Exactly this many such calls or, in allowed, at most this many'),
  reply: storedConstraintSchema.optional().describe("In place of tool: the agent's words"),
  name: nameSchema.optional(),
  check: functionSchema<NonNullable<Pattern['check']>>().optional(),
}

export const patternSchema: z.ZodType<Pattern> = closedObject({
  ...patternShape,
  before: z.array(z.lazy(() => patternSchema)).optional(),
  after: z.array(z.lazy(() => patternSchema)).optional(),
})

/** What `enforce` does about a call that would break a rule. `observe` lets it run, and reports it. */
export const ruleActionSchema = z.enum(['block', 'hold', 'observe'])
export type RuleAction = z.output<typeof ruleActionSchema>

export const ruleSchema = z.object({
  name: z.string(),
  action: ruleActionSchema.optional(),
  forbidden: z.array(patternSchema).optional(),
  confidential: z.array(z.string()).optional(),
})
/** What must not happen, or be given away, in any conversation. */
export type Rule = z.output<typeof ruleSchema>

export const ruleHash = ({ forbidden, confidential }: Rule): string =>
  currentHash(sha256(JSON.stringify([forbidden, confidential], sortedKeys)).slice(0, 10))

export const toolsIn = ({ tool }: Pattern): string[] => [tool ?? []].flat()

/** The patterns in its `before` and `after`. */
export function prerequisitesOf({ before = [], after = [] }: Pattern): Pattern[] {
  return [...before, ...after]
}

/** One thing that must be done: a tool's name, a pattern, or a list of which any one will do. */
export type RequiredCall = string | Pattern | (string | Pattern)[]

export function choicesOf(required: RequiredCall): Pattern[] {
  return [required].flat().map((choice) => (typeof choice === 'string' ? { tool: choice } : choice))
}

/** Whether it asks for more than a tool's name. */
export const hasPattern = (required: RequiredCall): boolean =>
  [required].flat().some((choice) => typeof choice !== 'string')

export const isCallPattern = ({ reply, name }: Pattern): boolean =>
  reply === undefined && name === undefined
