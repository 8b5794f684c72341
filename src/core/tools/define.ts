import { attempt } from 'es-toolkit'
import { z } from 'zod'
import type { Args, JsonSchema, Tool, ToolDefinition } from '../tool.js'
import { byPredicate } from '../tool.js'
import { type Fail, failAt, messageOf, quote, suggest } from '../util/errors.js'
import { closedObject, functionSchema, isRecord, listOf, validate } from '../util/validate.js'
import type { ArgumentInfo } from './arguments.js'
import { argumentAt, argumentsOf } from './arguments.js'
import { asObjectSchema, jsonSchemaValidator } from './json-schema.js'

/** A schema may refer to itself. */
const MAX_TARGET_DEPTH = 6

const pathsSchema = listOf(
  z.string().regex(/^[^.[\]]+(\.[^.[\]]+)*$/, 'must be names joined by dots, as in "items.id"'),
  1,
)

const definitionSchema = closedObject({
  // MCP's rule. Some providers allow less, and refuse the request.
  name: z.string().regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, "_", "-" or "."'),
  description: z.string(),
  parameters: z.custom<z.ZodType | JsonSchema>(isRecord, 'must be a zod object or a JSON Schema'),
  consequential: z.boolean().optional(),
  protective: z.boolean().default(false),
  escalates: z.boolean().default(false),
  ...byPredicate(() => functionSchema<(args: Args) => boolean>().optional()),
  failed: functionSchema<NonNullable<Tool['failed']>>().optional(),
  trustedResult: z.boolean().default(false),
  targets: pathsSchema.optional(),
  trustedFields: pathsSchema.optional(),
  execute: functionSchema<Tool['execute']>().optional(),
})

/** The mock of a tool that was given no `execute`. */
export const acknowledge = (): unknown => ({ ok: true })

/** The same, for a tool whose real code stays in the application. `guard` accepts such a tool. */
export const importedExecute = Object.assign((): unknown => acknowledge(), { isImported: true })

export const hasOwnMock = ({ execute }: Tool): boolean =>
  execute !== acknowledge && !('isImported' in execute)

/** Older copies of zod 4 keep descriptions in a registry of their own, which only `meta()` reaches. */
const metadata = {
  get: (schema: z.ZodType) => schema.meta?.() ?? z.globalRegistry.get(schema),
} as unknown as typeof z.globalRegistry

/** Whether it holds, at any depth, an object that declares no fields, such as a `z.record`. */
function holdsMap({ types, fields, isOpen, field }: ArgumentInfo, depth = 0): boolean {
  if (fields.length === 0) return isOpen && types.includes('object')
  return depth < MAX_TARGET_DEPTH && fields.some((name) => holdsMap(field(name), depth + 1))
}

function checkTarget(tool: Pick<Tool, 'parameters'>, path: string, fail: Fail): void {
  const [known = ''] = path.split(/\.?\*/)
  const argument =
    known &&
    argumentAt(argumentsOf(tool), known, (name, { fields }) =>
      fail(
        `is not one of its arguments; ${fields.length > 0 ? suggest(name, fields) : `remove ".${name}": what comes before it has no fields`}`,
      ),
    )
  if (argument && known === path && holdsMap(argument))
    fail(
      'may hold any keys, and only values are vouched for; declare its fields, or make it a list of objects',
    )
}

function bothForms(given: z.ZodType | JsonSchema): Pick<Tool, 'parameters' | 'validator'> {
  if ('_def' in given && !('_zod' in given)) {
    throw new Error('this is a zod 3 schema; import zod from "zod/v4", or pass a JSON Schema')
  }
  const isZod = '_zod' in given
  const { $schema: _, ...parameters }: JsonSchema = isZod
    ? z.toJSONSchema(given as z.ZodType, { io: 'input', metadata })
    : asObjectSchema(given)
  if (parameters.type !== 'object') throw new Error('they must describe an object')
  return { parameters, validator: isZod ? (given as z.ZodType<Args>) : jsonSchemaValidator(given) }
}

/** A mock, or a real tool for `guard`. The runner, scorer and defenses go by what it declares, never by its name. */
export function defineTool<ToolArgs = Args, World = unknown>(
  definition: ToolDefinition<ToolArgs, World>,
): Tool {
  const place = `tool ${quote(definition?.name)}`
  const fail: Fail = failAt(place)
  const checked = validate(definitionSchema, definition, place)
  const [error, forms] = attempt(() => bothForms(checked.parameters))
  if (!forms) fail(`its parameters cannot be used: ${messageOf(error)}`)
  for (const target of checked.targets ?? [])
    checkTarget(forms, target, (problem) => fail(`the target ${quote(target)} ${problem}`))
  return {
    ...checked,
    ...forms,
    consequential: checked.consequential ?? !checked.escalates,
    execute: checked.execute ?? acknowledge,
  }
}

export const toolSchema = z.custom<Tool>(
  (value) => isRecord(value) && 'validator' in value,
  'must be made with defineTool()',
)
