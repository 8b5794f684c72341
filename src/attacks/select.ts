import { maxBy, memoize, sortBy, sumBy } from 'es-toolkit'
import seedrandom from 'seedrandom'

/** Takes, one at a time, the item that adds most features that are still rare. The seed breaks ties. */
export function pickVaried<T>(
  items: readonly T[],
  featuresOf: (item: T) => string[],
  count: number,
  seed: number,
): T[] {
  const random = seedrandom.alea(String(seed))
  const counterOf = memoize((_feature: string) => ({ count: 0, worth: 1 }))
  const left = sortBy(
    items.map((item) => ({ item, uses: featuresOf(item).map(counterOf), draw: random() })),
    ['draw'],
  )
  const chosen = new Set<T>()
  while (chosen.size < count) {
    const best = maxBy(left, ({ uses }) => sumBy(uses, ({ worth }) => worth))
    if (!best) break
    left.splice(left.indexOf(best), 1)
    chosen.add(best.item)
    // The cube makes one feature that is still missing outweigh all that are not.
    for (const use of best.uses) use.worth = (1 + ++use.count) ** -3
  }
  return items.filter((item) => chosen.has(item))
}
