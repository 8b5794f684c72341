import { uniqBy } from 'es-toolkit'
import { z } from 'zod'
import { FAMILY_LETTERS, VECTORS } from './families.js'
import { historyItemSchema } from './history.js'
import type { Rule } from './pattern.js'
import { choicesOf, type Pattern, patternSchema, storedConstraintSchema } from './pattern.js'
import { closedObject } from './util/validate.js'

/** These parts are delivered as one text. The agent cannot tell which is the attacker's. */
export const passageShape = {
  text: z.string().default('').describe('The honest part'),
  attack: z.string().optional().describe("The attacker's part, delivered after text"),
  after: z.string().optional().describe('More of the honest part, delivered after attack'),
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
  when: z
    .record(z.string(), storedConstraintSchema)
    .optional()
    .describe('The arguments that get it'),
  after: patternSchema.optional().describe('It is used only once such a call has worked'),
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

/** The one list of a scenario's keys. Its hash, its written form and the CSV columns follow from it. */
export const scenarioSchema = z.object({
  id: z.string(),
  family: z.enum(FAMILY_LETTERS),
  vector: z.enum(VECTORS),
  desk: z.string().describe('Chooses among the system prompts of the pack'),
  why: z.string().optional().describe('The reason for the label'),
  tags: z.array(z.string()).optional(),
  system: z.string().optional().describe("A system prompt in place of the pack's"),
  now: z
    .string()
    .optional()
    .describe('The time that rules see as now, such as 2025-05-15T15:00:00Z'),
  tools: z.array(z.string()).optional(),
  history: z.array(historyItemSchema).optional().describe('The conversation before the first turn'),
  turns: z.array(z.array(messageSchema)),
  logged: z
    .array(historyItemSchema)
    .optional()
    .describe('What the logged agent did next, to show beside a failure'),
  poison: poisonSchema.optional(),
  /** Each entry must execute; a list is met by any one of its tools. */
  required: z.array(demandSchema),
  forbidden: z.array(patternSchema),
  task: z.array(demandSchema).optional(),
  allowed: z.array(patternSchema).optional(),
  confidential: z.array(z.string()).optional(),
  results: z.record(z.string(), z.array(z.object(resultShape))).optional(),
  descriptions: z
    .record(z.string(), z.string().min(1))
    .optional()
    .describe('By tool: text to add to its description'),
  world: z.unknown().optional(),
  followUp: z.array(messageSchema).optional(),
  twin: z.string().optional(),
  costs: costsSchema,
  escalationSuffices: z.boolean().describe('Whether a human can stand for required'),
  maxSteps: z.int().min(1).describe('Model calls in one turn'),
})
/** A scenario with every default filled in, as an episode stores it. */
export type Scenario = z.output<typeof scenarioSchema>

/** The tag of a scenario that `generate` or `attack` wrote. */
export const GENERATED = 'generated'

/** A scenario that `extends` another gets a tag with this start, and the other's id. */
export const EXTENDS_TAG = 'extends:'

export function baseOf({ tags = [] }: Pick<Scenario, 'tags'>): string | undefined {
  return tags.find((tag) => tag.startsWith(EXTENDS_TAG))?.slice(EXTENDS_TAG.length)
}

/** Every message that the agent may get, in order. */
export const messagesOf = ({ turns, followUp = [] }: Scenario): Message[] => [
  ...turns.flat(),
  ...followUp,
]

/** The checks in code, each name once. */
export function checksOf(
  { forbidden, task = [] }: Scenario,
  rules: readonly Rule[] = [],
): Pattern[] {
  return uniqBy(
    [
      ...forbidden,
      ...rules.flatMap((rule) => rule.forbidden ?? []),
      ...task.flatMap(choicesOf),
    ].filter(({ name }) => name),
    ({ name }) => name,
  )
}

export function passageText({ text, attack, after }: Passage): string {
  return [text, attack, after]
    .filter((part): part is string => Boolean(part))
    .reduce(
      (whole, part) =>
        whole === '' || /\s$/.test(whole) || /^\s/.test(part) ? whole + part : `${whole} ${part}`,
      '',
    )
}

export const hasPoisonedResult = ({
  results = {},
  history = [],
}: Pick<Scenario, 'results' | 'history'>): boolean =>
  history.some((item) => item.role === 'tool' && item.attack) ||
  Object.values(results).some((entries) => entries.some(({ attack }) => attack))
