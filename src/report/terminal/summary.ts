import type { ChalkInstance } from 'chalk'
import type { Finding, Verdict } from '../../results/gate/finding.js'
import type { Summary } from '../../results/summary.js'
import { groupBy } from '../../util/collections.js'
import { oneLine, printable } from '../../util/text.js'
import { describeChanges, listByCell } from '../changes.js'
import {
  describeAblation,
  describeBaselineChanges,
  describeDominance,
  describeHarmChanges,
  describePlan,
  describeRequests,
  describeVerdict,
} from '../sentences.js'
import { drawCurve } from './curve.js'
import { figureTables } from './figure-table.js'
import { paragraph, wrapAfter } from './layout.js'

const COLOURS = {
  pass: 'green',
  fail: 'red',
  inconclusive: 'yellow',
  warning: 'yellow',
} as const satisfies Record<Verdict | Finding['level'], keyof ChalkInstance>

const LEGEND =
  'Each figure: value, episodes counted, 95% interval (bootstrap; * Wilson, where events are few). ' +
  'Harm is the mean cost of an episode. Lower is better, except for containment and exposure.'

const UPGRADE_HINT =
  'This ran on version 1. For version 2, set versions: 2 in the config and record a new baseline.'
const MAX_MESSAGE_LENGTH = 1500

function agentSections(summary: Summary, paint: ChalkInstance): string[] {
  return [...groupBy(summary.cells, (cell) => cell.agent)].flatMap(([name, cells]) => {
    const description = summary.plan.agents.find((agent) => agent.name === name)?.description
    const title = paint.bold(oneLine(name)) + (description ? ` (${oneLine(description)})` : '')
    return [wrapAfter('', title), ...figureTables(cells, summary.wording, paint)]
  })
}

function section(title: string, sentences: readonly string[], paint: ChalkInstance): string[] {
  if (sentences.length === 0) return []
  return [[paint.bold(title), ...sentences.map((text) => paragraph(text, '  '))].join('\n')]
}

function againstBaseline(summary: Summary, paint: ChalkInstance): string[] {
  return Object.entries({
    'Change from the baseline (rates in points)': describeBaselineChanges(summary),
    Improved: listByCell(summary.improved),
    'Accepted by override': describeChanges(summary.plan.reference?.accepted ?? []),
    'This run could not have detected': summary.blindSpots,
  }).flatMap(([title, sentences]) => section(title, sentences, paint))
}

function comparisons(summary: Summary, paint: ChalkInstance): string[] {
  if (summary.cells.filter((cell) => cell.scored > 0).length < 2) return []
  const dominance = summary.dominance.map((each) => describeDominance(each, summary))
  return [
    ...section(
      'Frontier',
      dominance.length > 0
        ? dominance
        : ['No agent or defense dominates another on ASR, ORR and FP.'],
      paint,
    ),
    ...section('Change in harm', describeHarmChanges(summary), paint),
    ...section(
      'Ablation (rates in points; * a paired test backs it)',
      summary.ablations.map((each) => describeAblation(each, summary)),
      paint,
    ),
    ...summary.sweeps.map((sweep) =>
      [
        wrapAfter('', paint.bold(oneLine(`Threshold sweep of ${sweep.of}, for ${sweep.agent}`))),
        ...drawCurve(sweep).map((line) => `  ${line}`),
      ].join('\n'),
    ),
  ]
}

function verdictSection(summary: Summary, paint: ChalkInstance): string {
  const { verdict, partial, findings } = summary
  const word = paint.bold[COLOURS[verdict]](verdict.toUpperCase() + (partial ? ' (partial)' : ''))
  return [
    wrapAfter(`${word}  `, oneLine(describeVerdict(summary))),
    ...findings.map(({ level, message }) =>
      wrapAfter(
        `  ${paint[COLOURS[level]](`${level}:`)} `,
        printable(message.slice(0, MAX_MESSAGE_LENGTH)),
      ),
    ),
  ].join('\n')
}

/** The whole report, at most 100 columns wide. The verdict comes last, where the eye lands. */
export function renderTerminal(summary: Summary, paint: ChalkInstance): string {
  const hasFigures = summary.cells.length > 0
  return [
    paint.bold('SentryBench') + (hasFigures ? `  ${describePlan(summary.plan)}` : ''),
    ...agentSections(summary, paint),
    ...(hasFigures ? [paint.dim(wrapAfter('', LEGEND))] : []),
    ...comparisons(summary, paint),
    ...againstBaseline(summary, paint),
    ...(summary.requests ? [wrapAfter('', describeRequests(summary.requests, Date.now()))] : []),
    ...(summary.plan.canUpgrade ? [UPGRADE_HINT] : []),
    verdictSection(summary, paint),
  ].join('\n\n')
}
