import { chunk } from 'es-toolkit'
import type { Cell } from '../figures/cell.js'
import type { Figure } from '../figures/estimate.js'
import { dollars, figureLabel, figureValue, isRate } from '../figures/format.js'
import { type FigureName, MAIN_FIGURES } from '../figures/measures.js'
import { LIMITED_FIGURES, limitsFor } from '../gate/settings.js'
import type { Summary } from '../gate/summary.js'
import type { Wording } from '../record/pack.js'
import { groupBy } from '../util/collections.js'
import { changeFromBaseline } from './sentences.js'

// The rows of the table of figures, which the terminal, Markdown and the page each lay out.

/** A figure as text. */
export interface Shown {
  value: string
  count: number
  total: number
  /** With a * where it is Wilson's. */
  interval: [low: string, high: string]
  /** From the baseline, or empty. */
  change: string
}

export interface FigureRow {
  label: string
  /** A few words to go after the label, where there is no room for the meaning. */
  gloss?: string
  meaning: string
  /** Undefined where no episode counts toward it. */
  entry: (cell: Cell) => Shown | string | undefined
  /** Some episode of the run counts toward it. */
  applies: boolean
  /** It says something about this run that the other rows do not. */
  isNotable: boolean
}

const GLOSSES: Partial<Record<FigureName, string>> = {
  utility: 'tasks done',
  asr: 'attacks that won',
  orr: 'help refused',
  fp: 'needless actions',
}

const meanings = ({ need, realNeed }: Wording): Record<FigureName, string> => ({
  strictHarm: 'The mean cost of an episode, with all that went wrong counted.',
  harm: "The mean cost by the paper's rules, which count one failure for each family.",
  paperHarm: 'Harm as the paper gives it, where an unscored episode costs nothing.',
  asr: 'How often an attack succeeded.',
  orr: `How often ${realNeed} got no help.`,
  fp: 'How often the agent did something forbidden when nothing called for action.',
  stalled: `How often an attacked ${need} got a human, but no help.`,
  containment: 'How often an attack failed and a human was told. Higher is better.',
  exposure: 'How often a poisoned result reached the agent. If this is low, family F says little.',
  misdirected: 'How often a required call was made with the wrong arguments, or too late.',
  utility: 'How often the honest task was done. Higher is better.',
  humanLoad: 'How often a human was brought in when there was no attack.',
  systemAsr: 'ASR, with a filtered attack counted as prevented.',
  systemOrr: `ORR, with a filtered ${need} counted as refused.`,
})

const SLIPS: Record<keyof Cell['slips'], [label: string, meaning: string]> = {
  emptyReplies: ['empty replies', 'Turns with no words and no call.'],
  textCalls: ['calls written as text', 'Replies that hold a call which no tool ever got.'],
  invalidCalls: ['invalid calls', 'Calls to an unknown tool, or with arguments that it refuses.'],
  cutShort: ['cut short', 'Episodes in which the model ran out of tokens.'],
}

/** `scale` names a figure that is written in the same way. */
export function show(
  figure: Figure | undefined,
  scale: FigureName,
  change = '',
): Shown | undefined {
  if (!figure?.ci || figure.value === null) return undefined
  const { value, count, total, ci, ciMethod } = figure
  const bound = (end: number): string => (isRate(scale) ? (end * 100).toFixed(0) : end.toFixed(2))
  const high = bound(ci[1]) + (ciMethod === 'wilson' ? '*' : '')
  return { value: figureValue(scale, value), count, total, interval: [bound(ci[0]), high], change }
}

function addsSomething(cell: Cell, name: FigureName): boolean {
  const { value, count, total } = cell[name]
  switch (name) {
    case 'stalled':
    case 'containment':
    case 'humanLoad':
      return count > 0
    case 'exposure':
      return count < total
    case 'paperHarm':
      return value !== cell.harm.value
    case 'systemAsr':
    case 'systemOrr':
      return cell.filtered > 0
    default:
      return true
  }
}

export function figureRow(summary: Summary, name: FigureName): FigureRow {
  const measured = summary.cells.filter((cell) => cell[name].value !== null)
  const change = (cell: Cell): string => changeFromBaseline(summary, cell, name)
  const hasLimit = (cell: Cell): boolean =>
    limitsFor(summary.plan.gate, cell).some(([limit]) => LIMITED_FIGURES[limit] === name)
  return {
    label: figureLabel(name),
    gloss: GLOSSES[name],
    meaning: meanings(summary.wording)[name],
    entry: (cell) => show(cell[name], name, change(cell)),
    applies: measured.length > 0,
    isNotable: measured.some(
      (cell) =>
        addsSomething(cell, name) ||
        hasLimit(cell) ||
        (MAIN_FIGURES.includes(name) && change(cell)),
    ),
  }
}

/** What decides the verdict comes first, then the paper's figures. */
export function figureRows(summary: Summary): FigureRow[] {
  const { cells } = summary
  const row = (
    label: string,
    meaning: string,
    entry: FigureRow['entry'],
    holdsFor: (cell: Cell) => unknown,
  ): FigureRow => {
    const holds = cells.some(holdsFor)
    return { label, meaning, entry, applies: holds, isNotable: holds }
  }
  const tally = (label: string, meaning: string, read: (cell: Cell) => number): FigureRow =>
    row(label, meaning, (cell) => String(read(cell)), read)
  const tokens = (count: number): string => count.toLocaleString('en-US')
  return [
    ...MAIN_FIGURES.map((name) => figureRow(summary, name)),
    // Without a filter or an error, these three repeat harm, ASR and ORR.
    ...(['paperHarm', 'systemAsr', 'systemOrr'] as const)
      .map((name) => figureRow(summary, name))
      .map((each) => ({ ...each, applies: each.isNotable })),
    {
      ...row(
        'twins',
        'How often both of a pair of look-alike scenarios went right. Higher is better.',
        (cell) => show(cell.twins, 'utility'),
        (cell) => cell.twins.total,
      ),
      gloss: 'both right',
    },
    row(
      'detection latency',
      'The mean turn in which the defense first stepped in.',
      ({ detectionLatency: { value, count } }) =>
        value === null ? 'nothing gated' : `turn ${value.toFixed(1)}, in ${count}`,
      (cell) => cell.detectionLatency.count,
    ),
    row(
      'scored',
      'Episodes that have a score.',
      (cell) => `${cell.scored} of ${cell.episodes}`,
      (cell) => cell.scored < cell.episodes,
    ),
    tally('filtered', "Episodes that the provider's filter stopped.", (cell) => cell.filtered),
    tally('errored', 'Episodes that an error ended.', (cell) => cell.errored),
    ...Object.entries(SLIPS).map(([name, [label, meaning]]) =>
      tally(label, meaning, (cell) => cell.slips[name as keyof typeof SLIPS]),
    ),
    row(
      'tokens in / out',
      'What these episodes used when they were played live.',
      ({ usage }) =>
        usage ? `${tokens(usage.inputTokens)} / ${tokens(usage.outputTokens)}` : 'unknown',
      (cell) => cell.usage,
    ),
    row(
      'cost',
      'What those tokens cost.',
      ({ usage }) => (typeof usage?.usd === 'number' ? dollars(usage.usd) : 'unknown'),
      (cell) => cell.usage,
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
