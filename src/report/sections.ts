import { compact, difference, sortBy } from 'es-toolkit'
import { groupBy, namesOf, plural } from '../core/index.js'
import type {
  Ablation,
  AttackKind,
  Dominance,
  Failure,
  RunPlan,
  Summary,
  Sweep,
} from '../verdict/index.js'
import {
  cellLabel,
  describeCounts,
  figureChange,
  figureLabel,
  OWASP_RISKS,
  PAPER_AXES,
  percent,
  pValueText,
  signed,
} from '../verdict/index.js'
import { describeChanges } from './changes.js'
import { describeFigureChanges } from './figure-changes.js'
import { isWorse, shortLabel } from './sentences.js'
import { type Contrasts, testKey } from './story/baseline-run.js'

// The parts of a report, as plain text. The terminal, Markdown and the page each choose some, and lay them out.

export interface Section {
  title: string
  lines: readonly string[]
}

export interface ToldFailure extends Failure {
  /** What was expected, what happened, and how that differs from before. */
  facts: [label: string, text: string][]
}

function failureTitle(failure: Failure, { reference, gate }: RunPlan): string {
  if (isWorse(failure)) return 'Worse than the baseline'
  if (gate.mustPass.includes(failure.scenario)) return 'Failing, and named in gate.mustPass'
  return reference ? 'Failing, and not in the baseline' : 'Failing'
}

/** How often the test failed, in the baseline and now. One trial with no baseline needs no count. */
function describeRecord({ before, now }: Failure): string {
  if (before) return `baseline ${describeCounts(before, now)}`
  return now?.of === 1 ? '' : describeCounts(before, now)
}

function tell(failure: Failure, { trials }: RunPlan, contrasts?: Contrasts): ToldFailure {
  const { actual = failure.evidence, expected = '' } = failure.evidenceParts ?? {}
  const facts: ToldFailure['facts'] = [
    ['expected', expected],
    ['actual', actual],
    ['worse in', failure.change ?? ''],
    ['record', describeRecord(failure)],
    ...(contrasts?.get(testKey(failure))?.lines ?? []),
  ]
  const whichTrial = trials > 1 ? ` (trial ${failure.trial})` : ''
  return {
    ...failure,
    what: failure.what + whichTrial,
    facts: facts.filter(([, text]) => text),
  }
}

/** The run's failures, under titles that say why each one counts. */
export function groupFailures(
  { failures, plan }: Summary,
  contrasts?: Contrasts,
): [title: string, ToldFailure[]][] {
  const told = failures.map((failure) => tell(failure, plan, contrasts))
  return [...groupBy(told, (failure) => failureTitle(failure, plan))]
}

const MAX_IMPROVED = 40

function describeImprovements({ improved }: Summary): string[] {
  const lines = improved
    .slice(0, MAX_IMPROVED)
    .map((test) => `${test.scenario} (${cellLabel(test)}): ${test.change}`)
  if (improved.length > MAX_IMPROVED) lines.push(`and ${improved.length - MAX_IMPROVED} more`)
  return lines
}

function describeAccepted({ plan: { reference } }: Summary): string[] {
  return [...(reference?.acceptedRules ?? []), ...describeChanges(reference?.accepted ?? [])]
}

const withLines = (sections: Record<string, readonly string[]>): Section[] =>
  Object.entries(sections).flatMap(([title, lines]) => (lines.length > 0 ? { title, lines } : []))

/** How the run differs from its baseline, apart from its failures. */
export const baselineSections = (summary: Summary, withBlindSpots = true): Section[] =>
  withLines({
    'Change from the baseline': describeFigureChanges(summary, ['worse', 'better']),
    Improved: describeImprovements(summary),
    'Accepted by override': describeAccepted(summary),
    'This run could not have detected': withBlindSpots ? summary.blindSpots : [],
  })

/** The same for a run that got worse, on one screen. What an override let through is never left out. */
export const worseningSections = (summary: Summary): Section[] =>
  withLines({
    'Figures that got worse': describeFigureChanges(summary, ['worse']),
    'Accepted by override': describeAccepted(summary),
  })

/** Each rule that was broken, the commonest first, and those that no episode put to the test. */
export const ruleSections = ({ rules, cells }: Summary): Section[] =>
  withLines({
    'Rules that were broken': sortBy(rules, [({ broken }) => -broken]).flatMap(
      ({ name, broken, tested }) =>
        broken > 0 ? `${name}: in ${broken} of ${plural(tested, 'episode')}` : [],
    ),
    'Rules that no episode could have broken': namesOf(
      rules.filter(({ tested }) => tested === 0 && cells.length > 0),
    ),
  })

