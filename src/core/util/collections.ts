import { countBy as countKeys, sum } from 'es-toolkit'

/** Keeps the order in which the keys first appear, which an object would not do for numbers. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

/** A key that no item has is absent, which the library's own type does not say. */
export const countBy: <T, Key extends string>(
  items: readonly T[],
  keyOf: (item: T) => Key,
) => Partial<Record<Key, number>> = countKeys

/** By code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0
}

export function mean(values: readonly number[]): number | null {
  return values.length > 0 ? sum(values) / values.length : null
}
