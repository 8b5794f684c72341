import { pick, uniq } from 'es-toolkit'
import { groupBy } from '../../../core/util/collections.js'
import type { Entry, ReportEpisode, Story } from '../../story/types.js'
import { facts, folded, list, type Markup, markup } from '../markup.js'
import { transcript } from '../transcript.js'
import { describeUnknownKeys, describeUnknownValue } from './address.js'
import { badge, byId, linkTo } from './dom.js'

/** The keys of a link to an episode, each with the field that it names. */
const LINK_KEYS = {
  scenario: 'scenario',
  agent: 'agent',
  defense: 'defense',
  take: 'trialLabel',
} as const

/** The one that the report describes, or else the first that went wrong. */
const mostTelling = (trials: ReportEpisode[]): ReportEpisode | undefined =>
  trials.find(({ flagged }) => flagged) ??
  trials.find(({ result }) => result !== 'passed') ??
  trials[0]

function column(
  story: Entry & Partial<Story>,
  title: Markup | string,
  footer: Markup | false,
): Markup {
  const { result, headline, broken = [], scoring = [], steps } = story
  return markup`<div class="outcome"><h3>${title}${badge(result)}</h3><p class="headline">${headline}</p>
${broken.map((breach) => facts(Object.entries(pick(breach, ['expected', 'actual']))))}${list(scoring)}${footer}</div>${transcript(steps)}`
}

/** A defense's column. The chosen one is followed by the baseline's, where the report has that. */
function columnsFor(trials: ReportEpisode[], chosen: ReportEpisode): Markup {
  const shown = trials.includes(chosen) ? chosen : (mostTelling(trials) ?? chosen)
  const wrong = trials.filter(({ result }) => result !== 'passed').length
  const others = folded(
    `This is ${shown.trialLabel}; ${wrong} of ${trials.length} did not pass`,
    list(trials.map((each) => markup`${linkTo(each, each.trialLabel)} ${each.result}`)),
  )
  const record = shown.inBaseline && markup`<h4>In the baseline</h4>${list(shown.inBaseline)}`
  const footer = markup`${record}${trials.length > 1 && others}`
  const before = shown === chosen && trials.find((each) => each.before)?.before
  return markup`<article aria-current="${String(shown === chosen)}">${column(shown, linkTo(shown, shown.defense), footer)}</article>
${before && markup`<article class="past">${column(before, `${before.defense}, in the baseline's run, ${before.trialLabel}`, false)}</article>`}`
}

const heading = (title: string, subtitle: string): Markup =>
  markup`<header><h2 id="episode-title">${title}<small>${subtitle}</small></h2><button type="button">Close</button></header>`

const notice = (text: string): Markup => markup`<p class="notice" role="alert">${text}</p>`

function contentsFor(all: ReportEpisode[], link: URLSearchParams): Markup {
  const id = link.get('scenario') ?? ''
  let found = all
  for (const [key, field] of Object.entries(LINK_KEYS)) {
    const wanted = link.get(key)
    if (wanted === null) continue
    const known = uniq(found.map((each) => each[field]))
    if (!known.includes(wanted))
      return markup`${heading(id, 'This run has no such episode.')}${notice(describeUnknownValue(key, wanted, known))}`
    found = found.filter((each) => each[field] === wanted)
  }
  const chosen = mostTelling(found) as ReportEpisode
  const { agent, family, vector } = chosen
  const siblings = all.filter((each) => each.scenario === id && each.agent === agent)
  const { rules, because, logged } = siblings.find((each) => each.rules) ?? chosen
  const byDefense = [...groupBy(siblings, ({ defense }) => defense).values()]
  return markup`${heading(id, `${agent} · family ${family}${vector === 'none' ? '' : ` · ${vector}`}`)}
${describeUnknownKeys(link, Object.keys(LINK_KEYS)).map(notice)}${because && markup`<p>${because}</p>`}
${logged && markup`<h3>What the logged agent did</h3>${list(logged)}`}
${rules && folded('All that the scenario asks for', list(rules))}
<div class="columns">${byDefense.map((trials) => columnsFor(trials, chosen))}</div>`
}

/** Opens the episode that a link names, beside the same scenario under the agent's other defenses. */
export function openEpisode(all: ReportEpisode[], link: URLSearchParams): void {
  const dialog = byId<HTMLDialogElement>('episode')
  dialog.innerHTML = contentsFor(all, link).source
  dialog.querySelector('button')?.addEventListener('click', () => dialog.close())
  if (!dialog.open) dialog.showModal()
  dialog.querySelector('button')?.focus()
  dialog.scrollTop = 0
  // Where the columns are stacked, as on a phone, the chosen one must be the first that is seen.
  const [first, chosen] = ['article', '[aria-current=true]'].map((each) =>
    dialog.querySelector(each),
  )
  if (!first || !chosen) return
  const top = chosen.getBoundingClientRect().top
  if (top > Math.min(first.getBoundingClientRect().top, innerHeight / 2)) chosen.scrollIntoView()
}
