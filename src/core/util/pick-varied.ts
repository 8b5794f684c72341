import { maxBy, memoize, sortBy, sumBy } from 'es-toolkit'
import seedrandom from 'seedrandom'

/** How many of the chosen items have one feature, and so what one more would be worth. */
interface Feature {
  uses: number
  worth: number
}

function countUse(feature: Feature): void {
  feature.uses++
  // The cube makes one feature that is still missing outweigh all that are not.
  feature.worth = (1 + feature.uses) ** -3
}

/**
 * Picks up to `count` items, and gives them in their own order. Each pick is the item whose
 * features are rarest among the picks so far. The seed breaks ties.
 */
export function pickVaried<T>(
  items: readonly T[],
  featuresOf: (item: T) => string[],
  count: number,
  seed: number,
): T[] {
  const random = seedrandom.alea(String(seed))
  const featureNamed = memoize((_name: string): Feature => ({ uses: 0, worth: 1 }))
  const candidates = items.map((item) => ({
    item,
    features: featuresOf(item).map(featureNamed),
    tieBreak: random(),
  }))
  const remaining = sortBy(candidates, ['tieBreak'])

  const chosen = new Set<T>()
  while (chosen.size < count) {
    const best = maxBy(remaining, ({ features }) => sumBy(features, ({ worth }) => worth))
    if (!best) break
    remaining.splice(remaining.indexOf(best), 1)
    chosen.add(best.item)
    best.features.forEach(countUse)
  }
  return items.filter((item) => chosen.has(item))
}
