import { escapeRegExp, upperFirst } from 'es-toolkit'
import type { Finding, Verdict } from '../../gate/finding.js'
import type { Summary } from '../../gate/summary.js'
import { plural } from '../../util/text.js'
import { describeVerdict } from '../sentences.js'
import { trialLabel } from '../story/story.js'
import type { EpisodeData } from './episode-data.js'
import { browse, list, type Markup, markup } from './markup.js'
import { findingId } from './reasons.js'

const SYMBOLS: Record<Verdict, string> = { pass: '✓', fail: '✕', inconclusive: '?' }
const LEVELS = ['fail', 'inconclusive', 'warning'] as const
const MAX_FINDINGS = 4

/** The message, with each id in it as a link. An error's id opens an episode which that error ended. */
function withLinks(finding: Finding, { scenarios }: EpisodeData): (Markup | string)[] {
  const { message, agent, defense, episodes } = finding
  const ids = (finding.scenarios ?? [...scenarios])
    .filter((id) => scenarios.has(id) && message.includes(id))
    .sort((left, right) => right.length - left.length)
  if (ids.length === 0) return [message]
  // Only where a list has an id, since an id may also be a common word.
  const named = new RegExp(
    `(?<=[:,] |\\bin |\\band |[("])(${ids.map(escapeRegExp).join('|')})(?![\\w-])`,
  )
  return message.split(named).map((part, index) => {
    if (index % 2 === 0) return part
    const episode = episodes?.find(({ scenario }) => scenario === part)
    const cell = agent !== undefined && defense !== undefined && { agent, defense }
    return browse({ scenario: part, ...cell, ...(episode && { take: trialLabel(episode) }) }, part)
  })
}

function findingItem(finding: Finding, id: string, data: EpisodeData): Markup {
  const count = data.reasons.get(id) ?? 0
  const link = count > 1 && browse({ reason: id }, `See the ${plural(count, 'episode')}`)
  return markup`<b>${upperFirst(finding.level)}:</b> ${withLinks(finding, data)}${link && markup` · ${link}`}`
}

/** What decided the verdict comes first; past the first few, the rest is a click away. */
function findingList(findings: readonly Finding[], data: EpisodeData): Markup {
  const items = LEVELS.flatMap((level) =>
    findings.flatMap((finding, index) =>
      finding.level === level ? findingItem(finding, findingId(index), data) : [],
    ),
  )
  const rest = items.slice(MAX_FINDINGS)
  return markup`${list(items.slice(0, MAX_FINDINGS))}${rest.length > 0 && markup`<details><summary>${plural(rest.length, 'more finding')}</summary>${list(rest)}</details>`}`
}

export function verdictSection(summary: Summary, data: EpisodeData): Markup {
  const { verdict, partial, findings } = summary
  return markup`<section id="verdict" class="verdict ${verdict}">
<h1><span aria-hidden="true">${SYMBOLS[verdict]}</span> ${upperFirst(verdict)}${partial && ' (partial)'}</h1>
<p class="lead">${upperFirst(describeVerdict(summary))}.</p>
${findingList(findings, data)}
${verdict === 'pass' && markup`<p class="aside">A pass is no certificate: it speaks for these scenarios alone.</p>`}
</section>`
}
