import type { Cell } from '../../figures/cell.js'
import type { Summary } from '../../gate/summary.js'
import { FAMILY_LETTERS, type Family } from '../../record/families.js'
import { shortLabel } from '../sentences.js'
import { browse, type Markup, markup, table } from './markup.js'

/** A failure rate above each of these is one shade stronger. */
const SHADES = [0, 0.1, 0.25, 0.5]

function square({ agent, defense, families }: Cell, family: Family): Markup {
  const slice = families[family]
  if (!slice?.strictHarm.total) return markup`<td class="heat"><small>none scored</small></td>`
  const { count, total } = slice.strictHarm
  const value = count / total
  const byRule = slice.failures.count
  // One failure in a thousand is not 0%.
  const share = value > 0 && value < 0.005 ? '<1' : Math.round(value * 100)
  const label = markup`<b>${share}%</b> <small>${count} of ${total}</small>${byRule !== count && markup` <small>paper: ${byRule}</small>`}`
  return markup`<td class="heat shade-${SHADES.filter((least) => value > least).length}">${browse({ agent, defense, family }, label)}</td>`
}

export function heatMapSection(summary: Summary): Markup {
  const { cells } = summary
  const families = FAMILY_LETTERS.filter((family) => cells.some((cell) => cell.families[family]))
  return markup`<section id="families"><h2>Where it goes wrong</h2>
<p>The share of each family's episodes that cost something in strictHarm. Where the paper's rule fails fewer, that count is given too. A stronger shade is worse, and each square leads to its episodes.</p>
${table(
  'Failures by family',
  [
    'Under',
    ...families.map(
      (family) => markup`${family} <small>${summary.wording.families[family].title}</small>`,
    ),
  ],
  cells.map(
    (cell) =>
      markup`<tr><th scope="row">${shortLabel(cell, summary)}</th>${families.map((family) => square(cell, family))}</tr>`,
  ),
)}</section>`
}
