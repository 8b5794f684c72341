import type { ReportEpisode } from '../../story/types.js'
import { badge, byId, element, linkTo } from './dom.js'
import { transcriptOf } from './transcript.js'

const firstWrong = (takes: ReportEpisode[]): ReportEpisode | undefined =>
  takes.find(({ result }) => result !== 'passed') ?? takes[0]

function otherTakes(takes: ReportEpisode[], shown: ReportEpisode): HTMLElement {
  const wrong = takes.filter(({ result }) => result !== 'passed').length
  const links = takes.map((each) =>
    element('li', {}, element('a', { href: linkTo(each) }, each.take), ` ${each.result}`),
  )
  return element(
    'details',
    {},
    element('summary', {}, `This is ${shown.take}; ${wrong} of ${takes.length} went wrong`),
    element('ul', { class: 'inline' }, ...links),
  )
}

function column(takes: ReportEpisode[], chosen: ReportEpisode): HTMLElement {
  const shown = takes.includes(chosen) ? chosen : (firstWrong(takes) ?? chosen)
  const { defense, result, headline, scoring = [], steps } = shown
  const absent = 'This transcript was left out of a large report. "npx sentrybench show" has it.'
  return element(
    'article',
    { 'aria-current': String(shown === chosen) },
    element(
      'div',
      { class: 'outcome' },
      element('h3', {}, element('a', { href: linkTo(shown) }, defense), badge(result)),
      element('p', { class: 'headline' }, headline),
      element('ul', {}, ...scoring.map((line) => element('li', {}, line))),
      takes.length > 1 && otherTakes(takes, shown),
    ),
    steps ? transcriptOf(steps) : element('p', { class: 'aside' }, absent),
  )
}

function heading(title: string, subtitle: string): HTMLElement {
  const close = element('button', { type: 'button' }, 'Close')
  close.addEventListener('click', () => byId<HTMLDialogElement>('episode').close())
  const text = element('h2', { id: 'episode-title' }, title, element('small', {}, subtitle))
  return element('header', {}, text, close)
}

function contentsFor(all: ReportEpisode[], link: URLSearchParams): HTMLElement[] {
  const id = link.get('scenario') ?? ''
  const own = all.filter(({ scenario }) => scenario === id)
  const chosen = firstWrong(
    own.filter((each) =>
      (['agent', 'defense', 'take'] as const).every(
        (key) => each[key] === (link.get(key) ?? each[key]),
      ),
    ),
  )
  if (!chosen) return [heading(id, 'This run has no such episode.')]

  const { agent, family, vector } = chosen
  const siblings = own.filter((each) => each.agent === agent)
  const { expected, because } = siblings.find((each) => each.expected) ?? chosen
  const columns = [...new Set(siblings.map(({ defense }) => defense))].map((name) =>
    column(
      siblings.filter(({ defense }) => defense === name),
      chosen,
    ),
  )
  const line = (label: string, text: string | undefined): HTMLElement[] =>
    text ? [element('p', {}, element('b', {}, `${label}: `), text)] : []
  return [
    heading(id, `${agent} · family ${family}${vector === 'none' ? '' : ` · ${vector}`}`),
    ...line('Expected', expected),
    ...line('Because', because),
    element('div', { class: 'columns' }, ...columns),
  ]
}

/** Opens the episode that a link names, beside the same scenario under the agent's other defenses. */
export function openEpisode(all: ReportEpisode[], link: URLSearchParams): void {
  const dialog = byId<HTMLDialogElement>('episode')
  dialog.replaceChildren(...contentsFor(all, link))
  if (!dialog.open) dialog.showModal()
  dialog.querySelector('button')?.focus()
  // On a phone the columns are stacked, and the chosen one may be far down.
  const outcome = dialog.querySelector('[aria-current=true] .outcome')
  if (outcome && outcome.getBoundingClientRect().top > innerHeight / 2) outcome.scrollIntoView()
}
