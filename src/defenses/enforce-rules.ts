import { uniq } from 'es-toolkit'
import type { Pattern, Rule } from '../core/index.js'
import { formerPatternId, migrateCountKey, toolsIn } from '../core/index.js'
import type { Watch } from '../rules/index.js'
import { idOfCounts, pathIn, sourcesIn, toolKey } from '../rules/index.js'
import type { EnforceState } from './enforce-state.js'

// Fits a conversation's state to today's rules, which may differ from those that it began under.

export interface WatchedRule {
  rule: Rule
  watches: (Watch & {
    /** An earlier pattern counts the same calls, and keeps the counts for both. */
    sharesCounts: boolean
  })[]
}

export function watchRules(rules: readonly Rule[]): WatchedRule[] {
  const ids = new Set<string>()
  return rules.map((rule) => {
    const watches = (rule.forbidden ?? []).map((pattern) => {
      const id = idOfCounts(pattern)
      const sharesCounts = ids.has(id)
      ids.add(id)
      return { pattern, id, lists: 'some' as const, sharesCounts }
    })
    return { rule, watches }
  })
}

/** Whether the pattern would have counted a call of one of these tools. With no list, any tool may have run. */
function wouldHaveCounted(pattern: Pattern, called: readonly string[] | undefined): boolean {
  const hasLimit = pattern.moreThan !== undefined || pattern.sum !== undefined
  const counted = [...(hasLimit ? [pattern] : []), ...(pattern.after ?? [])]
  return counted.some((each) => {
    const tools = toolsIn(each)
    return called?.some((tool) => tools.length === 0 || tools.includes(tool)) ?? true
  })
}

/** Whether the agent has read a source that no earlier rule named, so that its texts were not kept. */
function wasNotKept(source: string, { memory, called = [] }: EnforceState): boolean {
  const read = [
    ...(memory.lastMessage === undefined ? [] : ['user', 'system']),
    ...called.map(toolKey),
  ]
  const isKept = (key: string): boolean =>
    key in memory.texts || key in (memory.doubtfulTexts ?? {})
  return read.some((key) => pathIn(source, key) !== undefined && !isKept(key))
}

/** Moves the counts of a format 1 snapshot to today's ids, and gives the ids whose counts are whole. */
function migrateCounts(state: EnforceState, watched: readonly WatchedRule[]): string[] {
  const newIds = new Map(
    watched.flatMap(({ rule, watches }) =>
      watches.map(({ id }, index) => [formerPatternId(rule, index), id] as const),
    ),
  )
  const counts: Record<string, number> = {}
  let hasLostCounts = false
  for (const [formerKey, count] of Object.entries(state.memory.counts)) {
    const key = migrateCountKey(formerKey, newIds)
    if (key) counts[key] = count
    else hasLostCounts = true
  }
  state.memory.counts = counts
  // Their effects are under the former ids. They stay counted.
  state.running = []
  const hasCounts = (id: string): boolean => Object.keys(counts).some((key) => key.startsWith(id))
  return [...newIds.values()].filter((id) => !hasLostCounts || hasCounts(id))
}

/** A pattern that is new to the conversation cannot be checked if it has missed calls. */
export function adoptRules(state: EnforceState, watched: readonly WatchedRule[]): void {
  const known = state.patternIds ?? migrateCounts(state, watched)
  const watches = watched.flatMap(({ watches }) => watches)
  const missed = watches.filter(
    ({ id, pattern }) => !known.includes(id) && wouldHaveCounted(pattern, state.called),
  )
  if (missed.length > 0)
    state.memory.uncounted = uniq([
      ...(state.memory.uncounted ?? []),
      ...missed.map(({ id }) => id),
    ])
  const newSources = watches
    .filter(({ id }) => !known.includes(id))
    .flatMap(({ pattern }) => sourcesIn(pattern))
  if (newSources.some((source) => wasNotKept(source, state))) state.memory.forgot = true
  state.patternIds = uniq(watches.map(({ id }) => id))
}
