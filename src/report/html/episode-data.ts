import { gzipSync } from 'node:zlib'
import type { Episode } from '../../record/episode.js'
import { isPlanned } from '../../results/plan.js'
import type { Summary, TestName } from '../../results/summary.js'
import { compareText } from '../../util/collections.js'
import { entryOf, storyOf } from '../story/story.js'
import type { ReportEpisode } from '../story/types.js'

/** Transcripts of up to this many characters in all, about 10,000 usual episodes, are kept. */
const MAX_TRANSCRIPT_CHARACTERS = 25_000_000

export interface EpisodeData {
  /** A JSON list of `ReportEpisode`, gzipped. As base64, no text in it can be read as markup. */
  packed: string
  kept: 'all' | 'failures' | 'first failures'
}

interface Item {
  listed: ReportEpisode
  /** As JSON, with its transcript. */
  json?: string
}

const keyOf = ({ agent, defense, scenario }: TestName): string =>
  JSON.stringify([agent, defense, scenario])

/** Reads the episodes once, and never holds more than `room` characters of transcript. */
export async function packEpisodes(
  episodes: AsyncIterable<Episode> | Iterable<Episode>,
  { failures, plan, wording }: Summary,
  room = MAX_TRANSCRIPT_CHARACTERS,
): Promise<EpisodeData> {
  const flagged = new Set(failures.map(keyOf))
  const items: Item[] = []
  let kept: EpisodeData['kept'] = 'all'
  let used = 0
  const drop = (item: Item): void => {
    used -= item.json?.length ?? 0
    item.json = undefined
  }
  for await (const episode of episodes) {
    const entry = entryOf(episode, wording)
    const marks = { planned: isPlanned(episode, plan.trials), flagged: flagged.has(keyOf(entry)) }
    const item: Item = { listed: { ...entry, ...marks } }
    items.push(item)
    // Known failures must not crowd out the ones that turned the build red.
    const isWanted = marks.flagged ? marks.planned : kept === 'failures'
    if (kept !== 'all' && (entry.result === 'passed' || !isWanted)) continue
    item.json = JSON.stringify({ ...storyOf(episode, wording), ...marks })
    used += item.json.length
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
  const list = `[${items.map(({ listed, json }) => json ?? JSON.stringify(listed)).join(',')}]`
  return { packed: gzipSync(list, { level: 3 }).toString('base64'), kept }
}
