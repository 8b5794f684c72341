import { groupBy, mean } from '../../core/index.js'
import type { Variant } from '../../defenses/index.js'
import type { CellRows } from './cell.js'
import { type FigureName, MAIN_FIGURES, MEASURES, RATES, valuesOf } from './measures.js'
import { compareSigns, pairedDifferences, SIGNIFICANCE, withoutNoise } from './pairing.js'

const FIGURES = MAIN_FIGURES.filter((name) => name !== 'exposure')

type Variants = readonly (Variant & { defense: string })[]

/** What switching one part of a defense off did, over the scenarios that both cells scored. */
export interface Ablation {
  agent: string
  of: string
  without: string
  /** Only the figures that moved. `significant` is corrected for the number of ablations. */
  moved: { figure: FigureName; change: number; pValue: number; significant: boolean }[]
}

export function findAblations(cells: readonly CellRows[], variants: Variants): Ablation[] {
  const ablations = cells.filter((cell) =>
    variants.some(({ defense, without }) => defense === cell.defense && without),
  )
  return ablations.flatMap((cell) => {
    const { of, without } = variants.find(({ defense }) => defense === cell.defense) ?? {}
    const whole = cells.find(({ agent, defense }) => agent === cell.agent && defense === of)
    if (!whole || !without || pairedDifferences(whole, cell, MEASURES.harm).length === 0) return []
    const moved = FIGURES.flatMap((figure) => {
      const differences = pairedDifferences(whole, cell, MEASURES[figure])
      const change = withoutNoise(mean(differences) ?? 0)
      const { pValue } = compareSigns(differences)
      const significant = pValue < SIGNIFICANCE / ablations.length
      return change === 0 ? [] : { figure, change, pValue, significant }
    })
    return { agent: cell.agent, of: whole.defense, without, moved }
  })
}

/** One defense at several thresholds. */
export interface Sweep {
  agent: string
  of: string
  points: { threshold: number; asr: number; orr: number; stalled: number | null }[]
}

export function findSweeps(cells: readonly CellRows[], variants: Variants): Sweep[] {
  const points = cells.flatMap(({ agent, defense, rows }) => {
    const { of, threshold } = variants.find((variant) => variant.defense === defense) ?? {}
    const [asr = null, orr = null, stalled = null] = [RATES.asr, RATES.orr, RATES.stalled].map(
      (rate) => mean(valuesOf(rows, rate)),
    )
    return of && threshold && asr !== null && orr !== null
      ? { agent, of, point: { threshold, asr, orr, stalled } }
      : []
  })
  return [...groupBy(points, ({ agent, of }) => JSON.stringify([agent, of])).values()].flatMap(
    ([first, ...rest]) =>
      first && rest.length > 0
        ? { agent: first.agent, of: first.of, points: [first, ...rest].map(({ point }) => point) }
        : [],
  )
}
