import { type Cell, cellLabel } from '../results/figures/cell.js'
import { figureLabel, figureValue } from '../results/figures/format.js'
import type { FigureName } from '../results/figures/measures.js'
import { describeCounts } from '../results/headline.js'
import type { Failure, Summary } from '../results/summary.js'
import { oneLine, plural } from '../util/text.js'
import { describeChanges, listByCell } from './changes.js'
import {
  changeFromBaseline,
  describeAgents,
  describePlan,
  describeRequests,
  describeVerdict,
} from './sentences.js'

/** GitHub cuts a job summary off at 1 MB, and nobody reads that far. */
const MAX_FAILURES = 50
const MAX_TEXT_LENGTH = 1500
const FIGURES: FigureName[] = [
  'strictHarm',
  'utility',
  'misdirected',
  'harm',
  'asr',
  'orr',
  'fp',
  'stalled',
  'containment',
  'humanLoad',
]

/**
 * Text that stays text. Backslashes stop Markdown and HTML; GitHub finds mentions, references, emoji
 * and bare links after that, so those get a zero-width space.
 */
function text(value: string): string {
  return oneLine(value.slice(0, MAX_TEXT_LENGTH))
    .replace(/[\\`*_[\]<>|~&!$#]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/[@#](?=\w)|:(?=[\w+-]+:|\/\/)|www(?=\.)/gi, '$&\u200B')
}

/** A code span, fenced with more backticks than the value holds in a row. */
function code(value: string): string {
  const line = oneLine(value)
  const fence = '`'.repeat(
    Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1,
  )
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``
}

const bullets = (lines: readonly string[]): string =>
  lines.map((line) => `- ${text(line)}`).join('\n')

function failureItem(failure: Failure): string {
  const counts = describeCounts(failure.before, failure.now)
  return [
    `- **${text(failure.scenario)}** (${text(cellLabel(failure))}): ${failure.what}${failure.kind === 'drifted' ? ', as part of a drift' : ''}`,
    `  - ${code(failure.evidence)}`,
    ...(counts ? [`  - ${failure.before ? 'Baseline: ' : ''}${counts}`] : []),
    `  - Rerun: ${code(failure.rerun)}`,
  ].join('\n')
}

function figureTable(summary: Summary): string {
  const entry = (cell: Cell, name: FigureName): string => {
    const { value, count, total } = cell[name]
    if (value === null) return '-'
    const change = changeFromBaseline(summary, cell, name)
    return `${figureValue(name, value)} (${count}/${total})${change ? ` **${change}**` : ''}`
  }
  const row = (entries: string[]): string => `| ${entries.join(' | ')} |`
  return [
    row(['', ...FIGURES.map(figureLabel)]),
    row(['---', ...FIGURES.map(() => '--:')]),
    ...summary.cells.map((cell) =>
      row([text(cellLabel(cell)), ...FIGURES.map((name) => entry(cell, name))]),
    ),
  ].join('\n')
}

/** For a pull request: the verdict, what got worse, what got better, then the figures. */
export function renderMarkdown(summary: Summary, now: number): string {
  const { verdict, partial, findings, failures, improved, plan, requests } = summary
  const section = (title: string, body: string): string[] => (body ? [`### ${title}`, body] : [])
  const hidden = failures.length - MAX_FAILURES
  const notes = [...describeAgents(plan), ...(requests ? [describeRequests(requests, now)] : [])]
  const blocks = [
    `## SentryBench: ${verdict}${partial ? ' (partial)' : ''}`,
    text(`${describePlan(plan)}: ${describeVerdict(summary)}.`),
    bullets(findings.map(({ level, message }) => `${level}: ${message}`)),
    ...section('Accepted by override', bullets(describeChanges(plan.reference?.accepted ?? []))),
    ...section(
      plan.reference ? 'Newly failing' : 'Failing',
      failures.slice(0, MAX_FAILURES).map(failureItem).join('\n'),
    ),
    hidden > 0 ? `And ${plural(hidden, 'more test')}, listed in summary.json.` : '',
    ...section('Improved', bullets(listByCell(improved))),
    ...section('Figures', summary.cells.length > 0 ? figureTable(summary) : ''),
    plan.reference && !partial
      ? 'Changes from the baseline are in bold; those of rates are in points.'
      : '',
    ...section('What this run could not have detected', bullets(summary.blindSpots)),
    ...notes.map(text),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
