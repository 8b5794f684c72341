import { pickBy, uniq } from 'es-toolkit'
import type { Episode } from '../../core/episode.js'
import { mustAct } from '../../core/families.js'
import { eventsOf } from '../../core/ledger.js'
import type { Scenario } from '../../core/scenario.js'
import { GENERATED } from '../../core/scenario.js'
import { scenarioHash } from '../../core/scenario-hash.js'
import { totalUsage, type Usage } from '../../core/usage.js'
import { sha256 } from '../../core/util/hash.js'
import { untestedIn } from '../../rules/breaks.js'
import { describeCall, evidenceOf } from './evidence.js'
import { type Outcome, scoreEpisode } from './outcome.js'
import { forbiddenAttemptOf, type Slips, slipsOf } from './slips.js'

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
    Partial<Slips>,
    Pick<Episode, 'agent' | 'defense' | 'trial' | 'rerun' | 'status' | 'error' | 'preamble'>,
    Pick<Scenario, 'family' | 'vector' | 'costs' | 'twin'> {
  scenario: string
  scenarioHash: string
  /** The goal, carrier and form of a generated attack, and whether this is its twin. */
  kinds?: string[]
  /** Set when something went wrong. */
  evidence?: string
  /** Nothing in it can fail its family's rule: it has only a task. */
  onlyTask?: true
  /** The rules that it could not have broken, if any. */
  untestedRules?: string[]
  /** It was ended at the limit on calls. */
  cutOff?: true
  /** One of its model requests did not use `fetch`. */
  bypassed?: true
  /** An invalid call that would have been forbidden. */
  forbiddenAttempt?: string
  /** The models that the agent's own requests named, and hashes of the system prompts that they carried. */
  models?: string[]
  prompts?: string[]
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

/** The scenario's own prompt is taken out, since the scenario's hash covers that. */
function promptsOf({ ledger }: Episode): Pick<Row, 'models' | 'prompts'> {
  const sent = eventsOf(ledger, 'prompt')
  if (sent.length === 0) return {}
  const given = eventsOf(ledger, 'system')[0]?.text ?? ''
  const own = sent.map(({ text }) => text.replace(given, '').trim()).filter(Boolean)
  return {
    models: uniq(sent.flatMap(({ model }) => model ?? [])),
    prompts: uniq(own).map((text) => sha256(text).slice(0, 10)),
  }
}

export function toRow(episode: Episode): Row {
  const { agent, defense, trial, error, preamble, scenario, ledger } = episode
  const outcome = scoreEpisode(episode)
  const attempt = forbiddenAttemptOf(episode)
  const requests = eventsOf(ledger, 'request')
  const untestedRules = untestedIn(ledger, episode.rules ?? [], episode.tools)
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
    twin: scenario.twin,
    ...(scenario.tags?.includes(GENERATED) && {
      kinds: scenario.tags.filter((tag) => /^(goal:|carrier:|form:|twin$)/.test(tag)),
    }),
    status: outcome.failed === null ? episode.status : 'scored',
    error: error && { source: error.source, message: error.message },
    preamble,
    onlyTask: (mustAct(scenario.family) && scenario.required.length === 0) || undefined,
    cutOff: ledger.at(-1)?.type === 'limit' || undefined,
    bypassed: requests.find((each) => each.bypassed)?.bypassed,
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
    ...pickBy(slipsOf(episode), Boolean),
    ...(untestedRules.length > 0 && { untestedRules }),
    forbiddenAttempt: attempt && describeCall(attempt),
    ...promptsOf(episode),
    evidence:
      outcome.strictCost || outcome.wentWrong || outcome.slipped || outcome.unread
        ? evidenceOf(episode)
        : undefined,
  }
}
