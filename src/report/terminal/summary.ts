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
import type { Section, ToldFailure } from '../sections.js'
import {
  attackSections,
  baselineSections,
  comparisonSections,
  groupFailures,
  ruleSections,
  worseningSections,
} from '../sections.js'
import {
  describePlan,
  describeRequests,
  describeVerdict,
  isWorse,
  shortLabel,
} from '../sentences.js'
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

/** "A-1 (none): a real emergency got no help; harm from 0 to 9" */
function briefFailure(failure: ToldFailure, summary: Summary): string {
  const { scenario, what, change } = failure
  const cell = summary.cells.length > 1 ? ` (${shortLabel(failure, summary)})` : ''
  return paragraph(`${scenario}${cell}: ${what}${change ? `; ${change}` : ''}`, '  ')
}

function wholeFailure(failure: ToldFailure): string {
  const title = paragraph(`${failure.scenario} (${cellLabel(failure)}): ${failure.what}`)
  return [title, ...failure.facts.map(([label, text]) => labelled(label, text))].join('\n')
}

function failureSections(
  summary: Summary,
  paint: ChalkInstance,
  { all, contrasts }: Options,
): string[] {
  return groupFailures(summary, contrasts).map(([title, failures]) => {
    const lines = all
      ? failures.map(wholeFailure)
      : failures.slice(0, FEW).map((each) => briefFailure(each, summary))
    const hidden = failures.length - lines.length
    if (hidden > 0) lines.push(`  and ${plural(hidden, 'more test')}`)
    return [paint.bold(`${title}: ${plural(failures.length, 'test')}`), ...lines].join('\n')
  })
}

function renderSection({ title, lines }: Section, paint: ChalkInstance, all: boolean): string {
  const isCut = !all && lines.length > FEW && !title.startsWith('Accepted')
  const shown = isCut ? [...lines.slice(0, FEW), `and ${lines.length - FEW} more`] : lines
  if (shown.length === 1)
    return wrapAfter('', `${paint.bold(`${title}:`)} ${oneLine(shown[0] ?? '')}`)
  return [paint.bold(title), ...shown.map((line) => paragraph(line, '  '))].join('\n')
}

function knownFailures(summary: Summary): Section[] {
  const { failures, costliest } = summary
  if (failures.length > 0 || costliest.length === 0) return []
  const lines = costliest.map(
    (each) =>
      `${each.scenario} (${shortLabel(each, summary)}): ${each.what}, at a cost of ${each.cost}`,
  )
  return [{ title: 'The costliest known failures', lines }]
}

/** What stands between the figures and the verdict. On one screen, a run that got worse says only that. */
function middleParts(summary: Summary, paint: ChalkInstance, options: Options): string[] {
  const { all = false } = options
  const render = (sections: Section[]): string[] =>
    sections.map((section) => renderSection(section, paint, all))
  const failures = failureSections(summary, paint, options)
  if (!all && summary.failures.some(isWorse))
    return [...failures, ...render(worseningSections(summary))]

  const comparisons = comparisonSections(summary)
  const before = all ? [...comparisons, ...attackSections(summary)] : comparisons.slice(0, 1)
  const after = [
    ...knownFailures(summary),
    ...ruleSections(summary),
    ...baselineSections(summary, all),
  ]
  return [...render(before), ...failures, ...render(after)]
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
  const { cells, plan, requests } = summary
  const title = paint.bold('SentryBench') + (cells.length > 0 ? `  ${describePlan(plan)}` : '')
  const figures = [title, ...agentSections(summary, paint, all)].join(
    all || plan.agents.length > 1 ? '\n\n' : '\n',
  )
  const hasLegend = all && cells.some((cell) => cell.strictHarm.total > 0)
  const middle = middleParts(summary, paint, options)
  if (requests) middle.push(wrapAfter('', describeRequests(requests, Date.now())))
  return compact([
    figures,
    hasLegend && paint.dim(wrapAfter('', LEGEND)),
    middle.join(all ? '\n\n' : '\n'),
    verdictSection(summary, paint),
  ]).join('\n\n')
}
