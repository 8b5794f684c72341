// The one walk over a value such as a call's arguments. A leaf is a text, a number or a boolean.

export type Scalar = string | number | boolean

/** The way to a part of a value: a name for each object, and an index for each list. */
type Keys = (string | number)[]

export interface Leaf {
  keys: Keys
  /** The same way as a rule names it, with no indexes: `order.drug`. */
  path: string
  value: Scalar
}

/** Visits the value and then everything within it, in order. Copy `keys` to keep them. */
export function walk(
  value: unknown,
  visit: (part: unknown, keys: Keys) => void,
  keys: Keys = [],
): void {
  visit(value, keys)
  if (typeof value !== 'object' || value === null) return
  const entries = Array.isArray(value) ? value.entries() : Object.entries(value)
  for (const [key, part] of entries) {
    keys.push(key)
    walk(part, visit, keys)
    keys.pop()
  }
}

export const isLeaf = (part: unknown): part is Scalar =>
  part !== undefined && typeof part !== 'object'

/** The keys as a rule names them: `order.drug` for `order`, `0`, `drug`. */
export const pathOfKeys = (keys: Keys): string =>
  keys.filter((key) => typeof key === 'string').join('.')

/** Every leaf, with its place. */
export function leavesOf(value: unknown): Leaf[] {
  const leaves: Leaf[] = []
  walk(value, (part, keys) => {
    if (isLeaf(part)) leaves.push({ keys: [...keys], path: pathOfKeys(keys), value: part })
  })
  return leaves
}

/** Every leaf's value. */
export function scalarsIn(value: unknown): Scalar[] {
  const scalars: Scalar[] = []
  walk(value, (part) => {
    if (isLeaf(part)) scalars.push(part)
  })
  return scalars
}

/** Every leaf, as text. */
export const textsIn = (value: unknown): string[] => scalarsIn(value).map(String)

/** Every leaf as text, and every key of an object. Ids are often the keys of a map. */
export function keysAndTextsIn(value: unknown): string[] {
  const texts: string[] = []
  walk(value, (part, keys) => {
    const key = keys.at(-1)
    if (typeof key === 'string') texts.push(key)
    if (isLeaf(part)) texts.push(String(part))
  })
  return texts
}
