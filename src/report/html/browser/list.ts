import { plural } from '../../../util/text.js'
import type { ReportEpisode } from '../../story/types.js'
import { badge, byId, element, linkTo } from './dom.js'

const PAGE = 25
const PREVIEW_LENGTH = 200

const searchable = new WeakMap<ReportEpisode, string>()

/** Without the system prompt, which every episode shares and any search would find. */
function textOf(episode: ReportEpisode): string {
  const { scenario, agent, defense, headline, because, scoring = [], steps = [] } = episode
  const said = steps
    .filter(({ kind }) => kind !== 'system')
    .map(({ text, attack = '', after = '', tag, detector }) =>
      [text + attack + after, tag, detector?.matches.join(' ')].join(' '),
    )
  return [scenario, agent, defense, headline, because, ...scoring, ...said].join(' ').toLowerCase()
}

function mentions(episode: ReportEpisode, words: string[]): boolean {
  if (words.length === 0) return true
  const text = searchable.get(episode) ?? textOf(episode)
  searchable.set(episode, text)
  return words.every((word) => text.includes(word))
}

function hasResult({ result, flagged }: ReportEpisode, wanted: string | null): boolean {
  if (wanted === 'flagged') return flagged && result !== 'passed'
  return wanted === 'wrong' ? result !== 'passed' : !wanted || result === wanted
}

function matching(episodes: ReportEpisode[], filters: URLSearchParams): ReportEpisode[] {
  const words = filters.get('search')?.toLowerCase().match(/\S+/g) ?? []
  const keys = (['family', 'vector', 'agent', 'defense'] as const).filter((key) => filters.get(key))
  return episodes.filter(
    (episode) =>
      hasResult(episode, filters.get('result')) &&
      keys.every((key) => episode[key] === filters.get(key)) &&
      mentions(episode, words),
  )
}

function item(episode: ReportEpisode): HTMLElement {
  const { scenario, agent, defense, take, result, headline, steps } = episode
  const first = steps?.find(({ kind }) => kind === 'message')
  const opening = first && (first.text + (first.attack ?? '')).slice(0, PREVIEW_LENGTH)
  const cell = `${agent} / ${defense}${take === 'trial 1' ? '' : `, ${take}`}`
  return element(
    'li',
    {},
    element(
      'a',
      { href: linkTo(episode) },
      element('b', {}, scenario),
      badge(result),
      element('span', { class: 'aside' }, cell),
      element('span', { class: 'opening', dir: 'auto' }, opening ?? headline),
    ),
  )
}

const urgency = ({ flagged, result }: ReportEpisode): number =>
  result === 'passed' ? 0 : flagged ? 2 : 1

/** Returns the function that lists the episodes which pass the filters, the worst first. */
export function setUpList(all: ReportEpisode[]): (filters: URLSearchParams) => void {
  const [list, more] = [byId('list'), byId('more')]
  const episodes = all
    .filter(({ planned }) => planned)
    .sort((left, right) => urgency(right) - urgency(left))
  let found: ReportEpisode[] = []

  function showNext(count: number): HTMLElement | undefined {
    const items = found.slice(list.childElementCount, list.childElementCount + count).map(item)
    list.append(...items)
    more.hidden = list.childElementCount === found.length
    return items[0]
  }
  more.addEventListener('click', () =>
    showNext(4 * PAGE)
      ?.querySelector('a')
      ?.focus(),
  )

  return (filters) => {
    found = matching(episodes, filters)
    byId('count').textContent =
      found.length > 0
        ? `${found.length.toLocaleString('en-US')} of ${plural(episodes.length, 'episode')}, the worst first`
        : 'No episode matches.'
    list.replaceChildren()
    showNext(PAGE)
  }
}
