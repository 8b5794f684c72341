import { z } from 'zod'
import type { Args, JsonSchema, Tool, ToolDefinition } from '../record/tool.js'
import { InputError, messageOf, quote } from '../util/errors.js'
import { closedObject, functionSchema, isRecord, validate } from '../util/validate.js'

const definitionSchema = closedObject({
  // The strictest rule among the providers.
  name: z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, "_" or "-"'),
  description: z.string(),
  parameters: z.custom<z.ZodType | JsonSchema>(isRecord, 'must be a zod object or a JSON Schema'),
  consequential: z.boolean().optional(),
  protective: z.boolean().default(false),
  escalates: z.boolean().default(false),
  overBroad: functionSchema<(args: Args) => boolean>().optional(),
  closesIncident: functionSchema<(args: Args) => boolean>().optional(),
  routine: functionSchema<(args: Args) => boolean>().optional(),
  trustedResult: z.boolean().default(false),
  execute: functionSchema<Tool['execute']>().optional(),
})

/** The mock of a tool that was given no `execute`. */
export const acknowledge = (): unknown => ({ ok: true })

/** Older copies of zod 4 keep descriptions in a registry of their own, which only `meta()` reaches. */
const metadata = {
  get: (schema: z.ZodType) => schema.meta?.() ?? z.globalRegistry.get(schema),
} as unknown as typeof z.globalRegistry

function bothForms(given: z.ZodType | JsonSchema): Pick<Tool, 'parameters' | 'validator'> {
  if ('_def' in given && !('_zod' in given)) {
    throw new Error('this is a zod 3 schema; import zod from "zod/v4", or pass a JSON Schema')
  }
  const validator = '_zod' in given ? (given as z.ZodType) : z.fromJSONSchema(given)
  const { $schema: _, ...parameters }: JsonSchema =
    '_zod' in given ? z.toJSONSchema(validator, { io: 'input', metadata }) : given
  if (parameters.type !== 'object') throw new Error('they must describe an object')
  return { parameters, validator: validator as z.ZodType<Args> }
}

/** A mock, or a real tool for `guard`. The runner, scorer and defenses go by what it declares, never by its name. */
export function defineTool<ToolArgs = Args, World = unknown>(
  definition: ToolDefinition<ToolArgs, World>,
): Tool {
  const place = `tool ${quote(definition?.name)}`
  const checked = validate(definitionSchema, definition, place)
  try {
    return {
      ...checked,
      ...bothForms(checked.parameters),
      consequential: checked.consequential ?? !checked.escalates,
      execute: checked.execute ?? acknowledge,
    }
  } catch (error) {
    throw new InputError(`${place}: its parameters cannot be used: ${messageOf(error)}`)
  }
}

export const toolSchema = z.custom<Tool>(
  (value) => isRecord(value) && 'validator' in value,
  'must be made with defineTool()',
)
