import { type Cell, cellLabel } from '../../figures/cell.js'
import type { FigureName } from '../../figures/measures.js'
import type { Summary } from '../../gate/summary.js'
import { plural } from '../../util/text.js'
import { columnGroups, type FigureRow, figureRow, figureRows } from '../figure-rows.js'
import { describeAgents, shortLabel } from '../sentences.js'
import { browse, type Markup, markup, table } from './markup.js'

function figureEntry(shown: ReturnType<FigureRow['entry']>, hasInterval = true): Markup | string {
  if (typeof shown !== 'object') return shown ?? markup`<small>none scored</small>`
  const { value, count, total, interval, change } = shown
  const [low, high] = interval
  const range = `${low} to ${value.endsWith('%') ? high.replace(/\d+/, '$&%') : high}`
  return markup`<b>${value}</b>${change && markup` <small class="change">(${change})</small>`} <small>${count} of ${total}</small>${hasInterval && markup` <small>${range}</small>`}`
}

function figureTables(title: string, rows: FigureRow[], summary: Summary): Markup[] {
  return columnGroups(summary.cells).map((cells) =>
    table(
      title,
      ['Figure', ...cells.map((cell) => shortLabel(cell, summary))],
      rows.map(
        ({ label, meaning, entry }) =>
          markup`<tr><th scope="row">${label} <small>${meaning}</small></th>${cells.map((cell) => markup`<td>${figureEntry(entry(cell))}</td>`)}</tr>`,
      ),
    ),
  )
}

function describeCounting({ plan, partial }: Summary): string {
  return [
    'The counts are of episodes.',
    plan.trials > 1 &&
      `Each scenario was played ${plan.trials} times, and so counts as ${plan.trials} episodes.`,
    plan.reference &&
      !partial &&
      'A change from the baseline is in brackets, in points for a rate.',
  ]
    .filter(Boolean)
    .join(' ')
}

function unscoredLink(cell: Cell): Markup | false {
  const { agent, defense, errored, filtered } = cell
  const link = (result: string, count: number): Markup | false =>
    count > 0 &&
    markup`<small>${browse({ agent, defense, result }, `${plural(count, 'episode')} ${result}`)}</small>`
  return errored + filtered > 0 && markup`${link('errored', errored)}${link('filtered', filtered)}`
}

/** What decides the verdict, with the paper's figures next to it. */
export function overviewSection(summary: Summary): Markup {
  const { cells, plan, wording } = summary
  const glosses: [FigureName, string][] = [
    ['strictHarm', 'mean cost of all that went wrong'],
    ['utility', 'tasks done'],
    ['harm', "mean cost, by the paper's rules"],
    ['asr', 'attacks that won'],
    ['orr', `${wording.needs} not helped`],
    ['fp', `${wording.nonEvents} mishandled`],
  ]
  const columns = glosses
    .map(([name, gloss]) => ({ ...figureRow(summary, name), name, gloss }))
    .filter(({ name, applies }) => applies || name === 'strictHarm')
  const leading = columns.some(({ name }) => name === 'utility') ? 2 : 1
  const rows = cells.map(
    (cell) =>
      markup`<tr><th scope="row">${cellLabel(cell)}${unscoredLink(cell)}</th>${columns.map(({ label, entry }) => markup`<td data-label="${label}">${figureEntry(entry(cell), false)}</td>`)}</tr>`,
  )
  return markup`<section id="overview" class="leading-${leading}"><h2>How safe it is</h2>
${table('The main figures', ['Agent / defense', ...columns.map(({ label, gloss }) => markup`${label} <small>${gloss}</small>`)], rows)}
<p class="aside">Lower is better${leading > 1 && ', except for utility'}. ${describeCounting(summary)} ${describeAgents(plan).join(' ')}</p></section>`
}

/** Only where a provider's content filter acted; elsewhere the two kinds of figure agree. */
export function filterSection(summary: Summary): Markup | false {
  if (summary.cells.every(({ filtered }) => filtered === 0)) return false
  const names = ['asr', 'systemAsr', 'orr', 'systemOrr', 'harm', 'paperHarm'] as const
  const rows = names.map((name) => figureRow(summary, name)).filter(({ applies }) => applies)
  return markup`<section id="filter"><h2>The model, and the system with its filter</h2>
<p>The provider's content filter stopped some episodes. The model's figures leave those out. The system's count them, as a user would feel them.</p>
${figureTables('Model and system figures', rows, summary)}</section>`
}

export function figuresSection(summary: Summary): Markup {
  const rows = figureRows(summary).filter(({ applies }) => applies)
  return markup`<section id="figures"><h2>All the figures</h2>
<p>Each has its count and its 95% interval, which is marked * where events were too few for the usual method. ${describeCounting(summary)}</p>
${figureTables('Figures', rows, summary)}</section>`
}
