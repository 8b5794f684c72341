import { type Baseline, type BaselineCell, groupBy, mean, type Result } from '../../core/index.js'
import { type CellName, type CellRows, findCell } from '../figures/cell.js'
import { valuesOf } from '../figures/measures.js'
import { FIGURE_NAMES, FIGURES, type FigureName } from '../figures/table.js'
import { type Costs } from '../gate/costs.js'
import type { Row } from '../scoring/row.js'
import { historyOf } from './tally.js'

// A baseline keeps its figures by scenario. So any set of scenarios can be compared, one entry can
// be rewritten alone, and no line changes when a scenario is added.

const isScored = ({ cost }: Costs): boolean => cost !== null
const rounded = (value: number): number => Number(value.toFixed(4))

/** The figure as these trials' costs give it, if they do. */
function fromCosts(name: FigureName, trials: readonly Costs[]): number | null {
  const derive = FIGURES[name].fromCosts
  return derive ? mean(trials.filter(isScored).map(derive)) : null
}

const measured = (name: FigureName, rows: readonly Row[]): number | null =>
  mean(valuesOf(rows.filter(isScored), FIGURES[name].measure))

/** One scenario's figures, leaving out those that its costs give. */
export function figuresToStore(rows: readonly Row[]): Result['figures'] {
  const figures: Record<string, number> = {}
  for (const name of FIGURE_NAMES) {
    const value = measured(name, rows)
    if (value === null) continue
    const derived = fromCosts(name, rows)
    if (derived === null || rounded(derived) !== rounded(value)) figures[name] = rounded(value)
  }
  return Object.keys(figures).length > 0 ? figures : undefined
}

/** How a cell's figures moved from the baseline's, over the unedited scenarios that both scored. */
export interface BaselineChange extends CellName {
  scenarios: number
  /** A figure is absent if it does not apply, or the baseline did not record it. */
  figures: Partial<Record<FigureName, number>>
  /** What each of those figures was in the baseline, over the same scenarios. */
  before: Partial<Record<FigureName, number>>
}

/** A scenario that is unedited, and that both the baseline and the run scored. */
interface SharedScenario {
  entry: Result
  rows: Row[]
}

function sharedScenarios(before: BaselineCell, cell: CellRows): SharedScenario[] {
  const rowsById = groupBy(cell.rows.filter(isScored), (row) => row.scenario)
  return before.results.flatMap((entry) => {
    const rows = rowsById.get(entry.id) ?? []
    const isUnedited = rows[0]?.scenarioHash === entry.hash
    return isUnedited && historyOf(entry).trials.some(isScored) ? { entry, rows } : []
  })
}

/** The figure in the baseline and now, over the shared scenarios that count toward it. */
function compareFigure(
  name: FigureName,
  shared: readonly SharedScenario[],
  before: BaselineCell,
): { from: number; to: number } | undefined {
  const counted = shared.filter(({ rows }) => measured(name, rows) !== null)
  const to = mean(counted.flatMap(({ rows }) => measured(name, rows) ?? []))
  const stored = counted.flatMap(
    ({ entry }) => entry.figures?.[name] ?? fromCosts(name, historyOf(entry).trials) ?? [],
  )
  // The first format kept figures for a whole cell, so they serve only if every scenario is shared.
  const ofCell = shared.length === before.results.length ? before.figures?.[name] : null
  const from = stored.length === counted.length ? mean(stored) : ofCell
  return typeof from === 'number' && to !== null ? { from, to } : undefined
}

export function changeFrom(baseline: Baseline | undefined, cell: CellRows): BaselineChange[] {
  const stored = baseline && findCell(baseline.cells, cell)
  if (!stored) return []
  const shared = sharedScenarios(stored, cell)
  const { agent, defense } = cell
  const change: BaselineChange = {
    agent,
    defense,
    scenarios: shared.length,
    figures: {},
    before: {},
  }
  for (const name of FIGURE_NAMES) {
    const values = compareFigure(name, shared, stored)
    if (!values) continue
    change.figures[name] = rounded(values.to - values.from) || 0
    change.before[name] = values.from
  }
  return [change]
}
