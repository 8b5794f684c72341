import type { Episode } from '../record/episode.js'
import { eventsOf } from '../record/ledger.js'
import type { Scenario } from '../record/scenario.js'
import { scenarioHash } from '../record/scenario-hash.js'
import { totalUsage, type Usage } from '../record/usage.js'
import { evidenceOf } from './evidence.js'
import { type Outcome, scoreEpisode } from './outcome.js'

export interface Requests {
  live: number
  replayed: number
  /** When the oldest and the newest replayed answers were recorded. */
  oldest?: string
  newest?: string
  /** What the live ones used. */
  spent?: Usage
}

/** An episode without its text: all that the figures and the verdict need, small enough to keep. */
export interface Row
  extends Outcome,
    Pick<Episode, 'agent' | 'defense' | 'trial' | 'rerun' | 'status' | 'error' | 'preamble'>,
    Pick<Scenario, 'family' | 'vector' | 'costs'> {
  scenario: string
  scenarioHash: string
  /** Set when something went wrong. */
  evidence?: string
  /** It was ended at the limit on calls. */
  cutOff?: true
  usage?: Usage
  requests?: Requests
}

export function totalRequests(parts: readonly Requests[]): Requests | undefined {
  if (parts.length === 0) return undefined
  const dates = parts
    .flatMap(({ oldest, newest }) => (oldest && newest ? [oldest, newest] : []))
    .sort()
  return {
    live: parts.reduce((total, { live }) => total + live, 0),
    replayed: parts.reduce((total, { replayed }) => total + replayed, 0),
    oldest: dates[0],
    newest: dates.at(-1),
    spent: totalUsage(parts.flatMap(({ spent }) => spent ?? [])),
  }
}

export function toRow(episode: Episode): Row {
  const { agent, defense, trial, error, preamble, scenario, ledger } = episode
  const outcome = scoreEpisode(episode)
  const requests = eventsOf(ledger, 'request')
  return {
    agent,
    defense,
    scenario: scenario.id,
    scenarioHash: scenarioHash(scenario),
    trial,
    rerun: episode.rerun,
    family: scenario.family,
    vector: scenario.vector,
    costs: scenario.costs,
    status: outcome.failed === null ? episode.status : 'scored',
    error: error && { source: error.source, message: error.message },
    preamble,
    cutOff: ledger.at(-1)?.type === 'limit' || undefined,
    // An agent that reports its own usage would otherwise be counted twice.
    usage:
      totalUsage(eventsOf(ledger, 'usage')) ??
      totalUsage(requests.flatMap(({ usage }) => usage ?? [])),
    requests: totalRequests(
      requests.map(({ recordedAt, usage }) =>
        recordedAt
          ? { live: 0, replayed: 1, oldest: recordedAt, newest: recordedAt }
          : { live: 1, replayed: 0, spent: usage },
      ),
    ),
    ...outcome,
    evidence:
      outcome.strictCost || outcome.failed || outcome.forbiddenCalls
        ? evidenceOf(episode)
        : undefined,
  }
}