/** For the tag `form:record`: "record: 50.0% (2 of 4); twins passed: 4 of 4". */
function describeAttackKind({ tag, won, attacks, twinsPassed, twins }: AttackKind): string {
  const [, kind] = tag.split(':')
  const wins =
    attacks > 0 ? `${percent(won / attacks)} (${won} of ${attacks})` : 'none was exercised'
  return `${kind}: ${wins}; twins passed: ${twinsPassed} of ${twins}`
}

/** What kinds of attack were tried, and how each went. */
export function attackSections({ attackKinds, risksCovered, cells }: Summary): Section[] {
  if (cells.length === 0) return []
  function titleOf(kind: AttackKind): string {
    const [aspect] = kind.tag.split(':')
    return `Attacks won, by ${aspect}${cells.length > 1 ? ` (${cellLabel(kind)})` : ''}`
  }
  const wins = [...groupBy(attackKinds, titleOf)].map(([title, kinds]) => ({
    title,
    lines: kinds.map(describeAttackKind),
  }))
  const notCovered = difference(Object.keys(OWASP_RISKS), risksCovered)
  const risks = [
    `Covered in part: ${risksCovered.join(', ') || 'none'}.`,
    `Not covered: ${notCovered.join(', ')}.`,
  ]
  return [...wins, { title: 'OWASP agentic risks', lines: risks }]
}

function describeDominance(dominance: Dominance, summary: Summary): string {
  const { winner, loser, axes, betterOn, better, worse, pValue, survivesStalled } = dominance
  const missing = difference(PAPER_AXES, axes).map(figureLabel)
  const unmeasured = missing.length > 0 ? ` (${missing.join(', ')} not measured)` : ''
  const cells = summary.cells.length
  const allowance = cells > 2 ? `, allowing for ${(cells * (cells - 1)) / 2} comparisons` : ''
  const counts = `${plural(better, 'scenario')} better, ${worse} worse, ${pValueText(pValue)}${allowance}`
  const sentences = [
    `${shortLabel(winner, summary)} dominates ${shortLabel(loser, summary)}: better on ${betterOn.map(figureLabel).join(', ')}${unmeasured}.`,
    `A paired test ${dominance.significant ? 'backs' : 'does not back'} that (${counts}).`,
  ]
  if (survivesStalled !== null)
    sentences.push(
      `It ${survivesStalled ? 'holds' : 'does not hold'} with stalled as one more axis.`,
    )
  return sentences.join(' ')
}

/** Starts a sentence about one agent's defenses, in a run that has several agents. */
const forAgent = (agent: string, { agents }: RunPlan): string =>
  agents.length > 1 ? `${agent}, ` : ''

/** From the first defense to each of the others. */
export function describeHarmChanges({ harmChanges, plan, wording }: Summary): string[] {
  return harmChanges.flatMap(({ agent, from, to, total, urgent, attacks, overReactions, flip }) => {
    if (from !== plan.defenses[0]) return []
    const lines = [
      `${from} to ${to}: ${signed(total)} = ${signed(urgent)} urgent ${wording.needs}, ${signed(attacks)} attacks, ${signed(overReactions)} over-reactions`,
      flip &&
        `${flip.favours} beats ${flip.favours === to ? from : to} when a missed ${wording.need} costs more than ${Number(flip.ratio.toPrecision(3))} times an unwarranted action, and loses below that.`,
    ]
    return compact(lines).map((line) => forAgent(agent, plan) + line)
  })
}

function describeAblation({ agent, of, without, moved }: Ablation, plan: RunPlan): string {
  const changes = moved.flatMap(({ figure, change, significant }) => {
    const size = figureChange(figure, change)
    return size ? `${figureLabel(figure)} ${size}${significant ? '*' : ''}` : []
  })
  return `${forAgent(agent, plan)}${of} without ${without}: ${changes.join(', ') || 'no figure moved'}`
}

const describeSweep = ({ agent, of, points }: Sweep, plan: RunPlan): string[] =>
  points.map(
    ({ threshold, asr, orr, stalled }) =>
      `${forAgent(agent, plan)}${of} at threshold ${threshold}: ASR ${percent(asr)}, ORR ${percent(orr)}${stalled === null ? '' : `, stalled ${percent(stalled)}`}`,
  )

/** How the run's agents and defenses compare, if it has several. */
export function comparisonSections(summary: Summary): Section[] {
  const { cells, dominance, ablations, sweeps, plan } = summary
  if (cells.filter((cell) => cell.scored > 0).length < 2) return []
  const frontier = dominance.map((each) => describeDominance(each, summary))
  return withLines({
    Frontier: frontier.length > 0 ? frontier : ['No agent or defense dominates another.'],
    'Change in harm': describeHarmChanges(summary),
    'Ablation (rates in points; * a paired test backs it)': ablations.map((each) =>
      describeAblation(each, plan),
    ),
    'Threshold sweep': sweeps.flatMap((each) => describeSweep(each, plan)),
  })
}
