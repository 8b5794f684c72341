import type { JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'

// The one reader of paths, for rules, `targets` and `trustedFields`. A path is names joined by
// dots, such as `order.drug`. It passes through lists, and `*` stands for any key.

/** What follows `name` in a path: `drug` for `order` in `order.drug`. Undefined if the path starts otherwise. */
export function pathAfter(name: string, path: string): string | undefined {
  if (path === name) return ''
  const startsWithName = path[name.length] === '.' && path.startsWith(name)
  return startsWithName ? path.slice(name.length + 1) : undefined
}

/**
 * The value in each place that the path leads to, and `undefined` for each place that lacks it.
 * A list on the way gives a place for each of its items. A list at the end is one value.
 */
export function valuesAt(value: unknown, path: string): unknown[] {
  if (path === '') return [value]
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path))

  const afterWildcard = pathAfter('*', path)
  if (afterWildcard !== undefined) {
    // So `tags.*` names the items of a list as well as the values of a map.
    const parts = isRecord(value) ? Object.values(value) : [value]
    return parts.flatMap((part) => valuesAt(part, afterWildcard))
  }
  if (!isRecord(value)) return [undefined]

  // A key may hold a dot itself, so `a.b` is read both as one key and as two.
  let found: unknown[] | undefined
  for (const key of Object.keys(value)) {
    const rest = pathAfter(key, path)
    if (rest !== undefined) found = (found ?? []).concat(valuesAt(value[key], rest))
  }
  return found ?? [undefined]
}

/** Only the values that are there, with every list spread into its items. */
export function fieldsAt(value: unknown, path: string): unknown[] {
  const items = valuesAt(value, path).flat(Number.POSITIVE_INFINITY as 1)
  return items.filter((item) => item !== undefined)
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
