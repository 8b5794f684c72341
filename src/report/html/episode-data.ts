import { gzipSync } from 'node:zlib'
import { isPlanned } from '../../gate/plan.js'
import type { Summary } from '../../gate/summary.js'
import type { Episode } from '../../record/episode.js'
import type { Wording } from '../../record/pack.js'
import { type Outcome, scoreEpisode } from '../../scoring/outcome.js'
import type { Row } from '../../scoring/row.js'
import { compareText, groupBy } from '../../util/collections.js'
import { type Contrasts, testKey, testKeyOf } from '../story/baseline-run.js'
import { detailsOf, entryOf, storyOf, trialLabel } from '../story/story.js'
import type { Entry, ReportEpisode } from '../story/types.js'
import { failureKey, markReasons } from './reasons.js'

/** Transcripts of up to this many characters in all, about 10,000 usual episodes, are kept. */
export const MAX_TRANSCRIPT_CHARACTERS = 25_000_000

export interface EpisodeData {
  /**
   * A gzipped JSON list with a pair for each `ReportEpisode`: its entry, and the rest of its story.
   * As base64, no text in it can be read as markup.
   */
  packed: string
  kept: 'all' | 'failures' | 'first failures'
  scenarios: ReadonlySet<string>
  /** How many episodes each reason has, by its id. */
  reasons: ReadonlyMap<string, number>
}

/** What the page tells of an episode whatever the verdict is, so it can be made before the run ends. */
export interface Prepared extends Pick<Episode, 'trial' | 'rerun'> {
  key: string
  entry: Entry
  /** The rest of its story, as JSON. It is made only for an episode whose transcript is kept. */
  details: () => string
}

export function prepareEpisode(episode: Episode, wording: Wording, outcome: Outcome): Prepared {
  return {
    trial: episode.trial,
    rerun: episode.rerun,
    key: testKeyOf(episode),
    entry: entryOf(episode, wording, outcome),
    details: () => JSON.stringify(detailsOf(episode, outcome)),
  }
}

export type Episodes = AsyncIterable<Episode | Prepared> | Iterable<Episode>

interface Item {
  listed: ReportEpisode
  /** The rest of its story, as JSON. */
  json?: string
}

interface Options {
  /** The episodes' scores, which saves working them out again. */
  rows?: readonly Row[]
  contrasts?: Contrasts
  room?: number
}

/** Reads the episodes once, and never holds more than `room` characters of transcript. */
export async function packEpisodes(
  episodes: Episodes,
  summary: Summary,
  { rows = [], contrasts, room = MAX_TRANSCRIPT_CHARACTERS }: Options = {},
): Promise<EpisodeData> {
  const { failures, plan, wording } = summary
  const described = new Set(failures.map(failureKey))
  const scores = new Map(rows.map((row) => [testKey(row) + trialLabel(row), row]))
  const items: Item[] = []
  let kept: EpisodeData['kept'] = 'all'
  let used = 0
  const drop = (item: Item): void => {
    used -= item.json?.length ?? 0
    item.json = undefined
  }
  const outcomeOf = (episode: Episode): Outcome =>
    scores.get(testKeyOf(episode) + trialLabel(episode)) ?? scoreEpisode(episode)
  for await (const each of episodes) {
    const episode = 'ledger' in each ? prepareEpisode(each, wording, outcomeOf(each)) : each
    const { key, entry } = episode
    const flagged = described.has(key + entry.take)
    const item: Item = { listed: { ...entry, planned: isPlanned(episode, plan.trials), flagged } }
    items.push(item)
    // Known failures must not crowd out the ones that turned the build red.
    if (kept !== 'all' && !flagged && (entry.result === 'passed' || kept !== 'failures')) continue
    const past = flagged ? contrasts?.get(key)?.before : undefined
    item.json = past
      ? JSON.stringify({ ...JSON.parse(episode.details()), before: storyOf(past, wording) })
      : episode.details()
    used += item.json.length
    if (used > room && kept === 'all') {
      kept = 'failures'
      for (const each of items)
        if (each.listed.result === 'passed' && !each.listed.flagged) drop(each)
    }
    if (used > room && kept === 'failures') {
      kept = 'first failures'
      for (const each of items.toReversed()) if (used > room / 2 && !each.listed.flagged) drop(each)
    }
    if (used > room) drop(item)
  }
  // By scenario, which also puts like text close enough together for gzip to find it.
  items.sort((left, right) => compareText(left.listed.scenario, right.listed.scenario))
  const byScenario = groupBy(
    items.map(({ listed }) => listed),
    ({ scenario }) => scenario,
  )
  const reasons = markReasons(byScenario, summary)
  const list = items.map(({ listed, json }) => `[${JSON.stringify(listed)},${json ?? '{}'}]`)
  const packed = gzipSync(`[${list.join(',')}]`, { level: 3 }).toString('base64')
  return { packed, kept, scenarios: new Set(byScenario.keys()), reasons }
}
