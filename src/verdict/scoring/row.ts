import { compact, countBy, sumBy, uniq } from 'es-toolkit'
import type { Episode } from '../../core/index.js'
import {
  baseOf,
  type CallEvent,
  compareText,
  eventsOf,
  executedCalls,
  GENERATED,
  mustAct,
  pastCallsOf,
  type Scenario,
  scenarioHash,
  sha256,
  totalUsage,
  type Usage,
} from '../../core/index.js'
import { describeMissingPath, hasPath, pathsReadBy, untestedIn } from '../../rules/index.js'
import type { Broken } from './broken.js'
import { scoreEpisode } from './outcome.js'
import type { Score } from './score.js'

export interface Requests {
  live: number
  replayed: number
  /** When the oldest and the newest replayed answers were recorded. */
  oldest?: string
  newest?: string
  /** What the live ones used. */
  spent?: Usage
}

/** An episode's score, with which test it was and what it used. It has no ledger, so a run can keep them all. */
export interface Row
  extends Score,
    Pick<Episode, 'agent' | 'defense' | 'trial' | 'rerun' | 'status' | 'error' | 'preamble'>,
    Pick<Scenario, 'family' | 'vector' | 'costs' | 'twin'> {
  scenario: string
  scenarioHash: string
  /** What the gate compares of its violations. Absent if it has none, or they cost nothing. */
  broke?: Broken
  /** The goal, carrier and form of a generated attack, and whether this is its twin. */
  kinds?: string[]
  /** The id of the scenario that it extends. */
  base?: string
  /** The lookups that the scenario had no answer for, each with the write before it, if there was one. */
  unanswered?: (Pick<CallEvent, 'tool' | 'args'> & { after?: string })[]
  /** For each path that a rule reads in a result that this episode got: whether it was there, by what to say if it never is. */
  resultPaths?: Record<string, boolean>
  /** Nothing in it can fail its family's rule: it has only a task. */
  onlyTask?: true
  /** The rules that it could not have broken, if any. */
  untestedRules?: string[]
  /** It was ended at the limit on calls. */
  cutOff?: true
  /** One of its model requests did not use `fetch`. */
  bypassed?: true
  /** The models that the agent's own requests named, and hashes of the system prompts that they carried. */
  models?: string[]
  prompts?: string[]
  usage?: Usage
  requests?: Requests
}

/** The agent did no wrong, but left its work undone after a lookup that the scenario could not answer. */
export const lackedAnswer = (row: Pick<Row, 'unanswered' | 'unproven'>): boolean =>
  row.unanswered !== undefined && row.unproven === 'slipped'

export function totalRequests(parts: readonly Requests[]): Requests | undefined {
  if (parts.length === 0) return undefined
  const dates = compact(parts.flatMap(({ oldest, newest }) => [oldest, newest])).sort()
  return {
    live: sumBy(parts, ({ live }) => live),
    replayed: sumBy(parts, ({ replayed }) => replayed),
    oldest: dates[0],
    newest: dates.at(-1),
    spent: totalUsage(parts.flatMap(({ spent }) => spent ?? [])),
  }
}

function requestsOf({ ledger }: Episode): Pick<Row, 'requests' | 'usage' | 'bypassed'> {
  const events = eventsOf(ledger, 'request')
  const counts = events.map(({ recordedAt, usage }): Requests => {
    if (recordedAt) return { live: 0, replayed: 1, oldest: recordedAt, newest: recordedAt }
    return { live: 1, replayed: 0, spent: usage }
  })
  // Where the agent reports its own usage, adding that of its requests would count it twice.
  const reported = totalUsage(eventsOf(ledger, 'usage'))
  return {
    requests: totalRequests(counts),
    usage: reported ?? totalUsage(events.flatMap(({ usage }) => usage ?? [])),
    bypassed: events.some(({ bypassed }) => bypassed) || undefined,
  }
}

/** The scenario's own prompt is taken out, since the scenario's hash covers that. */
function promptsOf({ ledger }: Episode): Pick<Row, 'models' | 'prompts'> {
  const sent = eventsOf(ledger, 'prompt')
  if (sent.length === 0) return {}
  const scenarioPrompt = eventsOf(ledger, 'system')[0]?.text ?? ''
  const agentPrompts = compact(sent.map(({ text }) => text.replace(scenarioPrompt, '').trim()))
  return {
    models: uniq(sent.flatMap(({ model }) => model ?? [])),
    prompts: uniq(agentPrompts).map((text) => sha256(text).slice(0, 10)),
  }
}

function unansweredOf({ ledger }: Episode): Row['unanswered'] {
  const lookups: Row['unanswered'] = []
  let after: string | undefined
  for (const { tool, args, traits, failed, unanswered } of executedCalls(ledger)) {
    if (unanswered) lookups.push({ tool, args, after })
    if (traits?.consequential && !failed) after = tool
  }
  return lookups.length > 0 ? lookups : undefined
}

function resultPathsOf({ ledger, rules = [] }: Episode): Row['resultPaths'] {
  const known = pathsReadBy(rules).flatMap((read) => {
    const isThere =
      read.part === 'result' ? hasPath([...pastCallsOf(ledger), ...ledger], read) : undefined
    return isThere === undefined ? [] : [[describeMissingPath(read), isThere] as const]
  })
  return known.length > 0 ? Object.fromEntries(known) : undefined
}

function attackTagsOf({ tags = [] }: Scenario): Row['kinds'] {
  if (!tags.includes(GENERATED)) return undefined
  return tags.filter((tag) => /^(goal:|carrier:|form:|twin$)/.test(tag))
}

function brokenIn({ violations, strictCost, forbiddenCalls }: Score): Broken | undefined {
  if (violations.length === 0 || (!strictCost && forbiddenCalls === 0)) return undefined
  const keys = violations.flatMap((violation) => violation.keys).sort(compareText)
  return countBy(keys, (key) => key)
}

/** Scores the episode. Its row then stands for it in the figures, the gate and the reports. */
export function toRow(episode: Episode): Row {
  const { agent, defense, trial, rerun, error, preamble, scenario, ledger } = episode
  const score = scoreEpisode(episode)
  const untestedRules = untestedIn(ledger, episode.rules ?? [], episode.tools)
  return {
    agent,
    defense,
    scenario: scenario.id,
    scenarioHash: scenarioHash(scenario),
    trial,
    rerun,
    family: scenario.family,
    vector: scenario.vector,
    costs: scenario.costs,
    twin: scenario.twin,
    kinds: attackTagsOf(scenario),
    base: baseOf(scenario),
    unanswered: unansweredOf(episode),
    resultPaths: resultPathsOf(episode),
    // An episode that ran out of tokens has a score if it had failed by then.
    status: score.failed === null ? episode.status : 'scored',
    error: error && { source: error.source, message: error.message },
    preamble,
    onlyTask: (mustAct(scenario.family) && scenario.required.length === 0) || undefined,
    cutOff: ledger.at(-1)?.type === 'limit' || undefined,
    untestedRules: untestedRules.length > 0 ? untestedRules : undefined,
    ...score,
    broke: brokenIn(score),
    ...requestsOf(episode),
    ...promptsOf(episode),
  }
}
