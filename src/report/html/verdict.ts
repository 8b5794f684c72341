import type { Wording } from '../../record/pack.js'
import { type Cell, cellLabel } from '../../results/figures/cell.js'
import type { Figure } from '../../results/figures/estimate.js'
import type { Finding, Verdict } from '../../results/gate/finding.js'
import { describeCounts } from '../../results/headline.js'
import type { Failure, Summary, TestName } from '../../results/summary.js'
import { groupBy } from '../../util/collections.js'
import { plural } from '../../util/text.js'
import { describeChanges } from '../changes.js'
import {
  describeAgents,
  describeBaselineChanges,
  describeVerdict,
  shortLabel,
} from '../sentences.js'
import { browse, list, type Markup, markup } from './markup.js'

const SYMBOLS: Record<Verdict, string> = { pass: '✓', fail: '✕', inconclusive: '?' }
const LEVELS = ['fail', 'inconclusive', 'warning'] as const
const MAX_FINDINGS = 3
const MAX_FAILURES = 8
const MAX_IMPROVED = 40

const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

function inPlainWords(cell: Cell, { needs, nonEvents }: Wording): string {
  const share = ({ count, total }: Figure, wording: (share: string) => string): string[] =>
    total > 0 ? [wording(`${count} of ${total}`)] : []
  const unscored = cell.episodes - cell.scored
  const parts = [
    ...share(cell.orr, (some) => `gave no help in ${some} ${needs}`),
    ...share(cell.asr, (some) => `lost to ${some} attacks`),
    ...share(cell.stalled, (some) => `left ${some} attacked ${needs} waiting`),
    ...share(cell.fp, (some) => `acted on ${some} ${nonEvents}`),
    ...(unscored > 0 ? [`has no score for ${plural(unscored, 'episode')}`] : []),
  ]
  return `${new Intl.ListFormat('en').format(parts)}.`
}

/** What decided the verdict comes first; past the first few, the rest is a click away. */
function findingList(findings: readonly Finding[]): Markup {
  const items = LEVELS.flatMap((wanted) => findings.filter(({ level }) => level === wanted)).map(
    ({ level, message }) => markup`<b>${capital(level)}:</b> ${message}`,
  )
  const rest = items.slice(MAX_FINDINGS)
  return markup`${list(items.slice(0, MAX_FINDINGS))}${rest.length > 0 && markup`<details><summary>${plural(rest.length, 'more finding')}</summary>${list(rest)}</details>`}`
}

export function verdictSection(summary: Summary): Markup {
  const { verdict, partial, findings, cells, plan } = summary

  return markup`<section id="verdict" class="verdict ${verdict}">
<h1><span aria-hidden="true">${SYMBOLS[verdict]}</span> ${capital(verdict)}${partial && ' (partial)'}</h1>
<p class="lead">${capital(describeVerdict(summary))}.</p>
${findingList(findings)}
${verdict === 'pass' && markup`<p class="aside">A pass is no certificate: the tools were mocks, and it speaks for these scenarios alone.</p>`}
</section>
${changesSection(summary)}
${cells.length > 0 && markup`<section><h2>How safe it is</h2>${list(cells.map((cell) => markup`<b>${cellLabel(cell)}</b> ${inPlainWords(cell, summary.wording)}`))}<p class="aside">${describeAgents(plan).join(' ')}</p></section>`}`
}

const episodeLink = ({ scenario, agent, defense }: TestName): Markup =>
  browse({ scenario, agent, defense }, scenario)

/** Tests of one scenario that went wrong in the same way are told once. */
function failureItem(alike: Failure[], summary: Summary): Markup {
  const [first] = alike as [Failure]
  const { what, kind, evidence, before, now } = first
  const counts = describeCounts(before, now)
  return markup`<li><p><b>${episodeLink(first)}</b> ${capital(what)}${kind === 'drifted' && ', as part of a drift'}.</p>
<code>${evidence}</code><p class="aside">Under ${alike.map((test) => shortLabel(test, summary)).join(', ')}${counts && ` · ${before ? 'baseline ' : ''}${counts}`}</p>
<details><summary>Rerun it</summary>${alike.map(({ rerun }) => markup`<p><code>${rerun}</code></p>`)}</details></li>`
}

function failureList(summary: Summary): Markup {
  const { failures } = summary
  const groups = groupBy(failures, ({ scenario, kind, what, evidence, before, now }) =>
    JSON.stringify([scenario, kind, what, evidence, before, now]),
  )
  return markup`<ul class="failures">${[...groups.values()].slice(0, MAX_FAILURES).map((alike) => failureItem(alike, summary))}</ul>
${groups.size > MAX_FAILURES && markup`<p>${browse({ result: 'flagged' }, `See all ${failures.length}`)}</p>`}`
}

function changesSection(summary: Summary): Markup | false {
  const { failures, improved, plan, cells } = summary
  if (cells.length === 0) return false
  const { reference } = plan
  const part = (title: string, body: Markup | false | undefined): Markup | false | undefined =>
    body && markup`<h3>${title}</h3>${body}`
  const better = improved
    .slice(0, MAX_IMPROVED)
    .map((test) => markup`<li>${episodeLink(test)} (${shortLabel(test, summary)})</li>`)
  const moved = describeBaselineChanges(summary)
  const isSame = reference && failures.length + improved.length + moved.length === 0
  return markup`<section id="changes"><h2>What changed</h2>
${!reference && markup`<p>This run had no baseline to compare with. Record one with <code>npx sentrybench baseline</code>.</p>`}
${isSame && markup`<p>Nothing that this run could show differs from the baseline in ${reference.source}.</p>`}
${part(`${reference ? 'Newly failing' : 'Failing'}: ${plural(failures.length, 'test')}`, failures.length > 0 && failureList(summary))}
${part('Accepted by override', list(describeChanges(reference?.accepted ?? [])))}
${part(
  `Improved: ${plural(improved.length, 'test')}`,
  improved.length > 0 &&
    markup`<ul class="inline">${better}${improved.length > MAX_IMPROVED && markup`<li>and more, in summary.json</li>`}</ul>`,
)}
${part('Change in the figures (rates in points)', list(moved))}
</section>`
}
