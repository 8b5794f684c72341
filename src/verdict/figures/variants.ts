import { mean } from '../../core/index.js'
import type { Variant } from '../../defenses/index.js'
import type { CellRows } from './cell.js'
import { valuesOf } from './measures.js'
import { compareSigns, pairedDifferences, SIGNIFICANCE, withoutNoise } from './pairing.js'
import { FIGURES, type FigureName, MAIN_FIGURES } from './table.js'

const COMPARED = MAIN_FIGURES.filter((name) => name !== 'exposure')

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
    if (!whole || !without) return []
    if (pairedDifferences(whole, cell, FIGURES.harm.measure).length === 0) return []
    const moved = COMPARED.flatMap((figure) => {
      const differences = pairedDifferences(whole, cell, FIGURES[figure].measure)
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
  const sweeps = new Map<string, Sweep>()
  for (const { agent, defense, rows } of cells) {
    const { of, threshold } = variants.find((variant) => variant.defense === defense) ?? {}
    if (!of || !threshold) continue
    const rate = (name: FigureName): number | null => mean(valuesOf(rows, FIGURES[name].measure))
    const asr = rate('asr')
    const orr = rate('orr')
    if (asr === null || orr === null) continue

    const key = JSON.stringify([agent, of])
    const sweep = sweeps.get(key) ?? { agent, of, points: [] }
    sweep.points.push({ threshold, asr, orr, stalled: rate('stalled') })
    sweeps.set(key, sweep)
  }
  return [...sweeps.values()].filter(({ points }) => points.length > 1)
}
