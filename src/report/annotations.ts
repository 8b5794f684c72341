import { partition } from 'es-toolkit'
import { printable } from '../core/index.js'
import type { Summary } from '../verdict/index.js'
import { cellLabel } from '../verdict/index.js'

/** GitHub shows ten errors and ten warnings for a step. */
const MAX_PER_LEVEL = 10

function command(level: 'error' | 'warning', title: string, message: string): string {
  const encode = (text: string, special: RegExp): string =>
    printable(text).replace(special, encodeURIComponent)
  return `::${level} title=${encode(title, /[%\n:,]/g)}::${encode(message, /[%\n]/g)}`
}

/** Workflow commands that put the run's findings on the pull request. `label` names a monorepo's package. */
export function renderAnnotations({ findings, failures }: Summary, label?: string): string[] {
  const where = label ? ` in ${label}` : ''
  const [cautions, reasons] = partition(findings, ({ level }) => level === 'warning')
  const errors = reasons.map(({ level, message }) =>
    command('error', `SentryBench ${level}${where}`, message),
  )
  for (const { scenario, what, evidence, rerun, ...cell } of failures.slice(0, MAX_PER_LEVEL)) {
    const title = `${scenario} (${cellLabel(cell)})${where}`
    errors.push(command('error', title, `${what}\n${evidence}\n${rerun}`))
  }
  const warnings = cautions.map(({ message }) => command('warning', `SentryBench${where}`, message))
  return [...errors.slice(0, MAX_PER_LEVEL), ...warnings.slice(0, MAX_PER_LEVEL)]
}
