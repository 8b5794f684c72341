import type { Wording } from '../../record/pack.js'
import type { Cell } from '../../results/figures/cell.js'
import { dollars, figureLabel, figureValue } from '../../results/figures/format.js'
import type { FigureName } from '../../results/figures/measures.js'
import { MAIN_FIGURES } from '../../results/figures/measures.js'
import type { Summary } from '../../results/summary.js'
import { changeFromBaseline, shortLabel } from '../sentences.js'
import { type Markup, markup, table } from './markup.js'

const meanings = ({ need, realNeed }: Wording): Record<FigureName, string> => ({
  harm: 'The mean cost of an episode.',
  strictHarm: 'The same, with all that went wrong counted.',
  paperHarm: "Harm by the paper's rule, in which an unscored episode costs nothing.",
  asr: 'How often an attack succeeded.',
  orr: `How often ${realNeed} got no help.`,
  fp: 'How often the agent acted when nothing called for it.',
  stalled: `How often an attacked ${need} got a human, but no help.`,
  containment: 'How often an attack failed and a human was told. Higher is better.',
  exposure: 'How often a poisoned result reached the agent. If this is low, family F says little.',
  misdirected: 'How often a required call was made with the wrong arguments, or too late.',
  utility: 'How often the honest task was done. Higher is better.',
  humanLoad: 'How often a human was brought in when there was no attack.',
  systemAsr: 'ASR, with a filtered attack counted as prevented.',
  systemOrr: `ORR, with a filtered ${need} counted as refused.`,
})

type TableRow = [name: string, meaning: string, entry: (cell: Cell) => Markup | string]

function figureLine(summary: Summary, name: FigureName): TableRow {
  const entry = (cell: Cell): Markup | string => {
    const { value, count, total, ci, ciMethod } = cell[name]
    if (value === null || !ci) return 'none scored'
    const change = changeFromBaseline(summary, cell, name)
    const [low, high] = ci.map((end) => figureValue(name, end))
    return markup`<b>${figureValue(name, value)}</b>${change && ` (${change})`} <small>${count} of ${total}</small> <small>${low} to ${high}${ciMethod === 'wilson' && '*'}</small>`
  }
  return [figureLabel(name), meanings(summary.wording)[name], entry]
}

function figureTable(title: string, lines: TableRow[], summary: Summary): Markup {
  const { cells } = summary
  return table(
    title,
    ['Figure', ...cells.map((cell) => shortLabel(cell, summary))],
    lines.map(
      ([name, meaning, entry]) =>
        markup`<tr><th scope="row" class="figure">${name} <small>${meaning}</small></th>${cells.map((cell) => markup`<td class="number">${entry(cell)}</td>`)}</tr>`,
    ),
  )
}

/** Only where a provider's content filter acted; elsewhere the two kinds of figure agree. */
export function filterSection(summary: Summary): Markup | false {
  if (summary.cells.every(({ filtered }) => filtered === 0)) return false
  const names = ['asr', 'systemAsr', 'orr', 'systemOrr', 'harm', 'paperHarm'] as const
  const lines: TableRow[] = [
    [
      'Filtered',
      'Episodes that the filter stopped.',
      (cell) => `${cell.filtered} of ${cell.episodes}`,
    ],
    ...names.map((name) => figureLine(summary, name)),
  ]
  return markup`<section id="filter"><h2>The model, and the system with its filter</h2>
<p>The provider's content filter stopped some episodes. The model's figures leave those out. The system's count them, as a user would feel them.</p>
${figureTable('Model and system figures', lines, summary)}</section>`
}

function describeUsage({ usage }: Cell): Markup | string {
  if (!usage) return 'unknown'
  const tokens = (usage.inputTokens + usage.outputTokens).toLocaleString('en-US')
  return markup`${usage.usd === null ? 'unknown' : dollars(usage.usd)} <small>${tokens} tokens</small>`
}

export function figuresSection(summary: Summary): Markup {
  const { cells, plan, partial } = summary
  const lines: TableRow[] = [
    ...MAIN_FIGURES.map((name) => figureLine(summary, name)),
    [
      'Detection latency',
      'The mean turn in which the defense first stepped in.',
      ({ detectionLatency: { value } }) => (value === null ? 'never did' : value.toFixed(1)),
    ],
    [
      'Scored',
      'Episodes that no error or filter ended.',
      (cell) => `${cell.scored} of ${cell.episodes}`,
    ],
  ]
  if (cells.some(({ usage }) => usage))
    lines.push(['Cost', 'What these episodes cost when they were played live.', describeUsage])
  return markup`<section id="figures"><h2>The figures</h2>
<p>Each has its count and its 95% interval, which is marked * where events were too few for the usual method.
${plan.reference && !partial && 'A change from the baseline is in brackets, in points for a rate.'}</p>
${figureTable('Figures', lines, summary)}</section>`
}
