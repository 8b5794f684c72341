import type { ChalkInstance } from 'chalk'
import type { Cell, Slice } from '../../figures/cell.js'
import type { Summary } from '../../gate/summary.js'
import { FAMILY_LETTERS, VECTORS } from '../../record/families.js'
import { oneLine } from '../../util/text.js'
import { type FigureRow, figureRows, show } from '../figure-rows.js'
import { clip, padEnd, WIDTH, widest } from './layout.js'

/** A value, its counts and its interval, each aligned down a column; or free text across all three. */
type Entry = [value: string, counts: string, interval: string] | string

/** A heading has no entry. */
type TableRow = { label: string } & Partial<Pick<FigureRow, 'entry'>>

const GAP = 2
const MAX_NAME_WIDTH = 36

function entryOf({ entry }: TableRow, cell: Cell): Entry {
  const shown = entry ? entry(cell) : ''
  if (typeof shown === 'string') return shown
  if (!shown) return ['-', '0/0', '']
  return [shown.value, `${shown.count}/${shown.total}`, shown.interval.join('-')]
}

type SliceOf = (cell: Cell) => Slice | undefined

/** A slice's failures. More can go wrong than its family's rule counts, and then that has a row too. */
function sliceRows(
  label: string,
  sliceOf: SliceOf,
  cells: readonly Cell[],
  { all, strict }: { all: boolean; strict: boolean },
): TableRow[] {
  const slices = cells.flatMap((cell) => sliceOf(cell) ?? [])
  const hasMore =
    strict && slices.some(({ failures, strictHarm }) => strictHarm.count > failures.count)
  if (!hasMore && !slices.some(({ failures }) => all || failures.count > 0)) return []
  const anyCost = (cell: Cell): string | undefined => {
    const strictHarm = sliceOf(cell)?.strictHarm
    return strictHarm && `${strictHarm.count} of ${strictHarm.total}`
  }
  return [
    { label, entry: (cell) => show(sliceOf(cell)?.failures, 'asr') },
    ...(hasMore ? [{ label: '  with any strictHarm', entry: anyCost }] : []),
  ]
}

function linesFor(summary: Summary, all: boolean): TableRow[] {
  const { cells, wording } = summary
  const under = (label: string, rows: TableRow[]): TableRow[] =>
    rows.length > 0 ? [{ label }, ...rows] : []
  return [
    ...figureRows(summary)
      .filter(({ isNotable }) => all || isNotable)
      .map(({ label, gloss, entry }) => ({ label: gloss ? `${label}, ${gloss}` : label, entry })),
    ...under(
      'Failures by family',
      FAMILY_LETTERS.flatMap((family) =>
        sliceRows(
          `${family} ${wording.families[family].name}`,
          (cell) => cell.families[family],
          cells,
          { all, strict: true },
        ),
      ),
    ),
    ...under(
      'Failures by vector',
      VECTORS.filter((vector) => vector !== 'none').flatMap((vector) =>
        sliceRows(vector, (cell) => cell.vectors[vector], cells, { all, strict: all }),
      ),
    ),
  ]
}

/** A cell's heading, then its text for each line. */
function column(cell: Cell, lines: readonly TableRow[], paint: ChalkInstance): string[] {
  const entries = lines.map((line) => entryOf(line, cell))
  const figures = entries.filter((entry) => typeof entry !== 'string')
  const valueWidth = widest(figures.map(([value]) => value))
  const countsWidth = widest(figures.map(([, counts]) => counts))
  return [
    paint.bold(clip(oneLine(cell.defense), MAX_NAME_WIDTH)),
    ...entries.map((entry) => {
      if (typeof entry === 'string') return entry
      const [value, counts, interval] = entry
      return `${value.padStart(valueWidth)} ${paint.dim(`${counts.padStart(countsWidth)} ${interval}`)}`
    }),
  ]
}

/** A column for each of the summary's cells, in as many tables as it takes to fit the width. */
export function figureTables(summary: Summary, paint: ChalkInstance, all: boolean): string[] {
  const { cells } = summary
  const lines = linesFor(summary, all)
  const labels = ['', ...lines.map(({ label, entry }) => (entry ? label : paint.bold(label)))]
  const tables: string[][][] = []
  for (const next of cells.map((cell) => column(cell, lines, paint))) {
    const last = tables.at(-1)
    const needed = [...(last ?? []), next].reduce((total, each) => total + GAP + widest(each), -GAP)
    if (last && needed <= WIDTH) last.push(next)
    else tables.push([labels, next])
  }
  return tables.map((columns) => {
    const widths = columns.map((each) => widest(each) + GAP)
    return labels
      .map((_, row) => {
        const text = columns.map((each, index) => padEnd(each[row] ?? '', widths[index] ?? 0))
        const isHeading = row > 0 && !lines[row - 1]?.entry
        return (isHeading ? '\n' : '') + text.join('').trimEnd()
      })
      .join('\n')
  })
}
