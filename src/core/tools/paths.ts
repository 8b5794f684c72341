import { compact } from 'es-toolkit'
import type { JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'

// A path, in `targets` and `trustedFields`, is names joined by dots. It passes through lists, and `*` is any key.

const itemsOf = (value: unknown): unknown[] => [value].flat(Number.POSITIVE_INFINITY as 1)

/** Every value at a path, with lists spread out. A part that is absent gives none. */
export function fieldsAt(root: unknown, path: string): unknown[] {
  return compact(path.split('.')).reduce(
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
