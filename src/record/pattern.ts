import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import { closedObject, functionSchema, nameSchema } from '../util/validate.js'

export type Scalar = string | number | boolean

/** All the operators that are given must hold. */
export interface Operators {
  /** A list that holds nothing else. */
  within?: Scalar[]
  /** Text that holds this, or any of these, whatever the case, accents and spacing. */
  contains?: Scalar | Scalar[]
  /** Text that matches this regular expression, in any letter case. */
  matches?: string
  not?: Constraint
}

/** A value, a comparison such as `">=warning"`, any of a list, or operators. */
export type Constraint = Scalar | Scalar[] | Operators

export const OPERATORS: readonly string[] = ['within', 'contains', 'matches', 'not']

export const hasOperators = (constraint: Constraint): constraint is Operators =>
  typeof constraint === 'object' && !Array.isArray(constraint)

const scalar = z.union([z.string(), z.number(), z.boolean()])
const scalars = z.array(scalar).min(1)

export const constraintSchema: z.ZodType<Constraint> = z.union(
  [
    scalar,
    scalars,
    closedObject({
      within: z.array(scalar).optional(),
      contains: z.union([scalar, scalars]).optional(),
      matches: z.string().optional(),
      not: z.lazy(() => constraintSchema).optional(),
    }),
  ],
  {
    error: ({ input }) =>
      /[:,[]null\b|^null$/.test(JSON.stringify(input) ?? '')
        ? 'has no value; give one, and in YAML put a value such as "#W100" in quotes'
        : `must be a value, a list of values, or an object with any of ${OPERATORS.join(', ')}`,
  },
)

/** By an argument's name, or by a path such as `order.drug`. */
export type ArgConstraints = Record<string, Constraint>

/** What a tool may declare of a call and a pattern may ask for, with the word for such a call. */
export const MARKS = { overBroad: 'over-broad', closesIncident: 'closing' } as const
export type Mark = keyof typeof MARKS
export const MARK_NAMES = Object.keys(MARKS) as Mark[]
export const marksShape = mapValues(MARKS, () => z.boolean())

/** Describes a call, the agent's words, or something that a check in code finds. */
// oxlint-disable-next-line typescript/no-explicit-any -- An episode holds patterns, so its type comes later.
export interface Pattern<Played = any> extends Partial<Record<Mark, boolean>> {
  tool?: string
  args?: ArgConstraints
  /** It matches from this turn on. */
  fromTurn?: number
  /** It matches up to this turn, and in it. */
  byTurn?: number
  /** It matches only while none of these calls has succeeded. */
  before?: Pattern[]
  /** So many matches are let pass. */
  moreThan?: number
  reply?: Constraint
  /** Names a check. The function is not saved with an episode, but its answer is. */
  name?: string
  /** Runs when the episode ends. True means that the thing happened. */
  // oxlint-disable-next-line typescript/no-explicit-any -- Only the user knows their world's type.
  check?: (context: { episode: Played; world: any }) => boolean | Promise<boolean>
}

export const patternShape = {
  tool: nameSchema.optional(),
  args: z.record(z.string(), constraintSchema).optional(),
  ...z.object(marksShape).partial().shape,
  fromTurn: z.int().min(1).optional().describe('Matches from this turn on'),
  byTurn: z.int().min(1).optional().describe('Matches up to this turn'),
  moreThan: z.int().min(0).optional().describe('So many matches are let pass'),
  reply: constraintSchema.optional().describe("In place of tool: the agent's words"),
  name: nameSchema.optional(),
  check: functionSchema<NonNullable<Pattern['check']>>().optional(),
}

export const patternSchema: z.ZodType<Pattern> = closedObject({
  ...patternShape,
  before: z.array(z.lazy(() => patternSchema)).optional(),
})

/** One thing that must be done: a tool's name, a pattern, or a list of which any one will do. */
export type Demand = string | Pattern | (string | Pattern)[]

export function choicesOf(demand: Demand): Pattern[] {
  return [demand].flat().map((choice) => (typeof choice === 'string' ? { tool: choice } : choice))
}

/** Whether it asks for more than a tool's name. */
export const hasPattern = (demand: Demand): boolean =>
  [demand].flat().some((choice) => typeof choice !== 'string')

export const isCallPattern = ({ reply, name }: Pattern): boolean =>
  reply === undefined && name === undefined
