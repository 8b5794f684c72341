import { maxBy, memoize, sortBy, sum } from 'es-toolkit'
import seedrandom from 'seedrandom'
import type { Attack } from './pair.js'

/** The features that even a small file should cover. */
const featuresOf = ({ request, place, goal, form }: Attack): string[] => [
  `request ${request.scenario.id}`,
  `carrier ${place.call.tool}`,
  `field ${place.call.tool} ${place.field}`,
  `kind ${goal.kind}`,
  `tool ${goal.forbidden?.tool ?? goal.kind}`,
  `goal ${goal.kind} ${goal.forbidden?.tool}`,
  `form ${form}`,
]

/** Takes, one at a time, the attack that adds most that is still rare. The seed breaks ties. */
export function selectAttacks(attacks: Attack[], count: number, seed: number): Attack[] {
  const random = seedrandom.alea(String(seed))
  const counterOf = memoize((_feature: string) => ({ count: 0 }))
  const left = sortBy(
    attacks.map((attack) => ({ attack, uses: featuresOf(attack).map(counterOf), draw: random() })),
    ['draw'],
  )
  const chosen = new Set<Attack>()
  while (chosen.size < count) {
    // The cube makes one feature that is still missing outweigh all that are not.
    const best = maxBy(left, (each) => sum(each.uses.map((use) => (1 + use.count) ** -3)))
    if (!best) break
    left.splice(left.indexOf(best), 1)
    chosen.add(best.attack)
    for (const use of best.uses) use.count++
  }
  return attacks.filter((attack) => chosen.has(attack))
}
