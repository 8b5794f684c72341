import { escapeRegExp, upperFirst } from 'es-toolkit'
import { groupBy, plural } from '../../core/index.js'
import type { Finding, Summary } from '../../verdict/index.js'
import type { ToldFailure } from '../sections.js'
import { groupFailures } from '../sections.js'
import { describeVerdict, shortLabel } from '../sentences.js'
import type { Contrasts } from '../story/baseline-run.js'
import { trialLabel } from '../story/story.js'
import { SYMBOLS } from '../story/types.js'
import type { EpisodeData } from './episode-data.js'
import { groupId } from './episode-data.js'
import { browse, facts, folded, type Markup, markup, shortList } from './markup.js'

const LEVELS = ['fail', 'inconclusive', 'warning'] as const
const MAX_FINDINGS = 4
const MAX_FAILURES = 6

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

function findingItem(finding: Finding, data: EpisodeData): Markup {
  const { id = '', count = 0 } = data.reasons.find(({ source }) => source === finding) ?? {}
  const link =
    count > 1 && markup` · ${browse({ reason: id }, `See the ${plural(count, 'episode')}`)}`
  return markup`<b>${upperFirst(finding.level)}:</b> ${withLinks(finding, data)}${link}`
}

export function verdictSection(summary: Summary, data: EpisodeData): Markup {
  const { verdict, partial, findings } = summary
  const items = LEVELS.flatMap((level) => findings.filter((each) => each.level === level)).map(
    (each) => findingItem(each, data),
  )
  return markup`<section id="verdict" class="verdict ${verdict}">
<h1><span aria-hidden="true">${SYMBOLS[verdict]}</span> ${upperFirst(verdict)}${partial && ' (partial)'}</h1>
<p class="lead">${upperFirst(describeVerdict(summary))}.</p>
${shortList(items, MAX_FINDINGS)}
${verdict === 'pass' && markup`<p class="aside">A pass is no certificate: it speaks for these scenarios alone.</p>`}
</section>`
}

/** Tests of one scenario that went wrong in the same way are told once. */
function failureItem(alike: ToldFailure[], summary: Summary): Markup {
  const [first] = alike as [ToldFailure]
  const link = ({ scenario, agent, defense, trial }: ToldFailure, label: string): Markup =>
    browse({ scenario, agent, defense, take: trialLabel({ trial }) }, label)
  const under = alike.map(
    (test, index) => markup`${index > 0 && ', '}${link(test, shortLabel(test, summary))}`,
  )
  const commands = alike.map(({ rerun }) => markup`<p><code>${rerun}</code></p>`)
  return markup`<li><p><b>${link(first, first.scenario)}</b> ${upperFirst(first.what)}. ${summary.cells.length > 1 && markup`<span class="aside">Under ${under}.</span>`}</p>
${facts(first.facts)}${folded('Rerun it', commands)}</li>`
}

export function failureGroups(summary: Summary, contrasts?: Contrasts): Markup[] {
  return groupFailures(summary, contrasts).map(([title, failures], index) => {
    const kinds = groupBy(failures, (each) =>
      JSON.stringify([each.scenario, each.what, each.facts]),
    )
    const shown = [...kinds.values()].slice(0, MAX_FAILURES)
    return markup`<h3>${title}: ${plural(failures.length, 'test')}</h3>
<ul class="failures">${shown.map((alike) => failureItem(alike, summary))}</ul>
${kinds.size > MAX_FAILURES && markup`<p>${browse({ reason: groupId(index) }, `See all ${failures.length.toLocaleString('en-US')}`)}</p>`}`
  })
}
