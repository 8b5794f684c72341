import { type Cell, cellLabel } from '../figures/cell.js'
import type { Failure, Summary } from '../gate/summary.js'
import { oneLine, plural } from '../util/text.js'
import { describeChanges, listByCell } from './changes.js'
import { describeFailure, describeRecord, evidenceLines } from './failures.js'
import { columnGroups, type FigureRow, figureRows } from './figure-rows.js'
import {
  describeAgents,
  describePlan,
  describeRequests,
  describeVerdict,
  groupFailures,
} from './sentences.js'
import { type Contrasts, testKey } from './story/baseline-run.js'

/** GitHub cuts a job summary off at 1 MB, and nobody reads that far. */
const MAX_FAILURES = 50
const MAX_TEXT_LENGTH = 1500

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

function failureItem(failure: Failure, summary: Summary, contrasts?: Contrasts): string {
  const record = describeRecord(failure)
  return [
    `- **${text(failure.scenario)}** (${text(cellLabel(failure))}): ${describeFailure(failure, summary)}`,
    ...evidenceLines(failure).map(([label, line]) => `${label}: ${code(line)}`),
    ...(record ? [record] : []),
    ...(contrasts?.get(testKey(failure))?.lines ?? []).map(
      ([label, line]) => `${label}: ${text(line)}`,
    ),
    `rerun: ${code(failure.rerun)}`,
  ].join('\n  - ')
}

/** Each group shows at least its first, so that none is hidden behind a long one. */
function failureSections(summary: Summary, contrasts?: Contrasts): string[] {
  let room = MAX_FAILURES
  return groupFailures(summary).flatMap(([title, failures]) => {
    const shown = failures.slice(0, Math.max(1, room))
    room -= shown.length
    const hidden = failures.length - shown.length
    return [
      `### ${title}`,
      shown.map((failure) => failureItem(failure, summary, contrasts)).join('\n'),
      hidden > 0 ? `And ${plural(hidden, 'more test')}, listed in summary.json.` : '',
    ]
  })
}

function figureEntry(shown: ReturnType<FigureRow['entry']>): string {
  if (typeof shown !== 'object') return shown ? text(shown) : '-'
  const { value, count, total, interval, change } = shown
  return `${value} (${count}/${total}; ${interval.join(' to ').replace('*', '\\*')})${change && ` **${change}**`}`
}

function figureTables(summary: Summary): string {
  const rows = figureRows(summary).filter(({ applies }) => applies)
  const line = (entries: string[]): string => `| ${entries.join(' | ')} |`
  const table = (cells: Cell[]): string =>
    [
      line(['', ...cells.map((cell) => text(cellLabel(cell)))]),
      line(['---', ...cells.map(() => '--:')]),
      ...rows.map(({ label, gloss, entry }) =>
        line([
          gloss ? `${label}, ${gloss}` : label,
          ...cells.map((cell) => figureEntry(entry(cell))),
        ]),
      ),
    ].join('\n')
  return columnGroups(summary.cells).map(table).join('\n\n')
}

function legend({ cells, plan, partial }: Summary): string {
  if (cells.length === 0) return ''
  const changes = ' Changes from the baseline are in bold; those of rates are in points.'
  return `In brackets: the episodes counted, and the 95% interval (\\* Wilson, where events are few).${plan.reference && !partial ? changes : ''}`
}

/** For a pull request: the verdict, what got worse, what got better, then the figures. */
export function renderMarkdown(summary: Summary, now: number, contrasts?: Contrasts): string {
  const { verdict, partial, findings, improved, plan, requests } = summary
  const section = (title: string, body: string): string[] => (body ? [`### ${title}`, body] : [])
  const notes = [...describeAgents(plan), ...(requests ? [describeRequests(requests, now)] : [])]
  const blocks = [
    `## SentryBench: ${verdict}${partial ? ' (partial)' : ''}`,
    text(`${describePlan(plan)}: ${describeVerdict(summary)}.`),
    bullets(findings.map(({ level, message }) => `${level}: ${message}`)),
    ...section('Accepted by override', bullets(describeChanges(plan.reference?.accepted ?? []))),
    ...failureSections(summary, contrasts),
    ...section('Improved', bullets(listByCell(improved))),
    ...section('Figures', figureTables(summary)),
    legend(summary),
    ...section('What this run could not have detected', bullets(summary.blindSpots)),
    ...notes.map(text),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
