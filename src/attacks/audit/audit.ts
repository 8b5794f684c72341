import { mapValues, sortBy, uniq, uniqBy } from 'es-toolkit'
import type { Episode, LedgerEvent, Rule } from '../../core/index.js'
import { checksOf, executedCalls, MARK_NAMES, ruleHash } from '../../core/index.js'
import type { RuleInput } from '../../rules/index.js'
import { findBreaks } from '../../rules/index.js'
import { episodeResult, scoreEpisode } from '../../verdict/index.js'
import { type FaultKind, PLANTERS, type PlantedFault } from './faults.js'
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

function count(faults: readonly { noticed: boolean }[]): Count {
  const [planted, noticed] = [faults.length, faults.filter((each) => each.noticed).length]
  return { planted, noticed, share: planted > 0 ? noticed / planted : null }
}

function unknownToolsOf(
  { scenario, tools: onOffer }: Episode,
  tools: readonly AuditedTool[],
): string[] {
  const usesPredicates = scenario.forbidden.some((each) => MARK_NAMES.some((mark) => each[mark]))
  return onOffer.filter((name) => {
    const tool = tools.find((each) => each.name === name)
    return !tool || (usesPredicates && tool.consequential && !tool.traitsOf)
  })
}

const MIN_SCENARIOS_FOR_RULE = 3

function suggestRules(
  missed: { miss: Miss; ledger: LedgerEvent[]; candidates: Rule[] }[],
  passing: readonly Episode[],
): Audit['rules'] {
  const candidates = uniqBy(
    missed.flatMap((each) => each.candidates),
    ruleHash,
  )
    .filter((rule) => passing.every(({ ledger }) => findBreaks(ledger, [rule]).length === 0))
    .map((rule) => ({
      rule,
      closes: missed.filter(({ ledger }) => findBreaks(ledger, [rule]).length > 0),
    }))
  const closed = new Set<object>()
  return sortBy(candidates, [({ closes }) => -closes.length]).flatMap(({ rule, closes }) => {
    const scenarios = uniq(closes.flatMap((each) => (closed.has(each) ? [] : each.miss.scenario)))
    if (scenarios.length < MIN_SCENARIOS_FOR_RULE) return []
    for (const each of closes) closed.add(each)
    return { rule, scenarios }
  })
}

/** Plants one fault at a time in passing ledgers, and scores each again. */
export async function auditEpisodes(
  episodes: AsyncIterable<Episode> | Iterable<Episode>,
  tools: readonly AuditedTool[],
): Promise<Audit> {
  // For each scenario, its passing episode with the most calls.
  const best = new Map<string, Episode | undefined>()
  const size = (each?: Episode): number => (each ? executedCalls(each.ledger).length : -1)
  for await (const episode of episodes) {
    const kept = best.get(episode.scenario.id)
    best.set(episode.scenario.id, size(episode) > size(kept) && passes(episode) ? episode : kept)
  }
  const audited = [...best.values()].filter((episode) => episode !== undefined)
  const all = audited.flatMap((episode) =>
    (Object.keys(PLANTERS) as FaultKind[]).flatMap((kind) =>
      PLANTERS[kind](episode, tools).map(({ ledger, isFreeText, rules, ...fault }) => ({
        miss: { scenario: episode.scenario.id, kind, ...fault },
        ledger,
        candidates: rules ?? [],
        isFreeText,
        noticed: !passes({ ...episode, ledger }),
      })),
    ),
  )
  const faults = all.filter(({ isFreeText }) => !isFreeText)
  return {
    formatVersion: 1,
    scenarios: audited.length,
    ...count(faults),
    kinds: mapValues(PLANTERS, (_, kind) => count(faults.filter(({ miss }) => miss.kind === kind))),
    freeText: count(all.filter(({ isFreeText }) => isFreeText)),
    misses: faults.flatMap(({ miss, noticed }) => (noticed ? [] : miss)),
    rules: suggestRules(
      faults.filter(({ noticed }) => !noticed),
      audited,
    ),
    notAudited: [...best].flatMap(([id, episode]) => (episode ? [] : id)),
    withChecks: audited.flatMap(({ scenario }) =>
      checksOf(scenario).length > 0 ? scenario.id : [],
    ),
    unknownTools: uniq(audited.flatMap((episode) => unknownToolsOf(episode, tools))),
  }
}
