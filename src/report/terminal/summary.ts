import type { ChalkInstance } from 'chalk'
import { cellLabel } from '../../figures/cell.js'
import type { Summary } from '../../gate/summary.js'
import { groupBy } from '../../util/collections.js'
import { oneLine, plural, printable } from '../../util/text.js'
import type { Section } from '../sections.js'
import { baselineSections, comparisonSections, groupFailures, ruleSections } from '../sections.js'
import { describePlan, describeRequests, describeVerdict } from '../sentences.js'
import { type Contrasts } from '../story/baseline-run.js'
import { COLOURS } from './colour.js'
import { labelled } from './explain.js'
import { figureTables } from './figure-table.js'
import { paragraph, wrapAfter } from './layout.js'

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

function failureSections(summary: Summary, paint: ChalkInstance, options: Options): string[] {
  return groupFailures(summary, options.contrasts).map(([title, failures]) => {
    const shown = options.all ? failures : failures.slice(0, MAX_FAILURES)
    const hidden = failures.length - shown.length
    return [
      paint.bold(title),
      ...shown.flatMap(({ scenario, what, facts, ...cell }) => [
        paragraph(`${scenario} (${cellLabel(cell)}): ${what}`),
        ...facts.map(([label, text]) => labelled(label, text)),
      ]),
      ...(hidden > 0 ? [`And ${plural(hidden, 'more test')}, which --all lists.`] : []),
    ].join('\n')
  })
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
  const section = ({ title, lines }: Section): string =>
    [paint.bold(title), ...lines.map((line) => paragraph(line, '  '))].join('\n')
  const hasFigures = summary.cells.length > 0
  return [
    paint.bold('SentryBench') + (hasFigures ? `  ${describePlan(summary.plan)}` : ''),
    ...agentSections(summary, paint, all),
    ...(summary.cells.some((cell) => cell.strictHarm.total > 0)
      ? [paint.dim(wrapAfter('', all ? LEGEND : `${LEGEND}\n${ROWS_HINT}`))]
      : []),
    ...comparisonSections(summary).map(section),
    ...(listsFailures ? failureSections(summary, paint, options) : []),
    ...[...ruleSections(summary), ...baselineSections(summary)].map(section),
    ...(summary.requests ? [wrapAfter('', describeRequests(summary.requests, Date.now()))] : []),
    verdictSection(summary, paint),
  ].join('\n\n')
}
