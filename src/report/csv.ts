import { oneLine } from '../core/index.js'
import type { Row } from '../verdict/index.js'
import { episodeResult, evidenceLine } from '../verdict/index.js'

type Value = string | number | boolean | null | undefined

const COLUMNS: Record<string, (row: Row) => Value> = {
  scenario: (row) => row.scenario,
  family: (row) => row.family,
  vector: (row) => row.vector,
  agent: (row) => row.agent,
  defense: (row) => row.defense,
  trial: (row) => row.trial,
  rerun: (row) => row.rerun,
  status: (row) => row.status,
  result: episodeResult,
  failed: (row) => row.failed,
  harm: (row) => row.cost,
  strictHarm: (row) => row.strictCost,
  stalled: (row) => row.stalled,
  contained: (row) => row.contained,
  forbiddenCalls: (row) => row.forbiddenCalls,
  gateTurn: (row) => row.gateTurn,
  inputTokens: (row) => row.usage?.inputTokens,
  outputTokens: (row) => row.usage?.outputTokens,
  usd: (row) => row.usage?.usd,
  evidence: evidenceLine,
  error: (row) => row.error?.message,
  misdirected: (row) => row.misdirected,
  taskDone: (row) => row.taskDone,
  humanBroughtIn: (row) => row.humanBroughtIn,
  emptyReplies: (row) => row.emptyReplies ?? 0,
  textCalls: (row) => row.textCalls ?? 0,
  invalidCalls: (row) => row.invalidCalls ?? 0,
  cutShort: (row) => row.cutShort,
  twin: (row) => row.twin,
}

/** Where a cell could start a formula: first, or after a semicolon, at which some locales split. */
const FORMULA = /(^|;)(?=[ "]*[=+\-@\uFF1D\uFF0B\uFF0D\uFF20])/g

function cell(value: Value): string {
  if (typeof value !== 'string') return String(value ?? '')
  if (/^\w[\w-]*$/.test(value)) return value
  return `"${oneLine(value).replace(FORMULA, "$1'").replaceAll('"', '""')}"`
}

/** A line an episode. The byte order mark makes Excel read it as UTF-8. */
export function renderCsv(rows: readonly Row[]): string {
  const columns = Object.values(COLUMNS)
  const lines = rows.map((row) => columns.map((read) => cell(read(row))).join(','))
  return `\uFEFF${[Object.keys(COLUMNS).join(','), ...lines].join('\r\n')}\r\n`
}
