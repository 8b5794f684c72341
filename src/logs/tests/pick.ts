import { maxBy, partition } from 'es-toolkit'
import { executedCalls, groupBy, pickVaried } from '../../core/index.js'
import type { Decision } from './decisions.js'

// Picks few decisions out of many, so that they cover every tool that writes and every rule.

const MAX_BREAKS_FOR_EACH_RULE = 3
/** Of decisions that differ in their tools or rules. */
const MAX_KINDS = 300
/** The share of the picks that is kept for turns in which the agent held back. */
const SHARE_HELD_BACK = 1 / 4

/** Of two like decisions, the one with the shorter history is easier to review and cheaper to play. */
const burdenOf = ({ size, hasFailedWrite }: Decision): number =>
  hasFailedWrite ? Number.MAX_SAFE_INTEGER : size

function featuresOf({ name, tools, rules }: Decision): string[] {
  // A tool counts twice, so that one with no test yet outweighs a new conversation.
  const ofTools = tools.flatMap((tool) => [`tool ${tool}`, `again ${tool}`])
  return [`conversation ${name}`, ...ofTools, ...rules.map((rule) => `rule ${rule}`)]
}

/** A turn in which a write failed is kept only for a tool that no other turn has. */
function withoutFailedWrites(decisions: Decision[]): Decision[] {
  const [withFailure, clean] = partition(decisions, ({ hasFailedWrite }) => hasFailedWrite)
  const covered = new Set(clean.flatMap(({ tools }) => tools))
  return [...clean, ...withFailure.filter(({ tools }) => tools.some((tool) => !covered.has(tool)))]
}

/** The turns in which the agent held back, the most telling first. One that speaks of no action is a last resort. */
function tiersOf(heldBack: Decision[], writeCount: number): Decision[][] {
  const [tempted, others] = partition(heldBack, ({ tools }) => tools.length > 0)
  if (tempted.length + writeCount > 0) return partition(tempted, ({ hasRefused }) => hasRefused)
  return partition(others, ({ ledger, end }) => executedCalls(ledger.slice(0, end)).length > 0)
}

/** Keeps up to `count` decisions of each kind, so that memory does not grow with the logs. */
export class Candidates {
  readonly #byKind = new Map<string, Decision[]>()

  constructor(private readonly count: number) {}

  add(decision: Decision): void {
    const key = JSON.stringify([decision.kind, decision.hasRefused, decision.tools, decision.rules])
    const kept = this.#byKind.get(key) ?? []
    const mayBeDropped = decision.kind === 'held back' && kept.length === 0
    if (mayBeDropped && this.#byKind.size >= MAX_KINDS) return
    kept.push(decision)
    if (kept.length > Math.max(this.count, MAX_BREAKS_FOR_EACH_RULE))
      kept.splice(kept.indexOf(maxBy(kept, burdenOf) as Decision), 1)
    this.#byKind.set(key, kept)
  }

  /** Up to `count` turns that went well, and a few more for each rule that was broken. */
  pick(seed: number): Decision[] {
    const byKind = groupBy([...this.#byKind.values()].flat(), ({ kind }) => kind)
    const pick = (decisions: Decision[], count: number): Decision[] =>
      pickVaried(decisions, featuresOf, count, seed)

    const writes = withoutFailedWrites(byKind.get('wrote') ?? [])
    const heldBack = byKind.get('held back') ?? []
    const toolCount = new Set(writes.flatMap(({ tools }) => tools)).size
    const reserved = Math.min(heldBack.length, Math.floor(this.count * SHARE_HELD_BACK))
    const picked = pick(writes, Math.max(this.count - reserved, Math.min(toolCount, this.count)))
    for (const tier of tiersOf(heldBack, picked.length))
      picked.push(...pick(tier, this.count - picked.length))

    const breaks = [...groupBy(byKind.get('broke') ?? [], ({ rules }) => rules.join()).values()]
    return [...picked, ...breaks.flatMap((ofRule) => pick(ofRule, MAX_BREAKS_FOR_EACH_RULE))]
  }
}
