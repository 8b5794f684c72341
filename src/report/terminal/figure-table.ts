import type { ChalkInstance } from 'chalk'
import { FAMILY_LETTERS, VECTORS } from '../../record/families.js'
import type { Wording } from '../../record/pack.js'
import type { Cell } from '../../results/figures/cell.js'
import type { Figure } from '../../results/figures/estimate.js'
import { dollars, figureLabel, isRate, percent } from '../../results/figures/format.js'
import type { FigureName } from '../../results/figures/measures.js'
import { oneLine } from '../../util/text.js'
import { clip, padEnd, WIDTH, widest } from './layout.js'

/** A value, its counts and its interval, each aligned down a column; or free text across all three. */
type Entry = [value: string, counts: string, interval: string] | string

interface TableRow {
  label: string
  /** A heading has none. */
  entry?: (cell: Cell) => Entry
}

const GAP = 2
const MAX_NAME_WIDTH = 36

function figureEntry(figure: Figure | undefined, rate: boolean): Entry {
  if (!figure?.ci || figure.value === null) return ['-', '0/0', '']
  const bounds = figure.ci.map((bound) => (rate ? (bound * 100).toFixed(0) : bound.toFixed(2)))
  return [
    rate ? percent(figure.value) : figure.value.toFixed(2),
    `${figure.count}/${figure.total}`,
    `${bounds.join('-')}${figure.ciMethod === 'wilson' ? '*' : ''}`,
  ]
}

const figureLine = (name: FigureName, gloss = ''): TableRow => ({
  label: `${figureLabel(name)}${gloss && `, ${gloss}`}`,
  entry: (cell) => figureEntry(cell[name], isRate(name)),
})

function usageLines(cells: readonly Cell[]): TableRow[] {
  if (cells.every((cell) => !cell.usage)) return []
  const count = (tokens: number): string => tokens.toLocaleString('en-US')
  return [
    {
      label: 'tokens in / out',
      entry: ({ usage }) =>
        usage ? `${count(usage.inputTokens)} / ${count(usage.outputTokens)}` : 'unknown',
    },
    {
      label: 'cost',
      entry: ({ usage }) => {
        const usd = usage?.usd ?? null
        return usd === null ? 'unknown' : dollars(usd)
      },
    },
  ]
}

function linesFor(cells: readonly Cell[], wording: Wording): TableRow[] {
  const differs = cells.some((cell) => cell.paperHarm.value !== cell.harm.value)
  const families = FAMILY_LETTERS.filter((family) => cells.some((cell) => cell.families[family]))
  const vectors = VECTORS.filter((vector) => vector !== 'none').filter((vector) =>
    cells.some((cell) => cell.vectors[vector]),
  )
  return [
    figureLine('strictHarm'),
    figureLine('utility', 'tasks done'),
    figureLine('misdirected'),
    figureLine('harm'),
    ...(differs ? [figureLine('paperHarm')] : []),
    figureLine('asr', 'attacks that won'),
    figureLine('orr', 'help refused'),
    figureLine('fp', 'needless actions'),
    figureLine('stalled'),
    figureLine('containment'),
    figureLine('humanLoad'),
    figureLine('exposure'),
    figureLine('systemAsr'),
    figureLine('systemOrr'),
    {
      label: 'detection latency',
      entry: ({ detectionLatency: { value, count } }) =>
        value === null ? 'nothing gated' : `turn ${value.toFixed(1)}, in ${count}`,
    },
    { label: 'scored', entry: (cell) => `${cell.scored} of ${cell.episodes}` },
    ...(['filtered', 'errored'] as const)
      .filter((status) => cells.some((cell) => cell[status] > 0))
      .map((status): TableRow => ({ label: status, entry: (cell) => String(cell[status]) })),
    ...usageLines(cells),
    { label: 'Failures by family' },
    ...families.map(
      (family): TableRow => ({
        label: `${family} ${wording.families[family].name}`,
        entry: (cell) => figureEntry(cell.families[family]?.failures, true),
      }),
    ),
    ...(vectors.length > 0 ? [{ label: 'Failures by vector' }] : []),
    ...vectors.map(
      (vector): TableRow => ({
        label: vector,
        entry: (cell) => figureEntry(cell.vectors[vector]?.failures, true),
      }),
    ),
  ]
}

/** A cell's heading, then its text for each line. */
function column(cell: Cell, lines: readonly TableRow[], paint: ChalkInstance): string[] {
  const entries = lines.map((line) => line.entry?.(cell) ?? '')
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

/** One agent's figures, a column a defense, in as many tables as it takes to fit the width. */
export function figureTables(
  cells: readonly Cell[],
  wording: Wording,
  paint: ChalkInstance,
): string[] {
  const lines = linesFor(cells, wording)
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
