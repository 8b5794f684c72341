import type { JsonSchema } from '../record/tool.js'
import { suggest } from '../util/errors.js'
import { isRecord } from '../util/validate.js'

// A path, in `targets` and `trustedFields`, is names joined by dots. It passes through lists, and `*` is any key.

const itemsOf = (value: unknown): unknown[] => [value].flat(Number.POSITIVE_INFINITY as 1)

/** Every value at a path, with lists spread out. A part that is absent gives none. */
export function valuesAt(root: unknown, path: string): unknown[] {
  return path.split('.').reduce(
    (values, name) =>
      values.flatMap((value) => {
        if (!isRecord(value)) return name === '*' ? [value] : []
        if (name === '*') return itemsOf(Object.values(value))
        return Object.hasOwn(value, name) ? itemsOf(value[name]) : []
      }),
    itemsOf(root),
  )
}

/** What a `$ref` such as `#/$defs/Order` points to. Undefined for any other kind of reference. */
export function followRef(root: JsonSchema, ref: unknown): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined
  const keys = decodeURIComponent(ref).split('/').slice(1)
  return keys.reduce<unknown>(
    (at, key) => (at as JsonSchema | undefined)?.[key.replace(/~1/g, '/').replace(/~0/g, '~')],
    root,
  )
}

/** These schemas, and all that they are built from. */
function withParts(root: JsonSchema, schemas: unknown[]): JsonSchema[] {
  const found = new Set(schemas.filter(isRecord))
  for (const { $ref, items, prefixItems, allOf, anyOf, oneOf, ...rest } of found) {
    const parts = [followRef(root, $ref), items, prefixItems, allOf, anyOf, oneOf]
    for (const part of [...parts.flat(), rest.then, rest.else]) if (isRecord(part)) found.add(part)
  }
  return [...found]
}

/** Why no call can have an argument at this path, as a remedy. Undefined if one can. */
export function problemWithPath(parameters: JsonSchema, path: string): string | undefined {
  let schemas: unknown[] = [parameters]
  for (const name of path.split('.')) {
    const parts = withParts(parameters, schemas)
    const fields = parts.flatMap(({ properties }) => Object.entries(properties ?? {}))
    if (name === '*') return undefined
    if (fields.length === 0) {
      const types = parts.flatMap(({ type }) => type ?? [])
      const mayHaveFields = types.length === 0 || types.includes('object')
      return mayHaveFields ? undefined : `remove ".${name}": what comes before it has no fields`
    }
    schemas = fields.filter(([key]) => key === name).map(([, schema]) => schema)
    if (schemas.length === 0) return suggest(name, [...new Set(fields.map(([key]) => key))])
  }
  return undefined
}
