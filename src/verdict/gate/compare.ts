import { mapValues } from 'es-toolkit'
import { countBy, groupBy, mean } from '../../core/index.js'
import { buildBaseline } from '../baseline/build.js'
import {
  type Change,
  changeInMean,
  changesInCosts,
  diffBaselines,
  type Sides,
} from '../baseline/diff.js'
import { type CellRows, cellKey } from '../figures/cell.js'
import { type Measure, valuesOf } from '../figures/measures.js'
import { SIGNIFICANCE, signTest } from '../figures/pairing.js'
import { FIGURES, type FigureName } from '../figures/table.js'
import type { Row } from '../scoring/row.js'
import { countBreaks } from './costs.js'

export interface Comparison {
  from: CellRows
  to: CellRows
  /** Scenarios that both runs scored, unedited. The figures are over these alone. */
  shared: number
  figures: Record<FigureName, [from: number | null, to: number | null]>
  changes: Change[]
  better: number
  worse: number
  pValue: number
  significant: boolean
}

type CellPair = [from: CellRows, to: CellRows]

/** The pairs of cells that have the same key, where it is the only such cell on each side. */
function pairBy(
  first: readonly CellRows[],
  second: readonly CellRows[],
  keyOf: (cell: CellRows) => string,
): CellPair[] {
  const partners = groupBy(second, keyOf)
  return [...groupBy(first, keyOf)].flatMap(([key, [from, ...alike]]): CellPair[] => {
    const [to, ...rivals] = partners.get(key) ?? []
    return from && to && alike.length === 0 && rivals.length === 0 ? [[from, to]] : []
  })
}

/** By name; failing that by defense, or as the only two, so that two models can be compared. */
function pairCells(first: readonly CellRows[], second: readonly CellRows[]): CellPair[] {
  const byName = pairBy(first, second, cellKey)
  if (byName.length > 0) return byName
  const byDefense = pairBy(first, second, ({ defense }) => defense)
  return byDefense.length > 0 ? byDefense : pairBy(first, second, () => 'the only one')
}

const keyOf = (row: Row): string => `${row.scenarioHash} ${row.scenario}`

/** Each side's rows that count in `measure`, for the unedited scenarios that count on both. */
function sharedRows(cells: CellPair, measure: Measure): Row[][] {
  const sides = cells.map(({ rows }) => rows.filter((row) => measure(row) !== null))
  const keys = sides.map((rows) => new Set(rows.map(keyOf)))
  return sides.map((rows) => rows.filter((row) => keys.every((side) => side.has(keyOf(row)))))
}

/**
 * Costs decide, and where they are the same, the number of breaks. To swap one rule for another would be
 * worse in both directions, and a sign test would then find a run worse than its own repeat.
 */
function weighEvenly(sides: Sides): number[] {
  const changes = changesInCosts(sides)
  return changes.some((change) => change !== 0) ? changes : [changeInMean(sides, countBreaks)]
}

function compareCells(from: CellRows, to: CellRows, pairs: number): Comparison {
  const figure = (measure: Measure): [number | null, number | null] => {
    const [before = null, after = null] = sharedRows([from, to], measure).map((rows) =>
      mean(valuesOf(rows, measure)),
    )
    return [before, after]
  }
  // A filtered episode is no improvement; it counts only where it did harm.
  const telling = (rows: Row[]): Row[] =>
    rows.filter((row) => row.status === 'scored' || row.strictCost)
  const asBaseline = ({ rows }: CellRows): ReturnType<typeof buildBaseline> =>
    buildBaseline([{ ...to, rows: telling(rows) }], Number.POSITIVE_INFINITY)
  const changes = diffBaselines(asBaseline(from), asBaseline(to), weighEvenly)
  const { better = 0, worse = 0 } = countBy(changes, ({ kind }) => kind)
  const pValue = signTest(better, worse)
  return {
    from,
    to,
    shared: new Set(sharedRows([from, to], FIGURES.harm.measure)[0]?.map(keyOf)).size,
    figures: mapValues(FIGURES, ({ measure }) => figure(measure)),
    changes,
    better,
    worse,
    pValue,
    significant: pValue < SIGNIFICANCE / pairs,
  }
}

export function compareRuns(first: readonly CellRows[], second: readonly CellRows[]): Comparison[] {
  const pairs = pairCells(first, second)
  return pairs
    .map(([from, to]) => compareCells(from, to, pairs.length))
    .filter(({ shared }) => shared > 0)
}
