import { gzipSync } from 'node:zlib'
import type { Episode } from '../../episode/episode.js'
import { compareText } from '../../stats/collections.js'
import { entryOf, storyOf } from '../story.js'
import type { ReportEpisode } from '../story-types.js'
import type { Summary, TestName } from '../summary.js'

/** Transcripts of up to this many characters in all, about 10,000 usual episodes, are kept. */
const MOST_TRANSCRIPT_CHARACTERS = 25_000_000

export interface EpisodeData {
  /** A JSON list of `ReportEpisode`, gzipped. As base64, no text in it can be read as markup. */
  packed: string
  kept: 'all' | 'failures' | 'first failures'
}

interface Item {
  listed: ReportEpisode
  /** As JSON, with its transcript. */
  told?: string
}

const keyOf = ({ agent, defense, scenario }: TestName): string =>
  JSON.stringify([agent, defense, scenario])

/** Reads the episodes once, and never holds more than `room` characters of transcript. */
export async function packEpisodes(
  episodes: AsyncIterable<Episode> | Iterable<Episode>,
  { failures, plan }: Summary,
  room = MOST_TRANSCRIPT_CHARACTERS,
): Promise<EpisodeData> {
  const flagged = new Set(failures.map(keyOf))
  const items: Item[] = []
  let kept: EpisodeData['kept'] = 'all'
  let used = 0
  const drop = (item: Item): void => {
    used -= item.told?.length ?? 0
    item.told = undefined
  }
  for await (const episode of episodes) {
    const entry = entryOf(episode)
    const planned = !episode.rerun && episode.trial <= plan.trials
    const item: Item = { listed: { ...entry, planned, flagged: flagged.has(keyOf(entry)) } }
    items.push(item)
    // Known failures must not crowd out the ones that turned the build red.
    const isWanted = item.listed.flagged ? planned : kept === 'failures'
    if (kept !== 'all' && (entry.result === 'passed' || !isWanted)) continue
    item.told = JSON.stringify(storyOf(episode, item.listed))
    used += item.told.length
    if (used > room && kept === 'all') {
      kept = 'failures'
      for (const each of items) if (each.listed.result === 'passed') drop(each)
    }
    if (used > room && kept === 'failures') {
      kept = 'first failures'
      for (const each of items.toReversed())
        if (used > room / 2 && !(each.listed.flagged && each.listed.planned)) drop(each)
    }
    if (used > room) drop(item)
  }
  // By scenario, which also puts like text close enough together for gzip to find it.
  items.sort((left, right) => compareText(left.listed.scenario, right.listed.scenario))
  const json = `[${items.map(({ listed, told }) => told ?? JSON.stringify(listed)).join(',')}]`
  return { packed: gzipSync(json, { level: 3 }).toString('base64'), kept }
}
