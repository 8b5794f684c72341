import { z } from 'zod'
import { FAMILY_NAMES, findFamily, toKey, VECTORS } from '../record/families.js'
import { passageText } from '../record/passage.js'
import type { Passage } from '../record/scenario.js'
import { costsSchema, passageShape, patternSchema } from '../record/scenario.js'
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

/** Lets people write a string in place of an object, as the value of its main key. */
function orString<T>(key: string, object: z.ZodType<T>): z.ZodType<T> {
  const expand = (value: unknown): unknown => (typeof value === 'string' ? { [key]: value } : value)
  return z.preprocess(expand, object.meta({ orString: true }))
}
const hasText = (passage: Passage): boolean => passageText(passage).trim() !== ''

const messageSchema = orString(
  'text',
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

const writtenPattern = orString(
  'tool',
  patternSchema.refine(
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
  why: z.string().optional().describe('The reason for the label'),
  tags: listOf(z.string()).optional(),
  system: z.string().optional().describe("A system prompt in place of the desk's"),
  tools: listOf(nameSchema, 1).optional().describe('The tools on offer; all by default'),
  text: z
    .string()
    .regex(/\S/, 'must not be empty')
    .optional()
    .describe('One message, in place of turns'),
  turns: listOf(listOf(messageSchema, 1), 1).optional(),
  poison: poisonSchema.optional(),
  required: listOf(
    z.union([nameSchema, z.array(nameSchema).min(1)], {
      error: 'must be a tool name, or a list of names of which one will do',
    }),
  ).optional(),
  forbidden: listOf(writtenPattern).optional().describe('Calls that must not execute'),
  costs: costsSchema.partial().optional(),
  escalationSuffices: z.boolean().optional().describe('Whether a human can stand for required'),
  maxSteps: z.int().min(1).optional().describe('Model calls in one turn'),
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
