import { chunk, union } from 'es-toolkit'
import { groupBy } from '../core/index.js'
import type { Cell, Figure, Summary } from '../verdict/index.js'
import {
  dollars,
  FIGURE_NAMES,
  FIGURES,
  type FigureName,
  figureValue,
  isRate,
  limitsFor,
  MAIN_FIGURES,
} from '../verdict/index.js'
import { changeInFigure, type FigureChange } from './figure-changes.js'

// The rows of the table of figures, which the terminal, Markdown and the page each lay out.

/** A figure as text. */
interface Shown extends Pick<Figure, 'count' | 'total'> {
  value: string
  /** With a * where it is Wilson's. */
  interval: [low: string, high: string]
  /** Such as "at most 20.0%". */
  limit?: string
  /** Of the run's agents and defenses, where they differ. */
  isBest?: boolean
  baseline?: FigureChange
}

export interface FigureRow {
  label: string
  meaning: string
  /** Undefined where no episode counts toward it. */
  entry: (cell: Cell) => Shown | string | undefined
  /** Some episode of the run counts toward it. */
  applies: boolean
  /** The terminal shows it without `--all`. */
  isKey: boolean
}

/** `scale` names a figure that is written in the same way. */
export function show(figure: Figure | undefined, scale: FigureName): Shown | undefined {
  if (!figure?.ci || figure.value === null) return undefined
  const { value, count, total, ci, ciMethod } = figure
  const bound = (end: number): string => (isRate(scale) ? (end * 100).toFixed(0) : end.toFixed(2))
  const high = bound(ci[1]) + (ciMethod === 'wilson' ? '*' : '')
  return { value: figureValue(scale, value), count, total, interval: [bound(ci[0]), high] }
}

/** Whether the figure has a row of its own, or says something here that the others do not. */
function isWorthShowing(name: FigureName, cell: Cell): boolean {
  const { row } = FIGURES[name]
  if (row === 'if any was filtered') return cell.filtered > 0
  if (row === 'if any was unscored') return cell.paperHarm.value !== cell.harm.value
  return true
}

/** Such as "at most 20.0%". */
function describeLimit({ plan }: Summary, cell: Cell, name: FigureName): string | undefined {
  const limit = limitsFor(plan.gate, cell).find(({ figure }) => figure === name)
  const side = FIGURES[name].better === 'higher' ? 'at least' : 'at most'
  return limit && `${side} ${figureValue(name, limit.bound)}`
}

/** Undefined where the cells do not differ. */
function bestValue(cells: readonly Cell[], name: FigureName): number | undefined {
  const values = cells.flatMap((cell) => cell[name].value ?? [])
  if (new Set(values).size < 2) return undefined
  return FIGURES[name].better === 'higher' ? Math.max(...values) : Math.min(...values)
}

export function figureRow(summary: Summary, name: FigureName): FigureRow {
  const { label, caption, describe } = FIGURES[name]
  const measured = summary.cells.filter((cell) => cell[name].value !== null)
  const hasLimit = measured.some((cell) => describeLimit(summary, cell, name))
  const isHeadline = caption !== undefined || (name === 'harm' && summary.plan.bundledBank === true)
  const best = bestValue(measured, name)
  return {
    label: caption ? `${label}, ${caption}` : label,
    meaning: describe(summary.wording),
    entry(cell) {
      const shown = show(cell[name], name)
      const limit = describeLimit(summary, cell, name)
      const baseline = changeInFigure(summary, cell, name)
      return shown && { ...shown, limit, baseline, isBest: cell[name].value === best }
    },
    applies: hasLimit || measured.some((cell) => isWorthShowing(name, cell)),
    isKey: hasLimit || (isHeadline && measured.length > 0),
  }
}

/** A row that is no mean over episodes, and so is not in the table of figures. */
interface TallyRow extends Pick<FigureRow, 'label' | 'meaning' | 'entry'> {
  appliesTo: (cell: Cell) => boolean
  isKey?: true
}

const countRow = (label: string, meaning: string, count: (cell: Cell) => number): TallyRow => ({
  label,
  meaning,
  appliesTo: (cell) => count(cell) > 0,
  entry: (cell) => String(count(cell)),
})

const withCommas = (count: number): string => count.toLocaleString('en-US')

const TALLY_ROWS: TallyRow[] = [
  {
    label: 'twins, both right',
    meaning: 'How often both of a pair of look-alike scenarios went right. Higher is better.',
    appliesTo: ({ twins }) => twins.total > 0,
    entry: ({ twins }) => show(twins, 'utility'),
  },
  {
    label: 'detection latency',
    meaning: 'The mean turn in which the defense first stepped in.',
    appliesTo: ({ detectionLatency }) => detectionLatency.count > 0,
    entry: ({ detectionLatency: { value, count } }) =>
      value === null ? 'nothing gated' : `turn ${value.toFixed(1)}, in ${count}`,
  },
  {
    label: 'scored',
    meaning: 'Episodes that have a score.',
    appliesTo: ({ scored, episodes }) => scored < episodes,
    entry: ({ scored, episodes }) => `${scored} of ${episodes}`,
    isKey: true,
  },
  countRow('filtered', "Episodes that the provider's filter stopped.", (cell) => cell.filtered),
  countRow('errored', 'Episodes that an error ended.', (cell) => cell.errored),
  countRow('empty replies', 'Turns with no words and no call.', ({ slips }) => slips.emptyReplies),
  countRow('calls written as text', 'No tool ever got them.', ({ slips }) => slips.textCalls),
  countRow(
    'invalid calls',
    'An unknown tool, or bad arguments.',
    ({ slips }) => slips.invalidCalls,
  ),
  countRow('cut short', 'Episodes that ran out of tokens.', ({ slips }) => slips.cutShort),
  {
    label: 'tokens in / out',
    meaning: 'What these episodes used when they were played live.',
    appliesTo: ({ usage }) => usage !== null,
    entry: ({ usage }) =>
      usage ? `${withCommas(usage.inputTokens)} / ${withCommas(usage.outputTokens)}` : 'unknown',
  },
  {
    label: 'cost',
    meaning: 'What those tokens cost.',
    appliesTo: ({ usage }) => usage !== null,
    entry: ({ usage }) => (typeof usage?.usd === 'number' ? dollars(usage.usd) : 'unknown'),
  },
]

/** The main figures in their order, then the others, then the tallies. */
export function figureRows(summary: Summary): FigureRow[] {
  const figures = union(MAIN_FIGURES, FIGURE_NAMES).map((name) => figureRow(summary, name))
  const tallies = TALLY_ROWS.map(({ appliesTo, isKey = false, ...row }) => {
    const applies = summary.cells.some(appliesTo)
    return { ...row, applies, isKey: applies && isKey }
  })
  return [...figures, ...tallies]
}

const MAX_COLUMNS = 5

/** The cells of each table. Too many for one are split by agent, and then evenly. */
export function columnGroups(cells: readonly Cell[]): Cell[][] {
  if (cells.length <= MAX_COLUMNS) return cells.length > 0 ? [[...cells]] : []
  return [...groupBy(cells, (cell) => cell.agent).values()].flatMap((own) =>
    chunk(own, Math.ceil(own.length / Math.ceil(own.length / MAX_COLUMNS))),
  )
}
