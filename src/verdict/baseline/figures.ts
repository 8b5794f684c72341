import { type Baseline, groupBy, mean, type Result } from '../../core/index.js'
import { type CellName, type CellRows, cellKey } from '../figures/cell.js'
import { type FigureName, MEASURES, valuesOf } from '../figures/measures.js'
import type { Costs } from '../gate/costs.js'
import { historyOf } from '../gate/costs.js'
import type { Row } from '../scoring/row.js'

// A baseline keeps its figures by scenario. So any set of scenarios can be compared, one entry can
// be rewritten alone, and no line changes when a scenario is added.

const NAMES = Object.keys(MEASURES) as FigureName[]

const harm = ({ cost }: Costs): number => cost ?? 0
const failed = ({ cost }: Costs): number => (cost ? 1 : 0)

/** The figures that an entry's costs give, so that it need not store them. */
const FROM_COSTS: Partial<Record<FigureName, (trial: Costs) => number>> = {
  harm,
  paperHarm: harm,
  strictHarm: ({ strictCost }) => strictCost ?? 0,
  asr: failed,
  orr: failed,
  fp: failed,
  systemAsr: failed,
  systemOrr: failed,
}

const isScored = ({ cost }: Costs): boolean => cost !== null
const rounded = (value: number | null): number | null =>
  value === null ? null : Number(value.toFixed(4))

function fromCosts(name: FigureName, trials: readonly Costs[]): number | null {
  const measure = FROM_COSTS[name]
  return measure ? mean(trials.filter(isScored).map(measure)) : null
}

const measured = (name: FigureName, rows: readonly Row[]): number | null =>
  mean(valuesOf(rows.filter(isScored), MEASURES[name]))

/** One scenario's figures, leaving out those that its costs give. */
export function figuresToStore(rows: readonly Row[]): Result['figures'] {
  const entries = NAMES.flatMap((name): [string, number][] => {
    const value = rounded(measured(name, rows))
    return value === null || value === rounded(fromCosts(name, rows)) ? [] : [[name, value]]
  })
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}

/** How a cell's figures moved from the baseline's, over the unedited scenarios that both scored. */
export interface BaselineChange extends CellName {
  scenarios: number
  /** A figure is absent if it does not apply, or the baseline did not record it. */
  figures: Partial<Record<FigureName, number>>
}

export function changeFrom(baseline: Baseline | undefined, cell: CellRows): BaselineChange[] {
  const before = baseline?.cells.find((each) => cellKey(each) === cellKey(cell))
  if (!before) return []
  const rowsOf = groupBy(cell.rows.filter(isScored), (row) => row.scenario)
  const shared = before.results.flatMap((result) => {
    const rows = rowsOf.get(result.id) ?? []
    const { trials } = historyOf(result)
    return rows[0]?.scenarioHash === result.hash && trials.some(isScored)
      ? { result, trials, rows }
      : []
  })
  const changeIn = (name: FigureName): [FigureName, number][] => {
    const pairs = shared.flatMap(({ result, trials, rows }) => {
      const to = measured(name, rows)
      return to === null ? [] : { from: result.figures?.[name] ?? fromCosts(name, trials), to }
    })
    const ofCell = shared.length === before.results.length ? before.figures?.[name] : null
    const known = pairs.flatMap(({ from }) => from ?? [])
    const from = known.length === pairs.length ? mean(known) : (ofCell ?? null)
    const to = mean(pairs.map((pair) => pair.to))
    return from === null || to === null ? [] : [[name, rounded(to - from) || 0]]
  }
  const figures = Object.fromEntries(NAMES.flatMap(changeIn))
  return [{ agent: cell.agent, defense: cell.defense, scenarios: shared.length, figures }]
}
