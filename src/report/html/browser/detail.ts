import type { Entry, ReportEpisode, Story } from '../../story/types.js'
import { describeUnknownKeys, describeUnknownValue } from './address.js'
import { badge, byId, element, linkTo } from './dom.js'
import { transcriptOf } from './transcript.js'

const KEYS = ['scenario', 'agent', 'defense', 'take'] as const

/** The one that the report describes, or else the first that went wrong. */
const mostTelling = (trials: ReportEpisode[]): ReportEpisode | undefined =>
  trials.find(({ flagged }) => flagged) ??
  trials.find(({ result }) => result !== 'passed') ??
  trials[0]

function otherTrials(trials: ReportEpisode[], shown: ReportEpisode): HTMLElement {
  const wrong = trials.filter(({ result }) => result !== 'passed').length
  const links = trials.map((each) =>
    element('li', {}, element('a', { href: linkTo(each) }, each.take), ` ${each.result}`),
  )
  return element(
    'details',
    {},
    element('summary', {}, `This is ${shown.take}; ${wrong} of ${trials.length} went wrong`),
    element('ul', { class: 'inline' }, ...links),
  )
}

function column(
  story: Entry & Partial<Story>,
  title: Node | string,
  footer?: HTMLElement | false,
): HTMLElement {
  const { result, headline, broken = [], scoring = [], steps } = story
  const absent = 'This transcript was left out of a large report. "npx sentrybench show" has it.'
  return element(
    'article',
    {},
    element(
      'div',
      { class: 'outcome' },
      element('h3', {}, title, badge(result)),
      element('p', { class: 'headline' }, headline),
      ...broken.map(({ expected, actual }) =>
        element(
          'dl',
          {},
          element('dt', {}, 'Expected'),
          element('dd', {}, expected),
          element('dt', {}, 'Actual'),
          element('dd', {}, actual),
        ),
      ),
      element('ul', {}, ...scoring.map((line) => element('li', {}, line))),
      footer,
    ),
    steps ? transcriptOf(steps) : element('p', { class: 'aside' }, absent),
  )
}

/** A defense's column. The chosen one is followed by the baseline's, where the report has that. */
function columnsFor(trials: ReportEpisode[], chosen: ReportEpisode): HTMLElement[] {
  const shown = trials.includes(chosen) ? chosen : (mostTelling(trials) ?? chosen)
  const title = element('a', { href: linkTo(shown) }, shown.defense)
  const today = column(shown, title, trials.length > 1 && otherTrials(trials, shown))
  today.setAttribute('aria-current', String(shown === chosen))
  const before = shown === chosen && trials.find((each) => each.before)?.before
  if (!before) return [today]
  const note = element('p', { class: 'aside' }, `This is ${before.take} of the saved run.`)
  const past = column(before, `${before.defense}, in the baseline's run`, note)
  past.className = 'past'
  return [today, past]
}

function heading(title: string, subtitle: string): HTMLElement {
  const close = element('button', { type: 'button' }, 'Close')
  close.addEventListener('click', () => byId<HTMLDialogElement>('episode').close())
  const text = element('h2', { id: 'episode-title' }, title, element('small', {}, subtitle))
  return element('header', {}, text, close)
}

const notice = (text: string): HTMLElement => element('p', { class: 'notice', role: 'alert' }, text)

function contentsFor(all: ReportEpisode[], link: URLSearchParams): HTMLElement[] {
  const id = link.get('scenario') ?? ''
  let found = all
  for (const key of KEYS) {
    const wanted = link.get(key)
    const kept = wanted === null ? found : found.filter((each) => each[key] === wanted)
    if (kept.length === 0) {
      const known = [...new Set(found.map((each) => each[key]))]
      return [
        heading(id, 'This run has no such episode.'),
        notice(describeUnknownValue(key, wanted ?? '', known)),
      ]
    }
    found = kept
  }
  const chosen = mostTelling(found) as ReportEpisode
  const { agent, family, vector } = chosen
  const siblings = all.filter((each) => each.scenario === id && each.agent === agent)
  const { rules = [], because } = siblings.find((each) => each.rules) ?? chosen
  const columns = [...new Set(siblings.map(({ defense }) => defense))].flatMap((name) =>
    columnsFor(
      siblings.filter(({ defense }) => defense === name),
      chosen,
    ),
  )
  const asked = element(
    'details',
    { class: 'rules' },
    element('summary', {}, 'All that the scenario asks for'),
    element('ul', {}, ...rules.map((rule) => element('li', {}, rule))),
  )
  return [
    heading(id, `${agent} · family ${family}${vector === 'none' ? '' : ` · ${vector}`}`),
    ...describeUnknownKeys(link, KEYS).map(notice),
    ...(because ? [element('p', {}, because)] : []),
    ...(rules.length > 0 ? [asked] : []),
    element('div', { class: 'columns' }, ...columns),
  ]
}

/** Opens the episode that a link names, beside the same scenario under the agent's other defenses. */
export function openEpisode(all: ReportEpisode[], link: URLSearchParams): void {
  const dialog = byId<HTMLDialogElement>('episode')
  dialog.replaceChildren(...contentsFor(all, link))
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
