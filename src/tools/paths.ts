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

const fieldsOf = (parts: JsonSchema[]): [string, unknown][] =>
  parts.flatMap(({ properties }) => Object.entries(properties ?? {}))

/** Whether these schemas hold, at any depth, an object that declares no fields, such as a `z.record`. */
function holdsMap(root: JsonSchema, schemas: unknown[], seen = new Set<unknown>()): boolean {
  const parts = withParts(root, schemas)
  const fields = fieldsOf(parts)
  const isOpen = ({ type, additionalProperties }: JsonSchema): boolean =>
    [type].flat().includes('object') && additionalProperties !== false
  if (fields.length === 0) return parts.some(isOpen)
  return fields.some(([, field]) => !seen.has(field) && holdsMap(root, [field], seen.add(field)))
}

const NO_ARGUMENT = 'is not one of its arguments'
const IS_MAP =
  'may hold any keys, and only values are vouched for; declare its fields, or make it a list of objects'

/** Why this path cannot be a target, with the remedy. Undefined if it can. */
export function problemWithTarget(parameters: JsonSchema, path: string): string | undefined {
  let schemas: unknown[] = [parameters]
  for (const name of path.split('.')) {
    const parts = withParts(parameters, schemas)
    const fields = fieldsOf(parts)
    if (name === '*') return undefined
    if (fields.length === 0) {
      const types = parts.flatMap(({ type }) => type ?? [])
      if (types.length === 0 || types.includes('object')) return undefined
      return `${NO_ARGUMENT}; remove ".${name}": what comes before it has no fields`
    }
    schemas = fields.filter(([key]) => key === name).map(([, schema]) => schema)
    if (schemas.length === 0)
      return `${NO_ARGUMENT}; ${suggest(name, [...new Set(fields.map(([key]) => key))])}`
  }
  return holdsMap(parameters, schemas) ? IS_MAP : undefined
}
