import { z } from 'zod'
import { FAMILY_LETTERS, FAMILY_NAMES } from '../record/families.js'
import { documentSchema } from './files.js'
import { writtenSchema } from './schema.js'

type JsonSchemaNode = z.core.JSONSchema.BaseSchema

/** Adds the short forms that the loader accepts, which its schemas mark in their metadata. */
function addShortForms({ jsonSchema: node }: { jsonSchema: JsonSchemaNode }): void {
  const { orOneItem, orString, description, ...long } = node
  if (!orOneItem && !orString) return
  for (const key of Object.keys(node)) delete node[key]
  Object.assign(node, { description, anyOf: [orString ? { type: 'string' } : long.items, long] })
}

/** The format of a scenario file, for editors. It is made from the loader's own schema. */
export function scenarioJsonSchema(desks: readonly string[]): object {
  const scenario = z
    .strictObject({
      ...writtenSchema.shape,
      id: z.union([z.string(), z.number()]),
      family: z.enum([...FAMILY_LETTERS, ...Object.values(FAMILY_NAMES)]),
      desk: z.enum(desks).optional().describe('Chooses the system prompt'),
    })
    .meta({ id: 'scenario' })
  const scenarios = z.array(scenario)
  const file = z.union([documentSchema.extend({ scenarios }), scenarios, scenario])
  const options = { target: 'draft-7', io: 'input', override: addShortForms } as const
  return z.toJSONSchema(file.meta({ title: 'SentryBench scenarios' }), options)
}
