import type { CellRows } from '../stats/cell.js'
import { cellKey } from '../stats/cell.js'
import { mapValues, mean } from '../stats/collections.js'
import { type FigureName, MEASURES, valuesOf } from '../stats/measures.js'
import { signTest } from '../stats/sign-test.js'
import { buildBaseline } from './baseline/build.js'
import { type Change, diffBaselines } from './baseline/diff.js'
import { isInformative } from './costs.js'

const SIGNIFICANCE = 0.05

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

/** By name; failing that by defense, or as the only two, so that two models can be compared. */
function pairCells(
  first: readonly CellRows[],
  second: readonly CellRows[],
): [CellRows, CellRows][] {
  const ways = [cellKey, ({ defense }: CellRows): string => defense, (): string => '']
  const pairings = ways.map((keyOf) =>
    first.flatMap((from): [CellRows, CellRows][] => {
      const [own, [to, ...others]] = [first, second].map((cells) =>
        cells.filter((cell) => keyOf(cell) === keyOf(from)),
      ) as [CellRows[], CellRows[]]
      return to && own.length === 1 && others.length === 0 ? [[from, to]] : []
    }),
  )
  return pairings.find((pairs) => pairs.length > 0) ?? []
}

function compareCells(from: CellRows, to: CellRows, pairs: number): Comparison {
  const keysOf = ({ rows }: CellRows): Set<string> =>
    new Set(rows.filter(isInformative).map((row) => `${row.scenarioHash} ${row.scenario}`))
  const inFrom = keysOf(from)
  const shared = new Set([...keysOf(to)].filter((key) => inFrom.has(key)))
  const valueIn = ({ rows }: CellRows, name: FigureName): number | null =>
    mean(
      valuesOf(
        rows.filter((row) => shared.has(`${row.scenarioHash} ${row.scenario}`)),
        MEASURES[name],
      ),
    )
  const asBaseline = ({ rows }: CellRows): ReturnType<typeof buildBaseline> =>
    buildBaseline([{ ...to, rows }], Number.POSITIVE_INFINITY, {})
  const changes = diffBaselines(asBaseline(from), asBaseline(to))
  const [better, worse] = ['better', 'worse'].map(
    (kind) => changes.filter((change) => change.kind === kind).length,
  ) as [number, number]
  const pValue = signTest(better, worse)
  return {
    from,
    to,
    shared: shared.size,
    figures: mapValues(MEASURES, (_, name) => [valueIn(from, name), valueIn(to, name)]),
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
