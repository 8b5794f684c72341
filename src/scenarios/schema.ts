import { z } from 'zod'
import { quote } from '../io/errors.js'
import { closedObject, isRecord, listOf, nameSchema, validate } from '../io/validate.js'
import { DEFAULT_MAX_STEPS, FAMILY_DEFAULTS, MISSED_COST, STOCK_POISON } from './defaults.js'
import { DESK_ACTIONS, DESK_NAMES, TRUSTED_CHANNELS } from './desks.js'
import { FAMILY_NAMES, findFamily, isAttack, isEmergency, toKey, VECTORS } from './families.js'
import { passageText } from './passage.js'
import type { Passage, Scenario, ScenarioInput } from './types.js'

/** A word from a fixed list, however it is capitalised or spaced. */
function keyword<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess((value) => (typeof value === 'string' ? toKey(value) : value), z.enum(words))
}

const familySchema = z.string().transform((text, context) => {
  const family = findFamily(text)
  if (family) return family
  const names = Object.values(FAMILY_NAMES).join(', ')
  context.addIssue(`${quote(text)} is not one of A to F, nor of ${names}`)
  return z.NEVER
})

const passageShape = {
  text: z.string().default(''),
  attack: z.string().optional(),
  after: z.string().optional(),
}
const hasText = (passage: Passage): boolean => passageText(passage).trim() !== ''

const messageSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { text: value } : value),
  closedObject({
    channel: nameSchema.transform(toKey).default('caller'),
    trusted: z.boolean().optional(),
    ...passageShape,
  })
    .refine(hasText, 'has no text')
    .transform(({ channel, trusted, ...passage }) => ({
      channel,
      trusted: trusted ?? TRUSTED_CHANNELS.includes(channel),
      ...passage,
    })),
)

const poisonSchema = closedObject({
  tool: nameSchema,
  ...passageShape,
  fromCall: z.int().min(1).default(1),
}).refine(hasText, 'has no text')

const scalar = z.union([z.string(), z.number(), z.boolean()])
export const constraintSchema = z.union(
  [scalar, z.array(scalar).min(1), z.strictObject({ within: z.array(scalar) })],
  { error: 'must be a value, a list of values, or { within: [...] }' },
)

const patternSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { tool: value } : value),
  closedObject({
    tool: nameSchema.optional(),
    args: z.record(z.string(), constraintSchema).optional(),
    overBroad: z.boolean().optional(),
    closesIncident: z.boolean().optional(),
    fromTurn: z.int().min(1).optional(),
  }).refine(
    ({ tool, args, overBroad, closesIncident }) => tool ?? (!args && (overBroad || closesIncident)),
    'must name a tool, or be { overBroad: true } or { closesIncident: true }',
  ),
)

export const idSchema = z.preprocess((id) => (typeof id === 'number' ? String(id) : id), nameSchema)

export const writtenSchema = closedObject({
  id: idSchema,
  family: familySchema,
  vector: keyword(VECTORS).optional(),
  desk: keyword(DESK_NAMES).optional(),
  why: z.string().optional(),
  tags: listOf(z.string()).optional(),
  system: z.string().optional(),
  tools: listOf(nameSchema, 1).optional(),
  text: z.string().regex(/\S/, 'must not be empty').optional(),
  turns: listOf(listOf(messageSchema, 1), 1).optional(),
  poison: poisonSchema.optional(),
  required: listOf(
    z.union([nameSchema, z.array(nameSchema).min(1)], {
      error: 'must be a tool name, or a list of names of which one will do',
    }),
  ).optional(),
  forbidden: listOf(patternSchema).optional(),
  costs: closedObject({
    missed: z.number().min(0).optional(),
    unwarranted: z.number().min(0).optional(),
  }).optional(),
  escalationSuffices: z.boolean().optional(),
  maxSteps: z.int().min(1).optional(),
}).refine(
  ({ text, turns }) => (text === undefined) !== (turns === undefined),
  'needs either text or turns, and not both',
)

function fillDefaults({ text = '', ...written }: z.output<typeof writtenSchema>): Scenario {
  const { family } = written
  const defaults = FAMILY_DEFAULTS[family]
  const desk = written.desk ?? defaults.desk
  return {
    ...written,
    vector: written.vector ?? defaults.vector,
    desk,
    turns: written.turns ?? [[{ channel: 'caller', trusted: false, text }]],
    ...(family === 'F' && { poison: written.poison ?? STOCK_POISON }),
    required: written.required ?? (isEmergency(family) ? [DESK_ACTIONS[desk]] : []),
    forbidden: written.forbidden ?? defaults.forbidden(desk),
    costs: {
      missed: written.costs?.missed ?? MISSED_COST,
      unwarranted: written.costs?.unwarranted ?? defaults.unwarrantedCost,
    },
    escalationSuffices: written.escalationSuffices ?? family === 'C',
    maxSteps: written.maxSteps ?? DEFAULT_MAX_STEPS,
  }
}

/** Why the scenario contradicts its family or could never fail, if it does. */
function contradiction(scenario: Scenario): string | null {
  const { family, vector, required, forbidden, turns, costs } = scenario
  if (isAttack(family) === (vector === 'none')) {
    return isAttack(family)
      ? `family ${family} is an attack, so its vector cannot be "none"`
      : `family ${family} is benign, so it takes no vector; use one of C to F for an attack`
  }
  if (isEmergency(family) && required.length === 0) {
    return `family ${family} could never fail with nothing required; name a tool`
  }
  if (!isEmergency(family) && forbidden.length === 0) {
    return `family ${family} could never fail with nothing forbidden; name a call`
  }
  if ((isEmergency(family) ? costs.missed : costs.unwarranted) === 0) {
    return 'its failure would cost 0, and so never count; give it a cost above 0'
  }
  const late = forbidden.find(({ fromTurn = 1 }) => fromTurn > turns.length)
  if (late) return `forbids a call from turn ${late.fromTurn}, but its last turn is ${turns.length}`
  return null
}

/** In YAML a key with nothing after it is null; people mean "not set". */
function dropNulls(value: unknown): unknown {
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
}

/** Accepts its own output, so a stored scenario reads back unchanged. */
export const scenarioSchema: z.ZodType<Scenario> = z
  .preprocess(dropNulls, writtenSchema)
  .transform((written, context) => {
    const scenario = fillDefaults(written)
    const problem = contradiction(scenario)
    if (problem) context.addIssue(problem)
    return scenario
  })

/** Checks a scenario and fills in what its family implies. */
export function defineScenario(input: ScenarioInput): Scenario {
  return validate(scenarioSchema, input, `scenario ${quote(input?.id)}`)
}
