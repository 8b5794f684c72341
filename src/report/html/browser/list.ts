import { plural } from '../../../util/text.js'
import type { ReportEpisode } from '../../story/types.js'
import { badge, byId, element, linkTo } from './dom.js'

const PAGE = 25
const PREVIEW_LENGTH = 200

const searchable = new WeakMap<ReportEpisode, string>()

/** A phone's keyboard types curly quotation marks. */
const normalise = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/[“”„«»]/g, '"')
    .replace(/[‘’]/g, "'")

/** Without the system prompt, which every episode shares and any search would find. */
function textOf(episode: ReportEpisode): string {
  const {
    scenario,
    agent,
    defense,
    headline,
    because,
    broken = [],
    scoring = [],
    steps = [],
  } = episode
  const said = steps
    .filter(({ kind }) => kind !== 'system')
    .map(({ text, attack = '', after = '', tag, detector }) =>
      [text + attack + after, tag, detector?.matches.join(' ')].join(' '),
    )
  const breaches = broken.flatMap(({ expected, actual }) => [expected, actual])
  return normalise(
    [scenario, agent, defense, headline, because, ...breaches, ...scoring, ...said].join(' '),
  )
}

/** Each word, and each phrase in quotation marks. */
function termsOf(search: string): string[] {
  return [...normalise(search).matchAll(/"([^"]*)"?|[^\s"]+/g)]
    .map(([word, phrase]) => (phrase ?? word.replace(/^'|'$/g, '')).trim())
    .filter(Boolean)
}

function mentions(episode: ReportEpisode, words: string[]): boolean {
  if (words.length === 0) return true
  const text = searchable.get(episode) ?? textOf(episode)
  searchable.set(episode, text)
  return words.every((word) => text.includes(word))
}

function hasResult({ result, also = [], flagged }: ReportEpisode, wanted: string | null): boolean {
  if (wanted === 'flagged') return flagged
  if (wanted === 'wrong') return result !== 'passed'
  return !wanted || [result, ...also].some((each) => each === wanted)
}

function matching(episodes: ReportEpisode[], filters: URLSearchParams): ReportEpisode[] {
  const words = termsOf(filters.get('search') ?? '')
  const reason = filters.get('reason')
  const keys = (['family', 'vector', 'agent', 'defense'] as const).filter((key) => filters.get(key))
  return episodes.filter(
    (episode) =>
      (reason ? episode.reasons?.includes(reason) : episode.planned) &&
      hasResult(episode, filters.get('result')) &&
      keys.every((key) => episode[key] === filters.get(key)) &&
      mentions(episode, words),
  )
}

function item(episode: ReportEpisode, hasTrials: boolean): HTMLElement {
  const { scenario, agent, defense, take, result, headline, steps } = episode
  const first = steps?.find(({ kind }) => kind === 'message')
  const opening = first && (first.text + (first.attack ?? '')).slice(0, PREVIEW_LENGTH)
  const cell = `${agent} / ${defense}${hasTrials || take !== 'trial 1' ? `, ${take}` : ''}`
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

function urgency({ flagged, result }: ReportEpisode): number {
  if (flagged) return 3
  if (result === 'passed') return 0
  return result === 'errored' || result === 'filtered' ? 1 : 2
}

/** Returns the function that lists the episodes which pass the filters, the worst first. */
export function setUpList(all: ReportEpisode[]): (filters: URLSearchParams) => void {
  const [list, more] = [byId('list'), byId('more')]
  const total = all.filter(({ planned }) => planned).length
  const episodes = all.toSorted((left, right) => urgency(right) - urgency(left))
  const hasTrials = all.some(({ planned, take }) => planned && take !== 'trial 1')
  let found: ReportEpisode[] = []

  function showNext(count: number): HTMLElement | undefined {
    const items = found
      .slice(list.childElementCount, list.childElementCount + count)
      .map((each) => item(each, hasTrials))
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
    const extra = found.filter(({ planned }) => !planned).length
    const count = `${(found.length - extra).toLocaleString('en-US')} of ${plural(total, 'episode')}`
    const reruns = extra > 0 ? `, and ${extra} played to confirm a result` : ''
    byId('count').textContent =
      found.length > 0 ? `${count}${reruns}, the worst first.` : 'No episode matches.'
    list.replaceChildren()
    showNext(PAGE)
  }
}
