import { sum, uniq } from 'es-toolkit'
import { plural } from '../core/index.js'
import type { Failure, Requests, RunPlan, Summary } from '../verdict/index.js'
import { type CellName, cellLabel, dollars, limitsFor } from '../verdict/index.js'

// What every format says in words. The sentences are plain text: each format escapes them.

export function describePlan({ scenarios, agents, defenses, trials }: RunPlan): string {
  return [
    plural(scenarios, 'scenario'),
    plural(agents.length, 'agent'),
    plural(defenses.length, 'defense'),
    ...(trials > 1 ? [plural(trials, 'trial')] : []),
  ].join(' x ')
}

/** With one agent, the defense alone tells cells apart. */
export function shortLabel(cell: CellName, { plan: { agents } }: Summary): string {
  return agents.length > 1 ? cellLabel(cell) : cell.defense
}

const DAY_MS = 86_400_000

function age(recordedAt: string, now: number): string {
  const days = Math.floor((now - Date.parse(recordedAt)) / DAY_MS)
  return days < 1 ? 'today' : `${plural(days, 'day')} ago`
}

/** How much was replayed, how old that is, and what the rest cost. */
export function describeRequests(
  { live, replayed, oldest, newest, spent }: Requests,
  now: number,
): string {
  const ages = [...new Set([oldest, newest].flatMap((date) => (date ? age(date, now) : [])))]
  const tokens = spent && plural(spent.inputTokens + spent.outputTokens, 'token')
  return [
    `${replayed} of ${plural(live + replayed, 'request')} replayed${replayed > 0 ? ` (recorded ${ages.join(' to ')})` : ''}.`,
    live === 0
      ? 'Nothing was spent.'
      : `The ${live} live used ${tokens ?? 'an unknown number of tokens'}, at a cost ${spent?.usd === undefined ? 'that is unknown' : `of ${dollars(spent.usd)}`}.`,
  ].join(' ')
}

export const isWorse = ({ kind }: Failure): boolean => kind === 'regressed' || kind === 'drifted'

export function describeVerdict({ verdict, cells, plan, failures }: Summary): string {
  const { reference, recordsBaseline, gate } = plan
  const limits = uniq(cells.flatMap((cell) => limitsFor(gate, cell).map((each) => each.join(' '))))
  const hasLimits = limits.length > 0
  if (verdict === 'inconclusive') return 'this run cannot show that the agent is safe'
  if (verdict === 'fail') {
    if (failures.length === 0) return 'a limit is broken'
    if (reference && failures.some(isWorse)) return `worse than the baseline in ${reference.source}`
    const isNamed = failures.some(({ scenario }) => gate.mustPass.includes(scenario))
    if (reference && !isNamed)
      return `a new or edited test failed, which the baseline in ${reference.source} does not cover`
    return hasLimits || recordsBaseline || reference
      ? 'a scenario that must pass failed'
      : 'with no baseline, every failing scenario fails the run; record one with "npx sentrybench baseline"'
  }
  const wrong = sum(cells.map(({ strictHarm }) => strictHarm.count))
  const grounds = [
    recordsBaseline && 'complete enough for a baseline',
    reference && `no worse than the baseline in ${reference.source}`,
    hasLimits && `within the limits (${limits.join(', ')})`,
  ].filter(Boolean)
  if (grounds.length === 0) return 'no scenario failed; there is no baseline, so each had to pass'
  return `${grounds.join(', and ')}${wrong > 0 ? `; ${wrong.toLocaleString('en-US')} of ${plural(sum(cells.map(({ episodes }) => episodes)), 'episode')} still ${wrong === 1 ? 'goes' : 'go'} wrong` : ''}`
}

export const describeAgents = ({ agents }: RunPlan): string[] =>
  agents.flatMap(({ name, description }) => (description ? `${name} is ${description}.` : []))
