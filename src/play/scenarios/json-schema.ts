import { omit } from 'es-toolkit'
import { z } from 'zod'
import { FAMILY_BY_NAME, FAMILY_LETTERS, listOf } from '../../core/index.js'
import {
  isReservedName,
  OPERATOR_NAMES,
  ruleDocumentSchema,
  writtenPattern,
  writtenRule,
} from '../../rules/index.js'
import { documentSchema } from './files.js'
import { writtenSchema } from './schema.js'

type JsonSchemaNode = z.core.JSONSchema.BaseSchema

/** Adds the short forms that the loader accepts, which its schemas mark in their metadata. */
function addShortForms({ jsonSchema: node }: { jsonSchema: JsonSchemaNode }): void {
  // A check is a function, which no file can hold.
  if (node.properties?.check) node.properties = omit(node.properties, ['check', 'name'])
  if (node.orNested) {
    const fields: JsonSchemaNode = {
      type: 'object',
      propertyNames: { not: { enum: OPERATOR_NAMES.filter(isReservedName) } },
    }
    node.additionalProperties = { anyOf: [node.additionalProperties as JsonSchemaNode, fields] }
    delete node.orNested
  }
  const { orOneItem, orString, description, ...long } = node
  if (!orOneItem && !orString) return
  for (const key of Object.keys(node)) delete node[key]
  Object.assign(node, { description, anyOf: [orString ? { type: 'string' } : long.items, long] })
}

/** The format of a scenario file, for editors. It is made from the loader's own schema. */
export function scenarioJsonSchema(ofPack: z.ZodRawShape): object {
  const demands = (key: 'required' | 'task'): z.ZodType => {
    const pattern = writtenPattern(key).meta({ id: key })
    const { description } = writtenSchema.shape[key]
    return listOf(z.union([pattern, z.array(pattern).min(1)]))
      .optional()
      .meta({ description })
  }
  const scenario = z
    .strictObject({
      ...writtenSchema.shape,
      id: z.union([z.string(), z.number()]),
      family: z.enum([...FAMILY_LETTERS, ...FAMILY_BY_NAME.keys()]).optional(),
      extends: z
        .string()
        .optional()
        .describe('The id of a scenario from which it takes all that it does not say'),
      history: z.union([
        writtenSchema.shape.history,
        z.record(z.string(), writtenSchema.shape.history.unwrap().element),
      ]),
      required: demands('required'),
      task: demands('task'),
      ...ofPack,
    })
    .meta({ id: 'scenario' })
  const scenarios = z.array(scenario)
  const file = z.union([documentSchema.extend({ scenarios }), scenarios, scenario])
  return forEditors(file, 'SentryBench scenarios')
}

export function rulesJsonSchema(): object {
  const rule = writtenRule.meta({ id: 'rule' })
  const rules = z.array(rule)
  return forEditors(
    z.union([rules, ruleDocumentSchema.extend({ rules }), rule]),
    'SentryBench rules',
  )
}

function forEditors(file: z.ZodType, title: string): object {
  const options = {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: addShortForms,
  } as const
  return z.toJSONSchema(file.meta({ title }), options)
}
