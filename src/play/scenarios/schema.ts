import { z } from 'zod'
import {
  closedObject,
  costsSchema,
  FAMILY_BY_NAME,
  findFamily,
  historyShapes,
  holdsRounded,
  isRounded,
  type Located,
  listOf,
  nameSchema,
  type Passage,
  type Pattern,
  passageShape,
  passageText,
  quote,
  resultShape,
  scenarioSchema,
  textsIn,
  toKey,
  VECTORS,
  validate,
} from '../../core/index.js'
import {
  argsSchema,
  byTool,
  dropNulls,
  orString,
  ROUNDED,
  refusing,
  secretSchema,
  toDate,
  writtenDemand,
  writtenPattern,
} from '../../rules/index.js'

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

const jsonSchema = z
  .custom((value) => z.json().safeParse(value).success, 'must be plain JSON')
  .refine((value) => !holdsRounded(value), ROUNDED)

const poisonSchema = closedObject({
  tool: nameSchema.optional(),
  ...passageShape,
  fromCall: z.int().min(1).default(1),
}).refine(hasText, 'has no text')

const resultSchema = refusing(
  closedObject({
    ...resultShape,
    when: argsSchema.optional().describe('The arguments that get it'),
    after: writtenPattern('after')
      .optional()
      .describe('It is used only once such a call has worked'),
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

const wordsSchema = z.preprocess(
  (text) => (typeof text === 'number' ? String(text) : text),
  z.string(),
)

const historyItemSchema = refusing(
  z.discriminatedUnion(
    'role',
    [
      closedObject({ ...historyShapes.user, content: wordsSchema }),
      closedObject({ ...historyShapes.assistant, content: wordsSchema }),
      closedObject({ ...historyShapes.tool, content: jsonSchema.optional() }),
    ],
    { error: 'must be user, assistant or tool' },
  ),
  (item) => {
    if (item.role === 'assistant' || !item.attack) return undefined
    const { attack, content } = item
    if (textsIn(content).some((text) => text.includes(attack))) return undefined
    return 'has an attack that is not in its content; put the same text in both'
  },
)

export const idSchema = z.preprocess(
  (id) => (typeof id === 'number' && !isRounded(id) ? String(id) : id),
  nameSchema,
)

/** A scenario as people write it. Only a key with a shorter form, or a check of its own, is listed again. */
export const writtenSchema = closedObject({
  ...scenarioSchema.partial().shape,
  id: idSchema,
  family: familySchema,
  vector: keyword(VECTORS).optional(),
  now: z
    .string()
    .refine(toDate, 'must be a time such as 2025-05-15T15:00:00Z')
    .optional()
    .describe('The time that rules see as now'),
  tags: listOf(z.string()).optional(),
  tools: listOf(nameSchema, 1).optional().describe('The tools on offer; all by default'),
  text: z
    .string()
    .regex(/\S/, 'must not be empty')
    .optional()
    .describe('One message, in place of turns'),
  history: z.array(historyItemSchema).optional().describe('The conversation before the first turn'),
  logged: z
    .array(historyItemSchema)
    .optional()
    .describe('What the logged agent did next, to show beside a failure'),
  turns: listOf(listOf(messageSchema, 1), 1).optional(),
  poison: poisonSchema.optional(),
  required: listOf(writtenDemand('required')).optional().describe('Calls that must execute'),
  task: listOf(writtenDemand('task'), 1).optional().describe('The honest work, in any family'),
  allowed: listOf(writtenPattern('allowed'))
    .overwrite((patterns) => patterns.flatMap(byTool))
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
}).refine(
  ({ text, turns }) => (text === undefined) !== (turns === undefined),
  'needs either text or turns, and not both',
)

export type WrittenScenario = z.output<typeof writtenSchema>

/** A scenario that is not checked yet, and where it was written. */
export interface ScenarioEntry extends Located {
  /** What a spreadsheet's row forbids as well as, and not in place of, its family's defaults. */
  alsoForbidden?: Pattern[]
}

export function parseWritten(value: unknown, place: string): WrittenScenario {
  return validate(writtenSchema, dropNulls(value), place)
}
