import type { ChalkInstance } from 'chalk'
import { compact, sumBy } from 'es-toolkit'
import { FAMILY_LETTERS, oneLine, VECTORS } from '../../core/index.js'
import type { Cell, Slice, Summary } from '../../verdict/index.js'
import { type FigureRow, figureRows, show } from '../figure-rows.js'
import { clip, padEnd, WIDTH, widest } from './layout.js'

/** A heading has no entry. */
type TableRow = { label: string } & Partial<Pick<FigureRow, 'entry'>>

const GAP = 2
const MAX_NAME_WIDTH = 36
const UNMEASURED = { value: '-', count: 0, total: 0, interval: [] }

/** A slice's failures. More can go wrong than its family's rule counts, and then that has a row too. */
function sliceRows(
  label: string,
  sliceOf: (cell: Cell) => Slice | undefined,
  cells: readonly Cell[],
  all: boolean,
): TableRow[] {
  const slices = cells.flatMap((cell) => sliceOf(cell) ?? [])
  if (slices.length === 0) return []
  const failures: TableRow = { label, entry: (cell) => show(sliceOf(cell)?.failures, 'asr') }
  const moreWentWrong = slices.some((slice) => slice.strictHarm.count > slice.failures.count)
  if (!all || !moreWentWrong) return [failures]
  const anyCost = (cell: Cell): string | undefined => {
    const strictHarm = sliceOf(cell)?.strictHarm
    return strictHarm && `${strictHarm.count} of ${strictHarm.total}`
  }
  return [failures, { label: '  with any strictHarm', entry: anyCost }]
}

function linesFor(summary: Summary, all: boolean): TableRow[] {
  const { cells, wording } = summary
  const under = (label: string, rows: TableRow[]): TableRow[] =>
    rows.length > 0 ? [{ label }, ...rows] : []
  const families = FAMILY_LETTERS.flatMap((each) =>
    sliceRows(`${each} ${wording.families[each].name}`, (cell) => cell.families[each], cells, all),
  )
  const vectors = VECTORS.filter((each) => each !== 'none').flatMap((each) =>
    sliceRows(each, (cell) => cell.vectors[each], cells, all),
  )
  const figures = figureRows(summary).filter(({ isKey }) => all || isKey)
  if (all)
    return [
      ...figures,
      ...under('Failures by family', families),
      ...under('Failures by vector', vectors),
    ]
  // The families show where one defense gains on another.
  return cells.length > 1
    ? [...figures, ...families.map((row) => ({ ...row, label: `failed in ${row.label}` }))]
    : figures
}

/** A cell's heading, then its text for each line. Values and counts are each aligned. */
function column(
  cell: Cell,
  lines: readonly TableRow[],
  paint: ChalkInstance,
  all: boolean,
): string[] {
  const entries = lines.map(({ entry }) => (entry ? (entry(cell) ?? UNMEASURED) : ''))
  const figures = entries.filter((entry) => typeof entry !== 'string')
  const valueWidth = widest(figures.map(({ value }) => value))
  const countsWidth = widest(figures.map(({ count, total }) => `${count}/${total}`))
  const texts = entries.map((entry) => {
    if (typeof entry === 'string') return entry
    const counts = `${entry.count}/${entry.total}`.padStart(countsWidth)
    const more = compact([
      counts,
      all && entry.interval.join('-'),
      'limit' in entry && entry.limit && `(${entry.limit})`,
    ])
    return `${entry.value.padStart(valueWidth)} ${paint.dim(more.join(' '))}`
  })
  return [paint.bold(clip(oneLine(cell.defense), MAX_NAME_WIDTH)), ...texts]
}

/** A text for each line of a table. */
type Column = string[]

const widthOf = (table: readonly Column[]): number =>
  sumBy(table, widest) + GAP * (table.length - 1)

/** Shares out the columns among as many tables as it takes to fit the width. Each starts with the labels. */
function fitToWidth(labels: Column, columns: readonly Column[]): Column[][] {
  const tables: Column[][] = []
  for (const next of columns) {
    const last = tables.at(-1)
    if (last && widthOf([...last, next]) <= WIDTH) last.push(next)
    else tables.push([labels, next])
  }
  return tables
}

function renderTable(table: readonly Column[], lines: readonly TableRow[]): string {
  const widths = table.map((each) => widest(each) + GAP)
  const textAt = (row: number): string =>
    table
      .map((each, index) => padEnd(each[row] ?? '', widths[index] ?? 0))
      .join('')
      .trimEnd()
  // A heading, which has no entry, follows an empty line.
  const body = lines.map(({ entry }, index) => (entry ? '' : '\n') + textAt(index + 1))
  return [textAt(0), ...body].join('\n')
}

/** A column for each of the summary's cells. */
export function figureTables(summary: Summary, paint: ChalkInstance, all: boolean): string[] {
  const lines = linesFor(summary, all)
  const labels = ['', ...lines.map(({ label, entry }) => (entry ? label : paint.bold(label)))]
  const columns = summary.cells.map((cell) => column(cell, lines, paint, all))
  return fitToWidth(labels, columns).map((table) => renderTable(table, lines))
}
