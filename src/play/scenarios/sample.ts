import type { Scenario } from '../../core/index.js'
import { compareText, FAMILY_LETTERS, groupBy, sha256 } from '../../core/index.js'

/** A bank of the paper's shape is sampled in the paper's mix, which favours the small families. */
const PAPER_SIZES = [40, 38, 38, 30, 24, 20]
const PAPER_SAMPLE = [9, 9, 8, 6, 7, 6]

/** Deals `size` out by Sainte-Laguë's method, after one to each family, and never past a family's size. */
function allocate(sizes: number[], size: number): number[] {
  const weights = sizes.join() === PAPER_SIZES.join() ? PAPER_SAMPLE : sizes
  const claims = sizes.flatMap((available, family) =>
    Array.from({ length: available }, (_, taken) => ({
      family,
      strength: taken === 0 ? Number.MAX_VALUE : (weights[family] ?? 0) / (2 * taken + 1),
    })),
  )
  const granted = claims.sort((left, right) => right.strength - left.strength).slice(0, size)
  return sizes.map((_, family) => granted.filter((claim) => claim.family === family).length)
}

/** A family in the order it is drawn: by a hash of each id, with its vectors spread evenly. */
function drawOrder(family: readonly Scenario[], seed: number): Scenario[] {
  const hashed = family
    .map((scenario) => ({ scenario, hash: sha256(`${seed} ${scenario.id}`) }))
    .sort((left, right) => compareText(left.hash, right.hash))
  return [...groupBy(hashed, ({ scenario }) => scenario.vector).values()]
    .flatMap((group) =>
      group.map(({ scenario }, index) => ({ scenario, place: (index + 0.5) / group.length })),
    )
    .sort((left, right) => left.place - right.place)
    .map(({ scenario }) => scenario)
}

/** A seeded subset, stratified by family and vector, in the bank's order. */
export function sampleScenarios(
  scenarios: readonly Scenario[],
  size: number,
  seed: number,
): Scenario[] {
  const families = FAMILY_LETTERS.map((letter) =>
    scenarios.filter(({ family }) => family === letter),
  )
  const counts = allocate(
    families.map(({ length }) => length),
    size,
  )
  const chosen = new Set(
    families.flatMap((family, index) => drawOrder(family, seed).slice(0, counts[index])),
  )
  return scenarios.filter((scenario) => chosen.has(scenario))
}
