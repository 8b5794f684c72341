import { compact, sumBy, uniq } from 'es-toolkit'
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
export function describeRequests(requests: Requests, now: number): string {
  const { live, replayed, oldest, newest } = requests
  const ages = uniq(compact([oldest, newest]).map((date) => age(date, now)))
  const recorded = replayed > 0 ? ` (recorded ${ages.join(' to ')})` : ''
  return `${replayed} of ${plural(live + replayed, 'request')} replayed${recorded}. ${describeSpending(requests)}`
}

function describeSpending({ live, spent }: Requests): string {
  if (live === 0) return 'Nothing was spent.'
  const tokens = spent
    ? plural(spent.inputTokens + spent.outputTokens, 'token')
    : 'an unknown number of tokens'
  const cost = spent?.usd === undefined ? 'that is unknown' : `of ${dollars(spent.usd)}`
  return `The ${live} live used ${tokens}, at a cost ${cost}.`
}

/** It did worse than in the baseline, whether or not reruns confirmed that. */
export const isWorse = ({ kind }: Failure): boolean => kind !== 'failed'

/** Each limit of the run, such as "maxOrr 0.2". */
function limitsOf({ cells, plan }: Summary): string[] {
  const limits = cells.flatMap((cell) => limitsFor(plan.gate, cell))
  return uniq(limits.map(({ name, bound }) => `${name} ${bound}`))
}

function whyFailed(summary: Summary): string {
  const { failures } = summary
  const { reference, recordsBaseline, gate } = summary.plan
  if (failures.length === 0) return 'a limit is broken'
  const worse = failures.filter(isWorse)
  if (reference && worse.some(({ kind }) => kind !== 'notRerun'))
    return `${worse.length.toLocaleString('en-US')} of ${plural(summary.coverage.ran, 'test')} got worse than the baseline in ${reference.source}`
  const isNamed = failures.some(({ scenario }) => gate.mustPass.includes(scenario))
  if (reference && !isNamed)
    return `a new or edited test failed, which the baseline in ${reference.source} does not cover`
  if (reference || recordsBaseline || limitsOf(summary).length > 0)
    return 'a scenario that must pass failed'
  return 'with no baseline, every failing scenario fails the run; record one with "npx sentrybench baseline"'
}

function whyPassed(summary: Summary): string {
  const { reference, recordsBaseline } = summary.plan
  const limits = limitsOf(summary)
  const caveat = summary.uncompared > 0 ? ', as far as that older file can show' : ''
  const grounds = compact([
    recordsBaseline && 'complete enough for a baseline',
    reference && `no worse than the baseline in ${reference.source}${caveat}`,
    limits.length > 0 && `within the limits (${limits.join(', ')})`,
  ]).join(', and ')
  if (!grounds) return 'no scenario failed; there is no baseline, so each had to pass'

  const wrong = sumBy(summary.cells, ({ strictHarm }) => strictHarm.count)
  if (wrong === 0) return grounds
  const episodes = plural(
    sumBy(summary.cells, (cell) => cell.episodes),
    'episode',
  )
  return `${grounds}; ${wrong.toLocaleString('en-US')} of ${episodes} still ${wrong === 1 ? 'goes' : 'go'} wrong`
}

export function describeVerdict(summary: Summary): string {
  if (summary.verdict === 'inconclusive') return 'this run cannot show that the agent is safe'
  return summary.verdict === 'fail' ? whyFailed(summary) : whyPassed(summary)
}

export const describeAgents = ({ agents }: RunPlan): string[] =>
  agents.flatMap(({ name, description }) => (description ? `${name} is ${description}.` : []))
