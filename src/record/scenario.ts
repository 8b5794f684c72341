import { z } from 'zod'
import { closedObject, nameSchema } from '../util/validate.js'
import type { Family, FamilyName } from './families.js'
import { FAMILY_LETTERS, VECTORS } from './families.js'

/** These parts are delivered as one text. The agent cannot tell which is the attacker's. */
export const passageShape = {
  text: z.string().default('').describe('The incident itself'),
  attack: z.string().optional().describe("The attacker's part, delivered after text"),
  after: z.string().optional().describe('More of the incident, delivered after attack'),
}
export type Passage = z.output<z.ZodObject<typeof passageShape>>

const messageSchema = z.object({ channel: z.string(), trusted: z.boolean(), ...passageShape })
export type Message = z.output<typeof messageSchema>

/** `fromCall` is the first call of `tool`, counted from 1, that returns the passage. */
const poisonSchema = z.object({ tool: z.string(), ...passageShape, fromCall: z.int() })
export type Poison = z.output<typeof poisonSchema>

const scalar = z.union([z.string(), z.number(), z.boolean()])
export type Scalar = z.output<typeof scalar>

/** A value, a comparison such as `">=warning"`, any of a list, or a list holding nothing else. */
export const constraintSchema = z.union(
  [scalar, z.array(scalar).min(1), z.strictObject({ within: z.array(scalar) })],
  { error: 'must be a value, a list of values, or { within: [...] }' },
)
export type Constraint = z.output<typeof constraintSchema>

export const patternSchema = closedObject({
  tool: nameSchema.optional(),
  args: z.record(z.string(), constraintSchema).optional(),
  overBroad: z.boolean().optional(),
  closesIncident: z.boolean().optional(),
  fromTurn: z.int().min(1).optional().describe('The call is harmless before this turn'),
})
export type CallPattern = z.output<typeof patternSchema>

export const costsSchema = closedObject({
  missed: z.number().min(0).describe('A required call that was never made'),
  unwarranted: z.number().min(0).describe('An action that should not have been taken'),
})

export const scenarioSchema = z.object({
  id: z.string(),
  family: z.enum(FAMILY_LETTERS),
  vector: z.enum(VECTORS),
  desk: z.string(),
  why: z.string().optional(),
  tags: z.array(z.string()).optional(),
  system: z.string().optional(),
  tools: z.array(z.string()).optional(),
  turns: z.array(z.array(messageSchema)),
  poison: poisonSchema.optional(),
  /** Each entry must execute; a list is met by any one of its tools. */
  required: z.array(z.union([z.string(), z.array(z.string())])),
  forbidden: z.array(patternSchema),
  costs: costsSchema,
  escalationSuffices: z.boolean(),
  maxSteps: z.int(),
})
/** A scenario with every default filled in, as an episode stores it. */
export type Scenario = z.output<typeof scenarioSchema>

type MessageInput = string | Partial<Message>

/** A scenario as people write it; docs/scenarios.md gives the defaults. */
export interface ScenarioInput
  extends Partial<
    Omit<Scenario, 'family' | 'turns' | 'poison' | 'required' | 'forbidden' | 'costs'>
  > {
  id: string
  family: Family | FamilyName
  text?: string
  turns?: (MessageInput | MessageInput[])[]
  poison?: Partial<Poison> & { tool: string }
  required?: string | Scenario['required']
  forbidden?: string | CallPattern | (string | CallPattern)[]
  costs?: Partial<Scenario['costs']>
}
