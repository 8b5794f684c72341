import { gzipSync } from 'node:zlib'
import type { Episode } from '../../record/episode.js'
import type { Wording } from '../../record/pack.js'
import { isPlanned } from '../../results/plan.js'
import type { Summary, TestName } from '../../results/summary.js'
import { compareText } from '../../util/collections.js'
import { entryOf, storyOf } from '../story/story.js'
import type { Entry, ReportEpisode } from '../story/types.js'

/** Transcripts of up to this many characters in all, about 10,000 usual episodes, are kept. */
export const MAX_TRANSCRIPT_CHARACTERS = 25_000_000

export interface EpisodeData {
  /** A JSON list of `ReportEpisode`, gzipped. As base64, no text in it can be read as markup. */
  packed: string
  kept: 'all' | 'failures' | 'first failures'
}

/** What the page needs of an episode, none of which depends on the verdict. */
export interface PreparedStory extends Pick<Episode, 'trial' | 'rerun'> {
  entry: Entry
  /** Its `Story`, as JSON. */
  story: () => string
}

export function prepareStory(episode: Episode, wording: Wording): PreparedStory {
  const entry = entryOf(episode, wording)
  const { trial, rerun } = episode
  return { entry, trial, rerun, story: () => JSON.stringify(storyOf(episode, wording)) }
}

interface Item {
  listed: ReportEpisode
  /** As JSON, with its transcript. */
  prepared?: string
}

const keyOf = ({ agent, defense, scenario }: TestName): string =>
  JSON.stringify([agent, defense, scenario])

/** Reads the episodes once, and never holds more than `room` characters of transcript. */
export async function packEpisodes(
  episodes: AsyncIterable<Episode | PreparedStory> | Iterable<Episode | PreparedStory>,
  { failures, plan, wording }: Summary,
  room = MAX_TRANSCRIPT_CHARACTERS,
): Promise<EpisodeData> {
  const flagged = new Set(failures.map(keyOf))
  const items: Item[] = []
  let kept: EpisodeData['kept'] = 'all'
  let used = 0
  const drop = (item: Item): void => {
    used -= item.prepared?.length ?? 0
    item.prepared = undefined
  }
  for await (const episode of episodes) {
    const { entry, story } = 'entry' in episode ? episode : prepareStory(episode, wording)
    const marks = { planned: isPlanned(episode, plan.trials), flagged: flagged.has(keyOf(entry)) }
    const item: Item = { listed: { ...entry, ...marks } }
    items.push(item)
    // Known failures must not crowd out the ones that turned the build red.
    const isWanted = marks.flagged ? marks.planned : kept === 'failures'
    if (kept !== 'all' && (entry.result === 'passed' || !isWanted)) continue
    item.prepared = `${story().slice(0, -1)},${JSON.stringify(marks).slice(1)}`
    used += item.prepared.length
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
  const json = `[${items.map(({ listed, prepared }) => prepared ?? JSON.stringify(listed)).join(',')}]`
  return { packed: gzipSync(json, { level: 3 }).toString('base64'), kept }
}
