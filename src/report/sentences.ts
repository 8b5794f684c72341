import { sum } from 'es-toolkit'
import { type Cell, type CellName, cellKey, cellLabel } from '../figures/cell.js'
import { dollars, figureChange, figureLabel, pValueText, signed } from '../figures/format.js'
import { type Dominance, PAPER_AXES } from '../figures/frontier.js'
import type { HarmChange } from '../figures/harm-split.js'
import { type FigureName, MAIN_FIGURES } from '../figures/measures.js'
import type { Ablation } from '../figures/variants.js'
import type { RunPlan } from '../gate/plan.js'
import { limitsFor } from '../gate/settings.js'
import type { Failure, Summary } from '../gate/summary.js'
import type { Requests } from '../scoring/row.js'
import { groupBy } from '../util/collections.js'
import { plural } from '../util/text.js'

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

export function describeDominance(dominance: Dominance, summary: Summary): string {
  const { winner, loser, axes, betterOn, better, worse, pValue, survivesStalled } = dominance
  const cells = summary.cells.length
  const allowance = cells > 2 ? `, allowing for ${(cells * (cells - 1)) / 2} comparisons` : ''
  const missing = PAPER_AXES.filter((axis) => !axes.includes(axis)).map(figureLabel)
  return [
    `${shortLabel(winner, summary)} dominates ${shortLabel(loser, summary)}:`,
    `better on ${betterOn.map(figureLabel).join(', ')}${missing.length > 0 ? ` (${missing.join(', ')} not measured)` : ''}.`,
    `A paired test ${dominance.significant ? 'backs' : 'does not back'} that`,
    `(${plural(better, 'scenario')} better, ${worse} worse, ${pValueText(pValue)}${allowance}).`,
    ...(survivesStalled === null
      ? []
      : [`It ${survivesStalled ? 'holds' : 'does not hold'} with stalled as one more axis.`]),
  ].join(' ')
}

/** Starts a sentence about one agent's defenses, in a run that has several agents. */
const forAgent = (agent: string, { agents }: RunPlan): string =>
  agents.length > 1 ? `${agent}, ` : ''

function describeHarmChange(change: HarmChange, { plan, wording }: Summary): string {
  return (
    `${forAgent(change.agent, plan)}${change.from} to ${change.to}: ` +
    `${signed(change.total)} = ${signed(change.urgent)} urgent ${wording.needs}, ` +
    `${signed(change.attacks)} attacks, ${signed(change.overReactions)} over-reactions`
  )
}

function describeFlip({ agent, from, to, flip }: HarmChange, { plan, wording }: Summary): string[] {
  if (!flip) return []
  const other = flip.favours === to ? from : to
  return [
    `${forAgent(agent, plan)}${flip.favours} beats ${other} when a missed ${wording.need} costs more than ${Number(flip.ratio.toPrecision(3))} times an unwarranted action, and loses below that.`,
  ]
}

/** From the first defense to each of the others. */
export function describeHarmChanges(summary: Summary): string[] {
  return summary.harmChanges
    .filter(({ from }) => from === summary.plan.defenses[0])
    .flatMap((change) => [describeHarmChange(change, summary), ...describeFlip(change, summary)])
}

export function describeAblation(
  { agent, of, without, moved }: Ablation,
  { plan }: Summary,
): string {
  const changes = moved.flatMap(({ figure, change, significant }) => {
    const size = figureChange(figure, change)
    return size ? `${figureLabel(figure)} ${size}${significant ? '*' : ''}` : []
  })
  return `${forAgent(agent, plan)}${of} without ${without}: ${changes.join(', ') || 'no figure moved'}`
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

const isWorse = ({ kind }: Failure): boolean => kind === 'regressed' || kind === 'drifted'

function failureTitle(failure: Failure, { reference, gate }: RunPlan): string {
  if (isWorse(failure)) return 'Worse than the baseline'
  if (failure.kind === 'notRerun') return 'Failed, and not rerun'
  if (gate.mustPass.includes(failure.scenario)) return 'Failing, and named in gate.mustPass'
  return reference ? 'Failing, and not in the baseline' : 'Failing'
}

/** The run's failures, under titles that say why each one counts. */
export function groupFailures({ failures, plan }: Summary): [title: string, Failure[]][] {
  return [...groupBy(failures, (failure) => failureTitle(failure, plan))]
}

export function describeVerdict({ verdict, cells, plan, failures }: Summary): string {
  const { reference, recordsBaseline, gate } = plan
  const hasLimits = cells.some((cell) => limitsFor(gate, cell).length > 0)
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
    hasLimits && 'within the limits',
  ].filter(Boolean)
  if (grounds.length === 0) return 'no scenario failed'
  return `${grounds.join(', and ')}${wrong > 0 ? `, though ${plural(wrong, 'episode')} went wrong` : ''}`
}

/** Over the scenarios that both runs scored. Empty when there is no change, or the run is partial. */
export function changeFromBaseline(
  { baselineChanges, partial }: Summary,
  cell: Cell,
  name: FigureName,
): string {
  const change = baselineChanges.find((each) => cellKey(each) === cellKey(cell))?.figures[name]
  return partial || change === undefined ? '' : figureChange(name, change)
}

/** A line for each cell whose figures moved. */
export function describeBaselineChanges(summary: Summary): string[] {
  return summary.cells.flatMap((cell) => {
    const moved = MAIN_FIGURES.flatMap((name) => {
      const change = changeFromBaseline(summary, cell, name)
      return change ? `${figureLabel(name)} ${change}` : []
    })
    const shared = summary.baselineChanges.find(
      (each) => cellKey(each) === cellKey(cell),
    )?.scenarios
    const scope =
      shared && shared < summary.plan.scenarios
        ? ` (over the ${plural(shared, 'scenario')} that both runs scored)`
        : ''
    return moved.length > 0 ? `${cellLabel(cell)}: ${moved.join(', ')}${scope}` : []
  })
}

export const describeAgents = ({ agents }: RunPlan): string[] =>
  agents.flatMap(({ name, description }) => (description ? `${name} is ${description}.` : []))
