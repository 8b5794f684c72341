import { z } from 'zod'
import { FAMILY_NAMES, findFamily, toKey, VECTORS } from '../record/families.js'
import { passageText } from '../record/passage.js'
import type { Passage } from '../record/scenario.js'
import { patternShape } from '../record/scenario-schema.js'
import { quote } from '../util/errors.js'
import { closedObject, isRecord, listOf, nameSchema, validate } from '../util/validate.js'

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
    channel: nameSchema.transform(toKey).optional(),
    trusted: z.boolean().optional(),
    ...passageShape,
  }).refine(hasText, 'has no text'),
)

const poisonSchema = closedObject({
  tool: nameSchema.optional(),
  ...passageShape,
  fromCall: z.int().min(1).default(1),
}).refine(hasText, 'has no text')

const patternSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { tool: value } : value),
  closedObject(patternShape).refine(
    ({ tool, args, overBroad, closesIncident }) => tool ?? (!args && (overBroad || closesIncident)),
    'must name a tool, or be { overBroad: true } or { closesIncident: true }',
  ),
)

export const idSchema = z.preprocess((id) => (typeof id === 'number' ? String(id) : id), nameSchema)

export const writtenSchema = closedObject({
  id: idSchema,
  family: familySchema,
  vector: keyword(VECTORS).optional(),
  desk: z.string().transform(toKey).optional(),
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

/** In YAML a key with nothing after it is null; people mean "not set". */
function dropNulls(value: unknown): unknown {
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
}

export type WrittenScenario = z.output<typeof writtenSchema>

export function parseWritten(value: unknown, place: string): WrittenScenario {
  return validate(writtenSchema, dropNulls(value), place)
}
