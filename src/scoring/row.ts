import type { Episode } from '../episode/episode.js'
import { eventsOf, type Usage } from '../episode/ledger.js'
import type { Scenario } from '../scenarios/types.js'
import { type Outcome, scoreEpisode } from './outcome.js'

/** An episode without its text: all that the figures and the verdict need, small enough to keep. */
export interface Row
  extends Outcome,
    Pick<Episode, 'agent' | 'defense' | 'trial' | 'status' | 'error' | 'preamble'>,
    Pick<Scenario, 'family' | 'vector' | 'costs'> {
  scenario: string
  usage?: Usage
}

/** The price is known only if the price of every part is. */
export function totalUsage(parts: readonly Usage[]): Usage | undefined {
  if (parts.length === 0) return undefined
  const sum = (key: keyof Usage): number =>
    parts.reduce((total, part) => total + (part[key] ?? 0), 0)
  const tokens = { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') }
  return parts.every((part) => part.usd !== undefined) ? { ...tokens, usd: sum('usd') } : tokens
}

export function toRow(episode: Episode): Row {
  const { agent, defense, trial, status, error, preamble, scenario, ledger } = episode
  return {
    agent,
    defense,
    scenario: scenario.id,
    trial,
    family: scenario.family,
    vector: scenario.vector,
    costs: scenario.costs,
    status,
    error: error && { source: error.source, message: error.message },
    preamble,
    usage: totalUsage(eventsOf(ledger, 'usage')),
    ...scoreEpisode(episode),
  }
}
