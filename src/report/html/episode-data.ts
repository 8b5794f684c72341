import { gzipSync } from 'node:zlib'
import { uniq } from 'es-toolkit'
import type { Episode } from '../../core/episode.js'
import { compareText } from '../../core/util/collections.js'
import type { Finding } from '../../verdict/gate/finding.js'
import { isPlanned } from '../../verdict/gate/plan.js'
import type { Failure, Summary } from '../../verdict/gate/summary.js'
import { scoreEpisode } from '../../verdict/scoring/outcome.js'
import type { Row } from '../../verdict/scoring/row.js'
import { groupFailures } from '../sections.js'
import { type Contrasts, testKey, testKeyOf } from '../story/baseline-run.js'
import { detailsOf, entryOf, storyOf, trialLabel } from '../story/story.js'
import type { ReportEpisode } from '../story/types.js'
import { urgency } from '../story/types.js'

/** Transcripts of up to this many characters in all, about 10,000 usual episodes, are kept. */
export const MAX_TRANSCRIPT_CHARACTERS = 25_000_000

export interface EpisodeData {
  /**
   * A gzipped JSON list with a pair for each `ReportEpisode`: its entry, and the rest of its story.
   * As base64, no text in it can be read as markup.
   */
  packed: string
  /** Some transcripts were left out. */
  isAbridged: boolean
  scenarios: ReadonlySet<string>
  vectors: string[]
  reasons: Reason[]
}

/** A finding or a group of failures. The list can be narrowed to its `count` episodes. */
interface Reason {
  id: string
  label: string
  source?: Finding
  count: number
}

export const groupId = (index: number): string => `failures-${index + 1}`
const failureKey = (failure: Failure): string =>
  testKey(failure) + trialLabel({ trial: failure.trial })

function isAbout({
  agent,
  defense,
  scenarios,
  episodes,
}: Finding): (episode: ReportEpisode) => boolean {
  const ids = new Set(scenarios)
  const takes = episodes && new Set(episodes.map((each) => `${trialLabel(each)} ${each.scenario}`))
  return (each) =>
    ids.has(each.scenario) &&
    (agent ?? each.agent) === each.agent &&
    (defense ?? each.defense) === each.defense &&
    (takes?.has(`${each.take} ${each.scenario}`) ?? each.planned)
}

/** Gives each episode the ids of its reasons, and returns the reasons that have an episode. */
function markReasons(episodes: ReportEpisode[], summary: Summary): Reason[] {
  const mark = (reason: Omit<Reason, 'count'>, fits: (each: ReportEpisode) => boolean): Reason => {
    const own = episodes.filter(fits)
    for (const each of own) each.reasons = [...(each.reasons ?? []), reason.id]
    return { ...reason, count: own.length }
  }
  const groups = groupFailures(summary).map(([label, failures], index) => {
    const tests = new Set(failures.map(testKey))
    return mark({ id: groupId(index), label }, (each) => each.flagged && tests.has(testKey(each)))
  })
  const findings = summary.findings.map((source, index) =>
    mark({ id: `finding-${index + 1}`, label: source.message, source }, isAbout(source)),
  )
  return [...groups, ...findings].filter(({ count }) => count > 0)
}

export type Episodes = AsyncIterable<Episode> | Iterable<Episode>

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
  let used = 0
  // Transcripts of less urgency than this are no longer kept.
  let least = 0
  for await (const episode of episodes) {
    const key = testKeyOf(episode)
    const outcome = scores.get(key + trialLabel(episode)) ?? scoreEpisode(episode)
    const entry = entryOf(episode, wording, outcome)
    const flagged = described.has(key + entry.take)
    const item: Item = { listed: { ...entry, planned: isPlanned(episode, plan.trials), flagged } }
    items.push(item)
    if (urgency(item.listed) < least) continue
    const past = flagged && contrasts?.get(key)?.before
    item.json = JSON.stringify({
      ...detailsOf(episode, outcome),
      ...(past && { before: storyOf(past, wording) }),
    })
    used += item.json.length
    for (; used > room; least++)
      for (const other of items.toReversed()) {
        // Passes all go. Of the rest, enough go to make room for what is more urgent.
        const enough = least === 0 ? 0 : other.listed.flagged ? room : room / 2
        if (urgency(other.listed) > least || used <= enough) continue
        used -= other.json?.length ?? 0
        other.json = undefined
      }
  }
  // By scenario, which also puts like text close enough together for gzip to find it.
  items.sort((left, right) => compareText(left.listed.scenario, right.listed.scenario))
  const all = items.map(({ listed }) => listed)
  const reasons = markReasons(all, summary)
  const pairs = items.map(({ listed, json }) => `[${JSON.stringify(listed)},${json ?? '{}'}]`)
  return {
    packed: gzipSync(`[${pairs.join(',')}]`).toString('base64'),
    isAbridged: least > 0,
    scenarios: new Set(all.map(({ scenario }) => scenario)),
    vectors: uniq(all.map(({ vector }) => vector)),
    reasons,
  }
}
