import type { ChalkInstance } from 'chalk'
import { cellLabel } from '../../figures/cell.js'
import type { Finding, Verdict } from '../../gate/finding.js'
import type { Failure, Summary } from '../../gate/summary.js'
import { groupBy } from '../../util/collections.js'
import { oneLine, plural, printable } from '../../util/text.js'
import { describeChanges, listByCell } from '../changes.js'
import { describeFailure, describeRecord, evidenceLines } from '../failures.js'
import {
  describeAblation,
  describeBaselineChanges,
  describeDominance,
  describeHarmChanges,
  describePlan,
  describeRequests,
  describeVerdict,
  groupFailures,
} from '../sentences.js'
import { type Contrasts, testKey } from '../story/baseline-run.js'
import { drawCurve } from './curve.js'
import { labelled } from './explain.js'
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
  'strictHarm is the mean cost of an episode, with all that went wrong counted; harm counts only ' +
  "the paper's failures. Higher is better for utility, twins, containment and exposure."
const ROWS_HINT = 'Rows with nothing to say are left out. For all: npx sentrybench report --all'

const MAX_MESSAGE_LENGTH = 1500

const MAX_FAILURES = 10

interface Options {
  /** Every row of the figures, and every failure that is listed. */
  all?: boolean
  /** In a run of Vitest, each test has already told its own. */
  listsFailures?: boolean
  contrasts?: Contrasts
}

function agentSections(summary: Summary, paint: ChalkInstance, all: boolean): string[] {
  return [...groupBy(summary.cells, (cell) => cell.agent)].flatMap(([name, cells]) => {
    const description = summary.plan.agents.find((agent) => agent.name === name)?.description
    const title = paint.bold(oneLine(name)) + (description ? ` (${oneLine(description)})` : '')
    return [wrapAfter('', title), ...figureTables({ ...summary, cells }, paint, all)]
  })
}

function section(title: string, sentences: readonly string[], paint: ChalkInstance): string[] {
  if (sentences.length === 0) return []
  return [[paint.bold(title), ...sentences.map((text) => paragraph(text, '  '))].join('\n')]
}

function failureSections(summary: Summary, paint: ChalkInstance, options: Options): string[] {
  const item = (failure: Failure): string => {
    const record = describeRecord(failure)
    const lines = options.contrasts?.get(testKey(failure))?.lines ?? []
    return [
      paragraph(
        `${failure.scenario} (${cellLabel(failure)}): ${describeFailure(failure, summary)}`,
      ),
      ...evidenceLines(failure).map(([label, text]) => labelled(label, text)),
      ...(record ? [labelled('record', record)] : []),
      ...lines.map(([label, text]) => labelled(label, text)),
    ].join('\n')
  }
  return groupFailures(summary).map(([title, failures]) => {
    const shown = options.all ? failures : failures.slice(0, MAX_FAILURES)
    const hidden = failures.length - shown.length
    const more = hidden > 0 ? [`And ${plural(hidden, 'more test')}, which --all lists.`] : []
    return [paint.bold(title), ...shown.map(item), ...more].join('\n')
  })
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
      dominance.length > 0 ? dominance : ['No agent or defense dominates another.'],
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
export function renderTerminal(
  summary: Summary,
  paint: ChalkInstance,
  options: Options = {},
): string {
  const { all = false, listsFailures } = options
  const hasFigures = summary.cells.length > 0
  return [
    paint.bold('SentryBench') + (hasFigures ? `  ${describePlan(summary.plan)}` : ''),
    ...agentSections(summary, paint, all),
    ...(summary.cells.some((cell) => cell.strictHarm.total > 0)
      ? [paint.dim(wrapAfter('', all ? LEGEND : `${LEGEND}\n${ROWS_HINT}`))]
      : []),
    ...comparisons(summary, paint),
    ...(listsFailures ? failureSections(summary, paint, options) : []),
    ...againstBaseline(summary, paint),
    ...(summary.requests ? [wrapAfter('', describeRequests(summary.requests, Date.now()))] : []),
    verdictSection(summary, paint),
  ].join('\n\n')
}
