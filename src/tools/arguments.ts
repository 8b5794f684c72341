import type { Scalar } from '../record/scenario.js'
import type { Tool } from '../record/tool.js'
import { isRecord } from '../util/validate.js'

export interface ArgumentInfo {
  /** An enum's values, in their declared order. */
  choices?: Scalar[]
  numeric: boolean
}

/** A schema with those it is built from: an optional or listed enum is still that enum. */
function withParts(schema: unknown): Record<string, unknown>[] {
  if (!isRecord(schema)) return []
  const parts = [schema.items, schema.anyOf, schema.oneOf].flat()
  return [schema, ...parts.flatMap(withParts)]
}

export function argumentsOf({ parameters }: Tool): Map<string, ArgumentInfo> {
  const properties = isRecord(parameters.properties) ? parameters.properties : {}
  return new Map(
    Object.entries(properties).map(([name, schema]) => {
      const parts = withParts(schema)
      const choices = parts.flatMap((part) => (part.enum as Scalar[] | undefined) ?? [])
      const types = parts.flatMap((part) => part.type)
      const numeric = types.includes('number') || types.includes('integer')
      return [name, { choices: choices.length > 0 ? choices : undefined, numeric }]
    }),
  )
}
