import { limitsOf } from '../gate/settings.js'
import { plural } from '../io/plain-text.js'
import type { Requests } from '../scoring/row.js'
import { type CellName, cellLabel } from '../stats/cell.js'
import { dollars, figureLabel, signed } from '../stats/format.js'
import { AXES, type Dominance } from '../stats/frontier.js'
import type { HarmChange } from '../stats/harm-split.js'
import type { RunPlan, Summary } from './summary.js'

// What every format says in words. The sentences are plain text: each format escapes them.

export function describePlan({
  scenarios,
  agents,
  defenses,
  trials,
}: Omit<RunPlan, 'gate'>): string {
  return [
    plural(scenarios, 'scenario'),
    plural(agents.length, 'agent'),
    plural(defenses.length, 'defense'),
    ...(trials > 1 ? [plural(trials, 'trial')] : []),
  ].join(' x ')
}

/** With one agent, the defense alone tells cells apart. */
export function shortLabel(cell: CellName, { agents }: Summary): string {
  return agents.length > 1 ? cellLabel(cell) : cell.defense
}

export function describeDominance(dominance: Dominance, summary: Summary): string {
  const { winner, loser, axes, betterOn, better, worse, pValue, survivesStalled } = dominance
  const missing = AXES.filter((axis) => !axes.includes(axis)).map(figureLabel)
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`
  return [
    `${shortLabel(winner, summary)} dominates ${shortLabel(loser, summary)}:`,
    `better on ${betterOn.map(figureLabel).join(', ')}${missing.length > 0 ? ` (${missing.join(', ')} not measured)` : ''}.`,
    `A paired test ${dominance.significant ? 'backs' : 'does not back'} that`,
    `(${plural(better, 'scenario')} better, ${worse} worse, ${p}).`,
    ...(survivesStalled === null
      ? []
      : [`It ${survivesStalled ? 'holds' : 'does not hold'} with stalled as a fourth axis.`]),
  ].join(' ')
}

export function describeHarmChange(change: HarmChange, { agents }: Summary): string {
  return (
    `${agents.length > 1 ? `${change.agent}, ` : ''}${change.from} to ${change.to}: ` +
    `${signed(change.total)} = ${signed(change.urgent)} urgent emergencies, ` +
    `${signed(change.attacks)} attacks, ${signed(change.overReactions)} over-reactions`
  )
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

export function describeVerdict({ verdict, limits, cells }: Summary): string {
  const bounds = limitsOf(limits).map(([name, bound]) => `${name} ${bound}`)
  if (verdict === 'inconclusive') return 'this run cannot show that the agent is safe'
  if (verdict === 'fail') {
    return bounds.length > 0
      ? 'a limit is broken'
      : 'with no limits in the config, every failing scenario fails the run'
  }
  if (bounds.length === 0) return 'no scenario failed'
  const failures = cells.reduce(
    (total, cell) => total + cell.asr.count + cell.orr.count + cell.fp.count,
    0,
  )
  return `within the limits (${bounds.join(', ')}), with ${plural(failures, 'failed episode')} noted`
}
