import { oneLine, plural } from '../core/index.js'
import type { Summary } from '../verdict/index.js'
import { type Cell, cellLabel } from '../verdict/index.js'
import { columnGroups, type FigureRow, figureRows } from './figure-rows.js'
import type { ToldFailure } from './sections.js'
import { attackSections, baselineSections, groupFailures, ruleSections } from './sections.js'
import { describeAgents, describePlan, describeRequests, describeVerdict } from './sentences.js'
import { type Contrasts } from './story/baseline-run.js'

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

const failureItem = ({ scenario, what, facts, rerun, ...cell }: ToldFailure): string =>
  [
    `- **${text(scenario)}** (${text(cellLabel(cell))}): ${text(what)}`,
    ...facts.map(([label, line]) => `${label}: ${code(line)}`),
    `rerun: ${code(rerun)}`,
  ].join('\n  - ')

/** Each group shows at least its first, so that none is hidden behind a long one. */
function failureSections(summary: Summary, contrasts?: Contrasts): string[] {
  let room = MAX_FAILURES
  return groupFailures(summary, contrasts).flatMap(([title, failures]) => {
    const shown = failures.slice(0, Math.max(1, room))
    room -= shown.length
    const hidden = failures.length - shown.length
    const more = hidden > 0 ? `And ${plural(hidden, 'more test')}, listed in summary.json.` : ''
    return [`### ${title}`, shown.map(failureItem).join('\n'), more]
  })
}

function figureEntry(shown: ReturnType<FigureRow['entry']>): string {
  if (typeof shown !== 'object') return shown ? text(shown) : '-'
  const { value, count, total, interval, limit } = shown
  return `${value} (${count}/${total}; ${interval.join(' to ').replace('*', '\\*')}${limit ? `; limit: ${limit}` : ''})`
}

function figureTable(cells: Cell[], rows: FigureRow[]): string {
  const lines = [
    ['', ...cells.map((cell) => text(cellLabel(cell)))],
    ['---', ...cells.map(() => '--:')],
    ...rows.map(({ label, entry }) => [label, ...cells.map((cell) => figureEntry(entry(cell)))]),
  ]
  return lines.map((entries) => `| ${entries.join(' | ')} |`).join('\n')
}

const LEGEND =
  'In brackets: the episodes counted, and the 95% interval (\\* Wilson, where events are few).'

/** For a pull request: the verdict, what got worse, what else changed, then the figures. */
export function renderMarkdown(summary: Summary, now: number, contrasts?: Contrasts): string {
  const { verdict, partial, findings, cells, plan, requests } = summary
  const rows = figureRows(summary).filter(({ applies }) => applies)
  const tables = columnGroups(cells).map((group) => figureTable(group, rows))
  const blocks = [
    `## SentryBench: ${verdict}${partial ? ' (partial)' : ''}`,
    text(`${describePlan(plan)}: ${describeVerdict(summary)}.`),
    bullets(findings.map(({ level, message }) => `${level}: ${message}`)),
    ...failureSections(summary, contrasts),
    ...[
      ...ruleSections(summary),
      ...baselineSections(summary),
      ...(summary.attackKinds.length > 0 ? attackSections(summary) : []),
    ].flatMap(({ title, lines }) => [`### ${title}`, bullets(lines)]),
    ...(cells.length > 0 ? ['### Figures', ...tables, LEGEND] : []),
    ...describeAgents(plan).map(text),
    requests && text(describeRequests(requests, now)),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
