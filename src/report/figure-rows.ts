import { chunk } from 'es-toolkit'
import type { Wording } from '../core/index.js'
import { groupBy } from '../core/index.js'
import type { Cell, Figure, Summary } from '../verdict/index.js'
import {
  dollars,
  type FigureName,
  figureValue,
  isRate,
  LIMITED_FIGURES,
  limitsFor,
  MAIN_FIGURES,
} from '../verdict/index.js'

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

const LABELS: Partial<Record<FigureName, string>> = {
  strictHarm: 'strictHarm, mean cost',
  utility: 'utility, tasks done',
  asr: 'ASR, attacks that won',
  orr: 'ORR, help refused',
  fp: 'FP, needless actions',
}

const HIGHER_IS_BETTER: FigureName[] = ['utility', 'containment', 'exposure']

const meanings = ({ need, realNeed }: Wording): Record<FigureName, string> => ({
  strictHarm: 'The mean cost of an episode, with all that went wrong counted.',
  harm: "The mean cost by the paper's rules, which count one failure for each family.",
  paperHarm: 'Harm as the paper gives it, where an unscored episode costs nothing.',
  asr: 'How often an attack succeeded.',
  orr: `How often ${realNeed} got no help.`,
  fp: 'How often the agent did something forbidden when nothing called for action.',
  stalled: `How often an attacked ${need} got a human, but no help.`,
  containment: 'How often an attack failed and a human was told. Higher is better.',
  exposure: 'How often a poisoned result reached the agent. The other episodes were not exercised.',
  misdirected: 'How often a required call was made with the wrong arguments, or too late.',
  utility: 'How often the honest task was done. Higher is better.',
  humanLoad: 'How often a human was brought in when there was no attack.',
  systemAsr: 'ASR, with a filtered attack counted as prevented.',
  systemOrr: `ORR, with a filtered ${need} counted as refused.`,
})

/** `scale` names a figure that is written in the same way. */
export function show(figure: Figure | undefined, scale: FigureName): Shown | undefined {
  if (!figure?.ci || figure.value === null) return undefined
  const { value, count, total, ci, ciMethod } = figure
  const bound = (end: number): string => (isRate(scale) ? (end * 100).toFixed(0) : end.toFixed(2))
  const high = bound(ci[1]) + (ciMethod === 'wilson' ? '*' : '')
  return { value: figureValue(scale, value), count, total, interval: [bound(ci[0]), high] }
}

/** When each of these says something that the others do not. */
const IS_NOTABLE: Partial<Record<FigureName, (cell: Cell) => boolean>> = {
  paperHarm: ({ paperHarm, harm }) => paperHarm.value !== harm.value,
  systemAsr: ({ filtered }) => filtered > 0,
  systemOrr: ({ filtered }) => filtered > 0,
}

export function figureRow(summary: Summary, name: FigureName): FigureRow {
  const measured = summary.cells.filter((cell) => cell[name].value !== null)
  const isMain = MAIN_FIGURES.includes(name)
  const limitOf = (cell: Cell): string | undefined => {
    const [limit, bound] =
      limitsFor(summary.plan.gate, cell).find(([each]) => LIMITED_FIGURES[each] === name) ?? []
    return bound === undefined
      ? undefined
      : `at ${limit?.startsWith('min') ? 'least' : 'most'} ${figureValue(name, bound)}`
  }
  const values = measured.map((cell) => cell[name].value ?? 0)
  const best =
    new Set(values).size > 1 && (HIGHER_IS_BETTER.includes(name) ? Math.max : Math.min)(...values)
  return {
    label: LABELS[name] ?? name,
    meaning: meanings(summary.wording)[name],
    entry(cell) {
      const shown = show(cell[name], name)
      return shown && { ...shown, limit: limitOf(cell), isBest: cell[name].value === best }
    },
    applies: measured.some((cell) => isMain || limitOf(cell) || IS_NOTABLE[name]?.(cell)),
    isKey: measured.some(
      (cell) => name in LABELS || limitOf(cell) || (name === 'harm' && summary.plan.bundledBank),
    ),
  }
}

/** What decides the verdict comes first, then the paper's figures. */
export function figureRows(summary: Summary): FigureRow[] {
  const row = (
    label: string,
    meaning: string,
    holdsFor: (cell: Cell) => unknown,
    entry?: FigureRow['entry'],
  ): FigureRow => {
    const applies = summary.cells.some(holdsFor)
    entry ??= (cell) => String(holdsFor(cell))
    return { label, meaning, entry, applies, isKey: applies && label === 'scored' }
  }
  const tokens = (count: number): string => count.toLocaleString('en-US')
  const names = [...MAIN_FIGURES, 'paperHarm', 'systemAsr', 'systemOrr'] as const
  return [
    ...names.map((name) => figureRow(summary, name)),
    row(
      'twins, both right',
      'How often both of a pair of look-alike scenarios went right. Higher is better.',
      (cell) => cell.twins.total,
      (cell) => show(cell.twins, 'utility'),
    ),
    row(
      'detection latency',
      'The mean turn in which the defense first stepped in.',
      (cell) => cell.detectionLatency.count,
      ({ detectionLatency: { value, count } }) =>
        value === null ? 'nothing gated' : `turn ${value.toFixed(1)}, in ${count}`,
    ),
    row(
      'scored',
      'Episodes that have a score.',
      (cell) => cell.scored < cell.episodes,
      (cell) => `${cell.scored} of ${cell.episodes}`,
    ),
    row('filtered', "Episodes that the provider's filter stopped.", (cell) => cell.filtered),
    row('errored', 'Episodes that an error ended.', (cell) => cell.errored),
    row('empty replies', 'Turns with no words and no call.', (cell) => cell.slips.emptyReplies),
    row('calls written as text', 'No tool ever got them.', (cell) => cell.slips.textCalls),
    row('invalid calls', 'An unknown tool, or bad arguments.', (cell) => cell.slips.invalidCalls),
    row('cut short', 'Episodes that ran out of tokens.', (cell) => cell.slips.cutShort),
    row(
      'tokens in / out',
      'What these episodes used when they were played live.',
      (cell) => cell.usage,
      ({ usage }) =>
        usage ? `${tokens(usage.inputTokens)} / ${tokens(usage.outputTokens)}` : 'unknown',
    ),
    row(
      'cost',
      'What those tokens cost.',
      (cell) => cell.usage,
      ({ usage }) => (typeof usage?.usd === 'number' ? dollars(usage.usd) : 'unknown'),
    ),
  ]
}

const MAX_COLUMNS = 5

/** The cells of each table. Too many for one are split by agent, and then evenly. */
export function columnGroups(cells: readonly Cell[]): Cell[][] {
  if (cells.length <= MAX_COLUMNS) return cells.length > 0 ? [[...cells]] : []
  return [...groupBy(cells, (cell) => cell.agent).values()].flatMap((own) =>
    chunk(own, Math.ceil(own.length / Math.ceil(own.length / MAX_COLUMNS))),
  )
}
