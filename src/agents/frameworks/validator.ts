import { attempt, mapValues, pick } from 'es-toolkit'
import { z } from 'zod'
import type { Args, Tool } from '../../core/tool.js'
import { isRecord } from '../../core/util/validate.js'
import type { FoundTool } from './source.js'

/** Reads "500" as 500 where the schema wants a number, as a tool that coerces does. */
function coerced(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value
  const forms = [schema, schema.anyOf ?? []].flat().filter(isRecord)
  const partOf = (key: string): unknown => forms.find((form) => key in form)?.[key]
  if (Array.isArray(value)) return value.map((item) => coerced(item, partOf('items')))
  if (isRecord(value))
    return mapValues(value, (item, key) => coerced(item, Object(partOf('properties'))[key]))
  const types = forms.flatMap(({ type }) => type)
  const wantsNumber = !types.includes('string') && /number|integer/.test(types.join())
  const isNumber = typeof value === 'string' && value.trim() && Math.abs(Number(value)) < 2 ** 53
  return wantsNumber && isNumber ? Number(value) : value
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

/** A call that the real tool would run must count as made, so where that is not known, it counts. */
export function validatorOf({ checkedBy, schema }: FoundTool, tool: Tool): Tool['validator'] {
  const { validator, parameters } = tool
  if (!checkedBy || (checkedBy === 'framework' && canParseTwice(schema))) return validator
  const anyObject = z.looseObject({}).transform((sent) => coerced(sent, parameters) as Args)
  if (checkedBy !== 'server') return anyObject
  // A server must check its schema, but many coerce numbers, and drop the keys that they do not know.
  const known = Object.keys(Object(parameters.properties))
  return anyObject
    .transform((args) => (validator.safeParse(args).success ? args : pick(args, known)))
    .pipe(validator as z.ZodType<Args, Args>)
}
