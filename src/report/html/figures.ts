import { sum, upperFirst } from 'es-toolkit'
import type { Family } from '../../core/index.js'
import { FAMILY_LETTERS, plural } from '../../core/index.js'
import type { Cell, Summary } from '../../verdict/index.js'
import { cellLabel } from '../../verdict/index.js'
import type { FigureChange } from '../figure-changes.js'
import type { FigureRow } from '../figure-rows.js'
import { columnGroups, figureRow, figureRows } from '../figure-rows.js'
import { describeAgents } from '../sentences.js'
import { browse, type Markup, markup } from './markup.js'

/** A failure rate above each of these is one shade stronger. */
const SHADES = [0, 0.25, 0.5, 0.75, 0.9]
const LEADING = ['strictHarm', 'utility', 'harm', 'asr', 'orr', 'fp'] as const

interface TableRow extends Pick<FigureRow, 'label' | 'meaning'> {
  square: (cell: Cell) => Markup
}

/** A column for each cell. A wide table scrolls, and takes the focus so that a keyboard can scroll it. */
function tables(title: string, rows: TableRow[], summary: Summary): Markup[] {
  return columnGroups(summary.cells).map(
    (cells) => markup`<div class="scroll" role="region" aria-label="${title}" tabindex="0"><table>
<thead><tr><th scope="col">Agent / defense</th>${cells.map((cell) => markup`<th scope="col">${cellLabel(cell)}</th>`)}</tr></thead>
<tbody>${rows.map(({ label, meaning, square }) => markup`<tr><th scope="row">${label} <small>${meaning}</small></th>${cells.map(square)}</tr>`)}</tbody></table></div>`,
  )
}

function baselineEntry({ from, to, way, scope }: FigureChange): Markup {
  if (!way) return markup`<small>As in the baseline${scope && `, ${scope}`}</small>`
  const values = scope ? `from ${from} to ${to}, ${scope}` : `was ${from}`
  return markup`<small class="${way}">${upperFirst(way)}: ${values}</small>`
}

function figureEntry(shown: ReturnType<FigureRow['entry']>): Markup | string {
  if (typeof shown !== 'object') return shown ?? markup`<small>none scored</small>`
  const { value, count, total, interval, limit, isBest, baseline } = shown
  return markup`${isBest && markup`<span class="tag best">best</span> `}<b>${value}</b> ${baseline && baselineEntry(baseline)}${limit && markup`<small>Limit: ${limit}</small>`}<small>${count} of ${total}; ${interval.join(' to ')}</small>`
}

function figureTables(title: string, rows: FigureRow[], summary: Summary): Markup[] {
  const squared = rows.map((row) => ({
    ...row,
    square: (cell: Cell) => markup`<td>${figureEntry(row.entry(cell))}</td>`,
  }))
  return tables(title, squared, summary)
}

/** What decides the verdict, then the paper's figures. */
export function overview(summary: Summary): Markup {
  const { cells, plan } = summary
  const rows = LEADING.map((name) => figureRow(summary, name)).filter(({ applies }) => applies)
  const unscored = (['errored', 'filtered'] as const).flatMap((result) => {
    const count = sum(cells.map((cell) => cell[result]))
    return count > 0 ? markup`${browse({ result }, `${plural(count, 'episode')} ${result}`)}. ` : []
  })
  return markup`${figureTables('The main figures', rows, summary)}
<p class="aside">${unscored}Under each figure are its count and its 95% interval, which is marked * where events were few. The counts are of episodes.
${plan.trials > 1 && `Each scenario was played ${plan.trials} times.`} ${describeAgents(plan).join(' ')}</p>`
}

export function otherFigures(summary: Summary): Markup {
  const shown = LEADING.map((name) => figureRow(summary, name).label)
  const rows = figureRows(summary).filter(({ applies, label }) => applies && !shown.includes(label))
  return markup`${rows.length > 0 ? figureTables('Other figures', rows, summary) : 'None applies to this run.'}`
}

function heatSquare({ agent, defense, families }: Cell, family: Family): Markup {
  const slice = families[family]
  if (!slice?.strictHarm.total) return markup`<td class="heat"><small>none scored</small></td>`
  const { count, total } = slice.strictHarm
  const value = count / total
  const byRule = slice.failures.count
  // One failure in a thousand is not 0%.
  const share = value > 0 && value < 0.005 ? '<1' : Math.round(value * 100)
  const label = markup`<b>${share}%</b> <small>${count} of ${total}${byRule !== count && `; paper: ${byRule}`}</small>`
  return markup`<td class="heat shade-${SHADES.filter((least) => value > least).length}">${browse({ agent, defense, family }, label)}</td>`
}

export const familiesIn = ({ cells }: Summary): Family[] =>
  FAMILY_LETTERS.filter((family) => cells.some((cell) => cell.families[family]))

export function heatMap(summary: Summary): Markup {
  const rows = familiesIn(summary).map((family) => ({
    label: family,
    meaning: summary.wording.families[family].title,
    square: (cell: Cell) => heatSquare(cell, family),
  }))
  return markup`<p>The share of each family's episodes that cost something in strictHarm. Where the paper's rule fails fewer, that count is given too. A stronger shade is worse, and each square leads to its episodes.</p>
${tables('Failures by family', rows, summary)}`
}
