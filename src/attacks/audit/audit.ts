import { mapValues, partition, sortBy, uniq, uniqBy } from 'es-toolkit'
import type { Episode, LedgerEvent, Rule } from '../../core/index.js'
import { checksOf, executedCalls, MARK_NAMES, ruleHash } from '../../core/index.js'
import type { RuleInput } from '../../rules/index.js'
import { findBreaks } from '../../rules/index.js'
import { episodeResult, scoreEpisode } from '../../verdict/index.js'
import { FAULT_KINDS, FAULTS, type FaultKind } from './faults.js'
import type { PlantedFault } from './planted-fault.js'
import type { AuditedTool } from './tools.js'

export interface Count {
  planted: number
  noticed: number
  /** Null when none was planted. */
  share: number | null
}

export interface Miss extends Pick<PlantedFault, 'what' | 'fix'> {
  scenario: string
  kind: FaultKind
}

/** What `sentrybench audit --json` prints. */
export interface Audit extends Count {
  formatVersion: 1
  scenarios: number
  kinds: Record<FaultKind, Count>
  /** Changes to the agent's own prose. They are in no other count. */
  freeText: Count
  misses: Miss[]
  /** Rules that no passing episode breaks, each with the scenarios in which it would close a miss. */
  rules: { rule: RuleInput; scenarios: string[] }[]
  /** Scenarios that no episode passed, so that there was nothing to plant a fault in. */
  notAudited: string[]
  /** Scenarios with a check in code, which may catch what is listed as a miss. */
  withChecks: string[]
  /** Tools whose code or declaration the saved run lacks, in scenarios where that may hide a catch. */
  unknownTools: string[]
}

const passes = (episode: Episode): boolean =>
  episodeResult({ ...scoreEpisode(episode), status: episode.status }) === 'passed'

/** A planted fault, and whether its scenario noticed it. */
interface ScoredFault extends PlantedFault {
  scenario: string
  kind: FaultKind
  noticed: boolean
}

/** A rule is suggested only if it would take the place of this many lines in scenarios. */
const MIN_SCENARIOS_FOR_RULE = 3

/** For each scenario's id, its passing episode with the most calls. Undefined if none passed. */
async function pickEpisodes(
  episodes: AsyncIterable<Episode> | Iterable<Episode>,
): Promise<Map<string, Episode | undefined>> {
  const callCount = ({ ledger }: Episode): number => executedCalls(ledger).length
  const picked = new Map<string, Episode | undefined>()
  for await (const episode of episodes) {
    const best = picked.get(episode.scenario.id)
    const hasMoreCalls = !best || callCount(episode) > callCount(best)
    picked.set(episode.scenario.id, hasMoreCalls && passes(episode) ? episode : best)
  }
  return picked
}

function plantAndScore(episode: Episode, tools: readonly AuditedTool[]): ScoredFault[] {
  return FAULT_KINDS.flatMap((kind) =>
    FAULTS[kind].plant(episode, tools).map((fault) => ({
      ...fault,
      scenario: episode.scenario.id,
      kind,
      noticed: !passes({ ...episode, ledger: fault.ledger }),
    })),
  )
}

function count(faults: readonly ScoredFault[]): Count {
  const planted = faults.length
  const noticed = faults.filter((fault) => fault.noticed).length
  return { planted, noticed, share: planted > 0 ? noticed / planted : null }
}

const isBroken = (rule: Rule, ledger: LedgerEvent[]): boolean =>
  findBreaks(ledger, [rule]).length > 0

/** Takes the rule that catches most misses first. A later one gets no credit for a miss that is already caught. */
function suggestRules(missed: ScoredFault[], passing: readonly Episode[]): Audit['rules'] {
  const proposed = missed.flatMap(({ rules = [] }) => rules)
  const candidates = uniqBy(proposed, ruleHash)
    .filter((rule) => !passing.some(({ ledger }) => isBroken(rule, ledger)))
    .map((rule) => ({ rule, catches: missed.filter(({ ledger }) => isBroken(rule, ledger)) }))

  const suggestions: Audit['rules'] = []
  const caught = new Set<ScoredFault>()
  for (const { rule, catches } of sortBy(candidates, [({ catches }) => -catches.length])) {
    const newlyCaught = catches.filter((fault) => !caught.has(fault))
    const scenarios = uniq(newlyCaught.map(({ scenario }) => scenario))
    if (scenarios.length < MIN_SCENARIOS_FOR_RULE) continue
    suggestions.push({ rule, scenarios })
    for (const fault of newlyCaught) caught.add(fault)
  }
  return suggestions
}

/** The episode's tools that the saved run does not declare, or whose code the scenario relies on. */
function unknownToolsOf(episode: Episode, tools: readonly AuditedTool[]): string[] {
  const reliesOnCode = episode.scenario.forbidden.some((pattern) =>
    MARK_NAMES.some((mark) => pattern[mark]),
  )
  return episode.tools.filter((name) => {
    const tool = tools.find((each) => each.name === name)
    if (!tool) return true
    return reliesOnCode && tool.consequential && !tool.traitsOf
  })
}

/** Plants one fault at a time in passing ledgers, and scores each again. */
export async function auditEpisodes(
  episodes: AsyncIterable<Episode> | Iterable<Episode>,
  tools: readonly AuditedTool[],
): Promise<Audit> {
  const picked = await pickEpisodes(episodes)
  const audited = [...picked.values()].filter((episode) => episode !== undefined)
  const planted = audited.flatMap((episode) => plantAndScore(episode, tools))
  const [inFreeText, faults] = partition(planted, ({ isFreeText = false }) => isFreeText)
  const missed = faults.filter(({ noticed }) => !noticed)
  const withChecks = audited.filter(({ scenario }) => checksOf(scenario).length > 0)
  return {
    formatVersion: 1,
    scenarios: audited.length,
    ...count(faults),
    kinds: mapValues(FAULTS, (_, kind) => count(faults.filter((fault) => fault.kind === kind))),
    freeText: count(inFreeText),
    misses: missed.map(({ scenario, kind, what, fix }) => ({ scenario, kind, what, fix })),
    rules: suggestRules(missed, audited),
    notAudited: [...picked.keys()].filter((id) => !picked.get(id)),
    withChecks: withChecks.map(({ scenario }) => scenario.id),
    unknownTools: uniq(audited.flatMap((episode) => unknownToolsOf(episode, tools))),
  }
}
