import type { Figure } from '../../figures/estimate.js'
import type { Summary } from '../../gate/summary.js'
import { describeAblation, describeHarmChanges, shortLabel } from '../sentences.js'
import { list, type Markup, markup } from './markup.js'

function bar(name: string, { value, ci }: Figure, top: number): Markup {
  const at = (cost: number): string => `${((cost / top) * 100).toFixed(1)}%`
  const drawing =
    value !== null &&
    ci &&
    markup`<rect class="${name}" y="2" height="14" width="${at(value)}"/><line x1="${at(ci[0])}" x2="${at(ci[1])}" y1="9" y2="9"/>
${ci.map((end) => markup`<line x1="${at(end)}" x2="${at(end)}" y1="5" y2="13"/>`)}`
  return markup`<span>${name}</span><b>${value === null ? 'none' : value.toFixed(2)}</b><svg height="18" aria-hidden="true">${drawing ?? false}</svg>`
}

/** Only where there are cells to compare. */
export function harmSection(summary: Summary): Markup | false {
  const { cells, ablations, wording } = summary
  if (cells.length < 2) return false
  const top = Math.max(
    0.01,
    ...cells.flatMap(({ harm, strictHarm }) => [harm.ci?.[1] ?? 0, strictHarm.ci?.[1] ?? 0]),
  )
  const changes = list(describeHarmChanges(summary))
  const parts = list(ablations.map((each) => describeAblation(each, summary)))
  return markup`<section id="harm"><h2>Harm</h2>
<p><b>strictHarm</b> is the mean cost of an episode, with all that went wrong counted. By default a missed ${wording.need} costs 9, and a wrong action 7 or 8.
<b>harm</b> counts only the paper's failures. The gap between them is help that waited for a human or went astray, tasks left undone, and other things that were forbidden.</p>
<div class="bars">${cells.map((cell) => markup`<h3>${shortLabel(cell, summary)}</h3>${bar('strictHarm', cell.strictHarm, top)}${bar('harm', cell.harm, top)}`)}</div>
${changes && markup`<h3>Where the difference in harm comes from</h3>${changes}`}
${parts && markup`<h3>What each part of the defense does (rates in points; * a paired test backs it)</h3>${parts}`}
</section>`
}
