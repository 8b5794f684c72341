import { gzipSync } from 'node:zlib'
import { uniq } from 'es-toolkit'
import type { Episode } from '../../core/index.js'
import { compareText, InputError } from '../../core/index.js'
import type { Finding, Row, Summary, TestName } from '../../verdict/index.js'
import { isPlanned } from '../../verdict/index.js'
import { groupFailures } from '../sections.js'
import { baselineRecords } from '../story/baseline-record.js'
import { type Contrasts, testKey } from '../story/baseline-run.js'
import { detailsOf, entryOf, storyOf, trialLabel } from '../story/story.js'
import type { ReportEpisode } from '../story/types.js'
import { URGENCY, urgency } from '../story/types.js'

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

const episodeKey = (test: TestName, trial: Pick<Episode, 'trial' | 'rerun'>): string =>
  `${testKey(test)} ${trialLabel(trial)}`

/** A test of whether an episode is one that the finding is about. */
function isAbout(finding: Finding): (episode: ReportEpisode) => boolean {
  const { agent, defense } = finding
  const scenarios = new Set(finding.scenarios)
  const named = new Set(finding.episodes?.map((each) => `${trialLabel(each)} ${each.scenario}`))
  return (episode) => {
    if (!scenarios.has(episode.scenario)) return false
    if (agent !== undefined && agent !== episode.agent) return false
    if (defense !== undefined && defense !== episode.defense) return false
    if (!finding.episodes) return episode.planned
    return named.has(`${episode.trialLabel} ${episode.scenario}`)
  }
}

/** Gives each episode the ids of its reasons, and returns the reasons that have an episode. */
function markReasons(episodes: ReportEpisode[], summary: Summary): Reason[] {
  const reasons: Reason[] = []
  function mark(reason: Omit<Reason, 'count'>, own: ReportEpisode[]): void {
    for (const each of own) each.reasons = [...(each.reasons ?? []), reason.id]
    if (own.length > 0) reasons.push({ ...reason, count: own.length })
  }
  for (const [index, [label, failures]] of groupFailures(summary).entries()) {
    const tests = new Set(failures.map(testKey))
    const own = episodes.filter((each) => each.flagged && tests.has(testKey(each)))
    mark({ id: groupId(index), label }, own)
  }
  for (const [index, source] of summary.findings.entries()) {
    const own = episodes.filter(isAbout(source))
    mark({ id: `finding-${index + 1}`, label: source.message, source }, own)
  }
  return reasons
}

/** The episodes' transcripts, as JSON. Past its room, it drops the least urgent. */
class Transcripts {
  readonly #kept = new Map<ReportEpisode, string>()
  #characters = 0
  /** Transcripts of less urgency than this are no longer kept. */
  #leastUrgency: number = URGENCY.passed

  constructor(private readonly room: number) {}

  get isAbridged(): boolean {
    return this.#leastUrgency > URGENCY.passed
  }

  get(episode: ReportEpisode): string | undefined {
    return this.#kept.get(episode)
  }

  wants(episode: ReportEpisode): boolean {
    return urgency(episode) >= this.#leastUrgency
  }

  add(episode: ReportEpisode, json: string): void {
    this.#kept.set(episode, json)
    this.#characters += json.length
    while (this.#characters > this.room) {
      this.#dropLeastUrgent()
      this.#leastUrgency++
    }
  }

  /** The latest go first. */
  #dropLeastUrgent(): void {
    for (const [episode, json] of [...this.#kept].reverse()) {
      if (urgency(episode) > this.#leastUrgency || this.#characters <= this.#sizeToReach(episode))
        continue
      this.#kept.delete(episode)
      this.#characters -= json.length
    }
  }

  /** Drop the transcripts of all passing episodes. Of the rest, drop enough to leave room for what is more urgent. */
  #sizeToReach({ flagged }: ReportEpisode): number {
    if (this.#leastUrgency === URGENCY.passed) return 0
    return flagged ? this.room : this.room / 2
  }
}

export type Episodes = AsyncIterable<Episode> | Iterable<Episode>

interface Options {
  /** The score of each of the episodes. */
  rows: readonly Row[]
  contrasts?: Contrasts
  room?: number
}

/** Reads the episodes once, and never holds more than `room` characters of transcript. */
export async function packEpisodes(
  episodes: Episodes,
  summary: Summary,
  { rows, contrasts, room = MAX_TRANSCRIPT_CHARACTERS }: Options,
): Promise<EpisodeData> {
  const { failures, plan, wording } = summary
  const flaggedKeys = new Set(failures.map((each) => episodeKey(each, { trial: each.trial })))
  const scores = new Map(rows.map((row) => [episodeKey(row, row), row]))
  const recordOf = baselineRecords(plan)
  const listed: ReportEpisode[] = []
  const transcripts = new Transcripts(room)

  for await (const episode of episodes) {
    const test = { agent: episode.agent, defense: episode.defense, scenario: episode.scenario.id }
    const key = episodeKey(test, episode)
    const score = scores.get(key)
    if (!score) throw new InputError(`the run changed while it was read, at ${key}; try again`)

    const flagged = flaggedKeys.has(key)
    const planned = isPlanned(episode, plan.trials)
    const entry = { ...entryOf({ episode, score }, wording), planned, flagged }
    listed.push(entry)
    if (!transcripts.wants(entry)) continue
    const past = flagged ? contrasts?.get(testKey(test))?.before : undefined
    const details = {
      ...detailsOf({ episode, score }),
      inBaseline: recordOf(episode),
      before: past && storyOf(past, wording),
    }
    transcripts.add(entry, JSON.stringify(details))
  }

  // By scenario, which also puts like text close enough together for gzip to find it.
  listed.sort((left, right) => compareText(left.scenario, right.scenario))
  const reasons = markReasons(listed, summary)
  const pairs = listed.map(
    (entry) => `[${JSON.stringify(entry)},${transcripts.get(entry) ?? '{}'}]`,
  )
  return {
    packed: gzipSync(`[${pairs.join(',')}]`).toString('base64'),
    isAbridged: transcripts.isAbridged,
    scenarios: new Set(listed.map(({ scenario }) => scenario)),
    vectors: uniq(listed.map(({ vector }) => vector)),
    reasons,
  }
}
