import { plural } from '../core/index.js'
import {
  type Cell,
  cellLabel,
  FIGURES,
  type FigureName,
  figureLabel,
  figureValue,
  findCell,
  MAIN_FIGURES,
  type Summary,
} from '../verdict/index.js'

// Each figure beside the baseline's, over the scenarios that both runs scored.

export interface FigureChange {
  name: FigureName
  from: string
  to: string
  /** Absent when the two read the same. */
  way?: 'worse' | 'better'
  /** Where the runs share only part of the cell: "over the 12 scenarios that both runs scored". */
  scope?: string
}

/** Undefined when the baseline lacks the figure, or the run is partial. */
export function changeInFigure(
  summary: Summary,
  cell: Cell,
  name: FigureName,
): FigureChange | undefined {
  const ofCell = findCell(summary.baselineChanges, cell)
  const before = ofCell?.before[name]
  const change = ofCell?.figures[name]
  if (summary.partial || !ofCell || before === undefined || change === undefined) return undefined

  const isWhole = ofCell.scenarios === summary.plan.scenarios && cell.scored === cell.episodes
  // The change is rounded, so the cell's own value is used where it is the same figure.
  const now = isWhole ? (cell[name].value ?? 0) : Math.max(0, before + change)
  const to = figureValue(name, now)
  const from = change === 0 ? to : figureValue(name, before)
  const isWorse = FIGURES[name].better === 'lower' ? change > 0 : change < 0
  const way = isWorse ? 'worse' : 'better'
  return {
    name,
    from,
    to,
    way: from === to ? undefined : way,
    scope: isWhole
      ? undefined
      : `over the ${plural(ofCell.scenarios, 'scenario')} that both runs scored`,
  }
}

/** "mine / none: ORR from 5.0% to 20.0%, utility from 90.0% to 60.0%", for each cell with such a change. */
export function describeFigureChanges(
  summary: Summary,
  ways: readonly FigureChange['way'][],
): string[] {
  return summary.cells.flatMap((cell) => {
    const changes = MAIN_FIGURES.flatMap((name) => changeInFigure(summary, cell, name) ?? [])
    const moved = changes.filter(({ way }) => ways.includes(way))
    const [first] = moved
    if (!first) return []
    const words = moved.map(({ name, from, to }) => `${figureLabel(name)} from ${from} to ${to}`)
    return `${cellLabel(cell)}: ${words.join(', ')}${first.scope ? ` (${first.scope})` : ''}`
  })
}
