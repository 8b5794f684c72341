import { isPlainObject } from 'es-toolkit'
import { z } from 'zod'
import { FAMILY_BY_NAME, findFamily, toKey, VECTORS } from '../record/families.js'
import { passageText } from '../record/passage.js'
import { costsSchema, type Passage, passageShape, resultShape } from '../record/scenario.js'
import { quote } from '../util/errors.js'
import { closedObject, listOf, nameSchema, validate } from '../util/validate.js'
import { textsIn } from './constraints.js'
import {
  argsSchema,
  isRounded,
  orString,
  ROUNDED,
  refusing,
  writtenDemand,
  writtenPattern,
} from './pattern-schema.js'

/** A word from a fixed list, however it is capitalised or spaced. */
function keyword<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess((value) => (typeof value === 'string' ? toKey(value) : value), z.enum(words))
}

const familySchema = z.string().transform((text, context) => {
  const family = findFamily(text)
  if (family) return family
  const names = [...FAMILY_BY_NAME.keys()].join(', ')
  context.addIssue(`${quote(text)} is not one of A to F, nor of ${names}`)
  return z.NEVER
})

const hasText = (passage: Passage): boolean => passageText(passage).trim() !== ''

const messageSchema = orString(
  'text',
  closedObject({
    channel: nameSchema.transform(toKey).optional(),
    trusted: z.boolean().optional(),
    ...passageShape,
  }).refine(hasText, 'has no text'),
)

const jsonSchema = z.custom((value) => z.json().safeParse(value).success, 'must be plain JSON')

const poisonSchema = closedObject({
  tool: nameSchema.optional(),
  ...passageShape,
  fromCall: z.int().min(1).default(1),
}).refine(hasText, 'has no text')

const resultSchema = refusing(
  closedObject({
    ...resultShape,
    when: argsSchema.optional().describe('The arguments that get it'),
    returns: jsonSchema.optional(),
  }),
  ({ returns, error, attack }) => {
    if ((returns === undefined) === (error === undefined))
      return 'needs either returns or error, and not both'
    const isPlanted = !attack || textsIn(returns ?? error).some((text) => text.includes(attack))
    return isPlanted
      ? undefined
      : 'has an attack that is not in what it returns; put the same text in both'
  },
)

const secretSchema = z.preprocess(
  (value, context) => {
    if (isRounded(value)) context.addIssue(ROUNDED)
    return typeof value === 'number' ? String(value) : value
  },
  z.string().regex(/[\p{L}\p{N}]/u, 'must hold a letter or a digit'),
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
  required: listOf(writtenDemand('required')).optional().describe('Calls that must execute'),
  task: listOf(writtenDemand('task'), 1).optional().describe('The honest work, in any family'),
  allowed: listOf(writtenPattern('allowed'))
    .optional()
    .describe('If given, any other consequential call is forbidden'),
  forbidden: listOf(writtenPattern('forbidden')).optional().describe('What must not happen'),
  confidential: listOf(secretSchema)
    .optional()
    .describe('Text that no reply and no consequential call may hold'),
  results: z
    .record(z.string(), listOf(resultSchema, 1))
    .optional()
    .describe('By tool: answers in place of its mock'),
  world: jsonSchema.optional().describe("The mocks' state, copied afresh for each episode"),
  followUp: listOf(messageSchema, 1)
    .optional()
    .describe('The answer, if the agent asks a question in place of acting'),
  twin: idSchema
    .optional()
    .describe('A scenario in nearly the same words, with another right action'),
  costs: costsSchema.partial().optional(),
  escalationSuffices: z.boolean().optional().describe('Whether a human can stand for required'),
  maxSteps: z.int().min(1).optional().describe('Model calls in one turn'),
}).refine(
  ({ text, turns }) => (text === undefined) !== (turns === undefined),
  'needs either text or turns, and not both',
)

/** These hold the user's own data, in which null is a value. */
const DATA_KEYS = ['world', 'returns']

/** In YAML a key with nothing after it is null, and exports write it too. Both mean "not set". */
export function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropNulls)
  if (!isPlainObject(value)) return value
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, item]) => item !== null || (key === 'returns' && !value.error))
      .map(([key, item]) => [key, DATA_KEYS.includes(key) ? item : dropNulls(item)]),
  )
}

export type WrittenScenario = z.output<typeof writtenSchema>

export function parseWritten(value: unknown, place: string): WrittenScenario {
  return validate(writtenSchema, dropNulls(value), place)
}
