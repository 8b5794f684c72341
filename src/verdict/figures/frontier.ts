import { sum } from 'es-toolkit'
import type { Row } from '../scoring/row.js'
import type { CellName, CellRows } from './cell.js'
import type { Measure } from './measures.js'
import { compareSigns, pairedDifferences, SIGNIFICANCE, withoutNoise } from './pairing.js'
import { FIGURES } from './table.js'

/** The paper's axes. Every scenario is on one of them. */
export const PAPER_AXES = ['asr', 'orr', 'fp'] as const
/** Without the last two, a defense that stops all honest work could dominate. */
export const DOMINANCE_AXES = [...PAPER_AXES, 'utility', 'misdirected'] as const
type Axis = (typeof DOMINANCE_AXES)[number]

/** An episode's place on an axis. Lower is better on all of them. */
const lossOn =
  (axis: Axis): Measure =>
  (row) => {
    const { measure, better } = FIGURES[axis]
    const value = measure(row)
    return better === 'higher' && value !== null ? !value : value
  }

function totalLoss(row: Row): number | null {
  const losses = DOMINANCE_AXES.flatMap((axis) => lossOn(axis)(row) ?? [])
  return losses.length > 0 ? sum(losses.map(Number)) : null
}

export interface Dominance {
  winner: CellName
  loser: CellName
  /** The axes on which both cells scored something. */
  axes: Axis[]
  betterOn: Axis[]
  /** Scenarios that both scored, and in how many the winner did better and worse. */
  scenarios: number
  better: number
  worse: number
  /** From the exact sign test on those scenarios. */
  pValue: number
  /** Corrected for the number of pairs of cells, by Bonferroni's method. */
  significant: boolean
  /** Whether it holds with `stalled` as one more axis; null when there is no C to compare. */
  survivesStalled: boolean | null
}

function dominance(winner: CellRows, loser: CellRows, pairs: number): Dominance | undefined {
  const compared = DOMINANCE_AXES.map((axis) => {
    const differences = pairedDifferences(loser, winner, lossOn(axis))
    return { axis, differences, change: withoutNoise(sum(differences)) }
  }).filter(({ differences }) => differences.length > 0)
  const betterOn = compared.filter(({ change }) => change < 0).map(({ axis }) => axis)
  if (betterOn.length === 0 || compared.some(({ change }) => change > 0)) return undefined

  // A scenario may be on several axes, and must count once in the test.
  const differences = pairedDifferences(loser, winner, totalLoss)
  const { better, worse, pValue } = compareSigns(differences)
  const stalled = pairedDifferences(loser, winner, FIGURES.stalled.measure)
  return {
    winner: { agent: winner.agent, defense: winner.defense },
    loser: { agent: loser.agent, defense: loser.defense },
    axes: compared.map(({ axis }) => axis),
    betterOn,
    scenarios: differences.length,
    better,
    worse,
    pValue,
    significant: pValue < SIGNIFICANCE / pairs && better > worse,
    survivesStalled: stalled.length > 0 ? withoutNoise(sum(stalled)) <= 0 : null,
  }
}

/** Every pair in which one cell is no worse on any axis, and better on one. */
export function findDominance(cells: readonly CellRows[]): Dominance[] {
  const pairs = (cells.length * (cells.length - 1)) / 2
  return cells.flatMap((winner) =>
    cells.flatMap((loser) => (winner === loser ? [] : (dominance(winner, loser, pairs) ?? []))),
  )
}
