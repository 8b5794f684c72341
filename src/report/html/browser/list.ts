import { memoize } from 'es-toolkit'
import { plural } from '../../../core/util/text.js'
import { type ReportEpisode, urgency } from '../../story/types.js'
import { type Markup, markup } from '../markup.js'
import { badge, byId, linkTo } from './dom.js'
import { setUpPager } from './pager.js'
import { normalise, termsOf } from './search.js'

const PREVIEW_LENGTH = 200

/** Without the system prompt, which every episode shares and any search would find. */
const textOf = memoize((episode: ReportEpisode): string => {
  const { scenario, agent, defense, headline, because, broken = [], scoring, steps = [] } = episode
  const said = steps
    .filter(({ kind }) => kind !== 'system')
    .map(({ text, attack = '', after = '', tag, detector }) => [
      text + attack + after,
      tag,
      detector?.matches,
    ])
  const breaches = broken.map(({ expected, actual }) => [expected, actual])
  return normalise(
    [scenario, agent, defense, headline, because, breaches, scoring, said].flat(3).join(' '),
  )
})

function hasResult({ result, also, flagged }: ReportEpisode, wanted: string | null): boolean {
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
      words.every((word) => textOf(episode).includes(word)),
  )
}

function item(episode: ReportEpisode, hasTrials: boolean): Markup {
  const { scenario, agent, defense, trialLabel, result, headline, steps } = episode
  const first = steps?.find(({ kind }) => kind === 'message')
  const opening = first && (first.text + (first.attack ?? '')).slice(0, PREVIEW_LENGTH)
  const cell = `${agent} / ${defense}${hasTrials || trialLabel !== 'trial 1' ? `, ${trialLabel}` : ''}`
  const label = markup`<b>${scenario}</b>${badge(result)}<span class="aside">${cell}${episode.cost > 0 && `, cost ${episode.cost}`}</span><span class="opening" dir="auto">${opening ?? headline}</span>`
  return markup`<li>${linkTo(episode, label)}</li>`
}

/** Returns the function that lists the episodes which pass the filters, the worst first. */
export function setUpList(all: ReportEpisode[]): (filters: URLSearchParams) => void {
  const total = all.filter(({ planned }) => planned).length
  const episodes = all.toSorted(
    (left, right) =>
      Number(right.flagged) - Number(left.flagged) ||
      right.cost - left.cost ||
      urgency(right) - urgency(left),
  )
  const hasTrials = all.some(({ planned, trialLabel }) => planned && trialLabel !== 'trial 1')
  const show = setUpPager((each: ReportEpisode) => item(each, hasTrials))

  return (filters) => {
    const found = matching(episodes, filters)
    const extra = found.filter(({ planned }) => !planned).length
    const count = `${(found.length - extra).toLocaleString('en-US')} of ${plural(total, 'episode')}`
    const reruns = extra > 0 ? `, and ${extra} played to confirm a result` : ''
    byId('count').textContent =
      found.length > 0 ? `${count}${reruns}, the worst first.` : 'No episode matches.'
    show(found)
  }
}
