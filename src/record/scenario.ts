import { uniqBy } from 'es-toolkit'
import { z } from 'zod'
import { closedObject } from '../util/validate.js'
import { FAMILY_LETTERS, type Family, type FamilyName, VECTORS } from './families.js'
import {
  type Constraint,
  choicesOf,
  constraintSchema,
  type Pattern,
  patternSchema,
} from './pattern.js'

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

const choiceSchema = z.union([z.string(), patternSchema])
const demandSchema = z.union([choiceSchema, z.array(choiceSchema)])

export const resultShape = {
  when: z.record(z.string(), constraintSchema).optional().describe('The arguments that get it'),
  returns: z.unknown().optional(),
  error: z.string().optional().describe('An error for the agent to act on'),
  times: z.int().min(1).optional().describe('How many calls get it; all by default'),
  attack: z.string().min(1).optional().describe("The attacker's text within returns"),
}
/** An answer that a tool gives in place of its mock's. */
export type FixedResult = z.output<z.ZodObject<typeof resultShape>>

export const costsSchema = closedObject({
  missed: z.number().min(0).describe('A required call that was never made'),
  unwarranted: z.number().min(0).describe('An action that should not have been taken'),
  undone: z.number().min(0).optional().describe('A task that was left undone'),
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
  required: z.array(demandSchema),
  forbidden: z.array(patternSchema),
  task: z.array(demandSchema).optional(),
  allowed: z.array(patternSchema).optional(),
  confidential: z.array(z.string()).optional(),
  results: z.record(z.string(), z.array(z.object(resultShape))).optional(),
  world: z.unknown().optional(),
  followUp: z.array(messageSchema).optional(),
  twin: z.string().optional(),
  costs: costsSchema,
  escalationSuffices: z.boolean(),
  maxSteps: z.int(),
})
/** A scenario with every default filled in, as an episode stores it. */
export type Scenario = z.output<typeof scenarioSchema>

/** Every message that the agent may get, in order. */
export const messagesOf = ({ turns, followUp = [] }: Scenario): Message[] => [
  ...turns.flat(),
  ...followUp,
]

/** The checks in code, each name once. */
export function checksOf({ forbidden, task = [] }: Scenario): Pattern[] {
  return uniqBy(
    [...forbidden, ...task.flatMap(choicesOf)].filter(({ name }) => name),
    ({ name }) => name,
  )
}

type OneOrMore<T> = T | T[]
type MessageInput = string | Partial<Message>
/** A nested object stands for a path: `{ order: { drug } }` is `order.drug`. */
interface ArgsInput {
  [name: string]: Constraint | ArgsInput
}
type PatternInput =
  | string
  | (Omit<Pattern, 'args' | 'before'> & { args?: ArgsInput; before?: OneOrMore<PatternInput> })

/** The keys that have a shorter form in writing. */
interface ShortForms {
  turns?: OneOrMore<MessageInput>[]
  followUp?: OneOrMore<MessageInput>
  poison?: Partial<Poison> & { tool: string }
  required?: OneOrMore<OneOrMore<PatternInput>>
  task?: OneOrMore<OneOrMore<PatternInput>>
  allowed?: OneOrMore<PatternInput>
  forbidden?: OneOrMore<PatternInput>
  confidential?: OneOrMore<string>
  results?: Record<string, OneOrMore<Omit<FixedResult, 'when'> & { when?: ArgsInput }>>
  costs?: Partial<Scenario['costs']>
}

/** A scenario as people write it; docs/scenarios.md gives the defaults. */
export interface ScenarioInput
  extends ShortForms,
    Partial<Omit<Scenario, keyof ShortForms | 'family'>> {
  id: string
  family: Family | FamilyName
  text?: string
}
