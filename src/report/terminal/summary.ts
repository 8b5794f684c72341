import { join } from 'node:path'
import type { ChalkInstance } from 'chalk'
import { compact } from 'es-toolkit'
import {
  DEFAULT_OUTPUT_DIR,
  groupBy,
  OUTPUT_FILES,
  oneLine,
  plural,
  printable,
} from '../../core/index.js'
import type { Summary } from '../../verdict/index.js'
import { cellLabel } from '../../verdict/index.js'
import type { Section } from '../sections.js'
import {
  attackSections,
  baselineSections,
  comparisonSections,
  groupFailures,
  ruleSections,
} from '../sections.js'
import { describePlan, describeRequests, describeVerdict, shortLabel } from '../sentences.js'
import { type Contrasts } from '../story/baseline-run.js'
import { COLOURS } from './colour.js'
import { labelled } from './explain.js'
import { figureTables } from './figure-table.js'
import { paragraph, wrapAfter } from './layout.js'

const LEGEND =
  'Each figure: value, episodes counted, 95% interval (bootstrap; * Wilson, where events are few). ' +
  'strictHarm is the mean cost of an episode, with all that went wrong counted; harm counts only ' +
  "the paper's failures. Higher is better for utility, twins, containment and exposure."

const MAX_MESSAGE_LENGTH = 1500
/** Of each list, without `--all`. */
const FEW = 3

interface Options {
  /** Every figure, list and failure, in place of one screen. */
  all?: boolean
  contrasts?: Contrasts
}

function agentSections(summary: Summary, paint: ChalkInstance, all: boolean): string[] {
  return [...groupBy(summary.cells, (cell) => cell.agent)].map(([name, cells]) => {
    const description = summary.plan.agents.find((agent) => agent.name === name)?.description
    const title = paint.bold(oneLine(name)) + (description ? ` (${oneLine(description)})` : '')
    return `${wrapAfter('', title)}\n${figureTables({ ...summary, cells }, paint, all).join('\n\n')}`
  })
}

function failureSections(
  summary: Summary,
  paint: ChalkInstance,
  { all, contrasts }: Options,
): string[] {
  return groupFailures(summary, contrasts).map(([title, failures]) =>
    [
      paint.bold(title),
      ...failures
        .slice(0, all ? undefined : FEW)
        .flatMap(({ scenario, what, facts, ...cell }) => [
          paragraph(`${scenario} (${cellLabel(cell)}): ${what}`, all ? '' : '  '),
          ...(all ? facts.map(([label, text]) => labelled(label, text)) : []),
        ]),
      ...(!all && failures.length > FEW
        ? [`  and ${plural(failures.length - FEW, 'more test')}`]
        : []),
    ].join('\n'),
  )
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

/** What to type next. `folder` is where the run was saved. */
export function nextSteps({ failures, costliest, plan }: Summary, folder: string): string {
  const run = folder === DEFAULT_OUTPUT_DIR ? '' : ` "${folder}"`
  const id = (failures[0] ?? costliest[0])?.scenario
  const steps = [
    id && `Next: npx sentrybench show ${/^\w[\w.-]*$/.test(id) ? id : 'ID'}${run}`,
    plan.reference &&
      failures.length > 0 &&
      'If you meant the change: npx sentrybench baseline --accept',
    `More: npx sentrybench report${run} --all, or ${join(folder, OUTPUT_FILES.html)}`,
  ]
  return compact(steps)
    .map((line) => paragraph(line))
    .join('\n')
}

/** The report, at most 100 columns wide. The verdict comes last, where the eye lands. */
export function renderTerminal(
  summary: Summary,
  paint: ChalkInstance,
  options: Options = {},
): string {
  const { all = false } = options
  const { cells, failures, costliest, requests } = summary
  const section = ({ title, lines }: Section): string => {
    const isCut = !all && lines.length > FEW && !title.startsWith('Accepted')
    const shown = isCut ? [...lines.slice(0, FEW), `and ${lines.length - FEW} more`] : lines
    return shown.length === 1
      ? wrapAfter('', `${paint.bold(`${title}:`)} ${oneLine(shown[0] ?? '')}`)
      : [paint.bold(title), ...shown.map((line) => paragraph(line, '  '))].join('\n')
  }
  const known = costliest.map(
    (each) =>
      `${each.scenario} (${shortLabel(each, summary)}): ${each.what}, at a cost of ${each.cost}`,
  )
  const parts = [
    ...comparisonSections(summary)
      .slice(0, all ? undefined : 1)
      .map(section),
    ...(all ? attackSections(summary).map(section) : []),
    ...failureSections(summary, paint, options),
    ...(failures.length === 0 && known.length > 0
      ? [section({ title: 'The costliest known failures', lines: known })]
      : []),
    ...[...ruleSections(summary), ...baselineSections(summary, all)].map(section),
    ...(requests ? [wrapAfter('', describeRequests(requests, Date.now()))] : []),
  ]
  return compact([
    [
      paint.bold('SentryBench') + (cells.length > 0 ? `  ${describePlan(summary.plan)}` : ''),
      ...agentSections(summary, paint, all),
    ].join(all || summary.plan.agents.length > 1 ? '\n\n' : '\n'),
    all && cells.some((cell) => cell.strictHarm.total > 0) && paint.dim(wrapAfter('', LEGEND)),
    parts.join(all ? '\n\n' : '\n'),
    verdictSection(summary, paint),
  ]).join('\n\n')
}
