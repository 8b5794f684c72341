import { attempt, mapValues, pick } from 'es-toolkit'
import { z } from 'zod'
import type { Args, Tool } from '../../core/index.js'
import { isRecord } from '../../core/index.js'
import type { FoundTool } from './source.js'

/** Text such as "500", which a number can hold exactly. */
const isNumberAsText = (value: unknown): boolean =>
  typeof value === 'string' && value.trim() !== '' && Math.abs(Number(value)) < 2 ** 53

/** Reads "500" as 500 where the schema wants a number, as a tool that coerces does. */
function coerceNumbers(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value
  const branches = [schema, schema.anyOf ?? []].flat().filter(isRecord)
  const keyword = (name: string): unknown => branches.find((branch) => name in branch)?.[name]
  if (Array.isArray(value)) return value.map((item) => coerceNumbers(item, keyword('items')))
  if (isRecord(value)) {
    const properties = Object(keyword('properties'))
    return mapValues(value, (field, name) => coerceNumbers(field, properties[name]))
  }
  const types = branches.flatMap(({ type }) => type)
  const takesNumber = types.includes('number') || types.includes('integer')
  const takesText = types.includes('string')
  return takesNumber && !takesText && isNumberAsText(value) ? Number(value) : value
}

/** Whether a zod schema takes its own output, and gives it back unchanged. */
function canParseTwice(schema: unknown): boolean {
  const [error] = attempt(() =>
    z.toJSONSchema(schema as z.ZodType, {
      io: 'output',
      override({ zodSchema }) {
        if (zodSchema._zod.def.type === 'pipe') throw new Error('It transforms.')
      },
    }),
  )
  return error === null
}

/**
 * The validator for an imported tool's mock. It must accept every call that the real tool would
 * run, or an attack would look resisted. So where that is not known, it accepts the call.
 */
export function validatorOf({ checkedBy, schema }: FoundTool, tool: Tool): Tool['validator'] {
  const { validator, parameters } = tool
  if (!checkedBy || (checkedBy === 'framework' && canParseTwice(schema))) return validator
  const anyObject = z.looseObject({}).transform((sent) => coerceNumbers(sent, parameters) as Args)
  if (checkedBy !== 'server') return anyObject
  // A server must check its schema, but many coerce numbers, and drop the keys that they do not know.
  const known = Object.keys(Object(parameters.properties))
  return anyObject
    .transform((args) => (validator.safeParse(args).success ? args : pick(args, known)))
    .pipe(validator as z.ZodType<Args, Args>)
}
