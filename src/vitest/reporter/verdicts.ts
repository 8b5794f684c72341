import type { Reporter, Vitest } from 'vitest/node'
import { EXIT_CODES, verdictOf } from '../../gate/finding.js'
import type { Summary } from '../../gate/summary.js'
import { oneLine, printable } from '../../util/text.js'
import type { RunEnd, SentryBenchReporter } from './reporter.js'

// Turns each project's verdict into Vitest's exit code, and into a failure in Vitest's own files.

const WRITES_RESULTS = ['json', 'junit'] as const

/** A broken limit or an outage leaves every test green, so the test file takes the failure. */
function markFailed(vitest: Vitest, project: string, { verdict, findings }: Summary): void {
  const files = vitest.state.getFiles().filter(({ projectName }) => projectName === project)
  // With no test file to mark, this keeps the JSON file of an empty run from showing success.
  if (files.length === 0) vitest.config.passWithNoTests = false
  const [file] = files
  if (!file || files.some(({ result }) => result?.state === 'fail')) return
  const reasons = findings.filter(({ level }) => level !== 'warning').map(({ message }) => message)
  const message = printable([`the verdict is ${verdict}`, ...reasons].join('\n'))
  file.result = { ...file.result, state: 'fail', errors: [{ name: 'SentryBench', message }] }
}

async function settle(
  vitest: Vitest,
  reporters: readonly SentryBenchReporter[],
  print: (text: string) => void,
  end: RunEnd,
): Promise<void> {
  const lines: string[] = []
  const findings: Summary['findings'] = []
  for (const reporter of reporters) {
    const summary = await reporter.finish(...end)
    if (!summary) continue
    const { name, label = '' } = reporter.settings
    if (summary.verdict !== 'pass') markFailed(vitest, name, summary)
    findings.push(...summary.findings)
    lines.push(`  ${summary.verdict.toUpperCase().padEnd(14)}${oneLine(label)}`)
  }
  if (lines.length > 1) print(['SentryBench, by package:', ...lines, ''].join('\n'))

  // Vitest exits 1 for our red tests too. Any failure that is not ours keeps that code.
  const othersFailed = end[0].some(
    (module) => !reporters.some(({ owns }) => owns(module)) && !module.ok(),
  )
  const verdict = verdictOf(findings)
  if (verdict !== 'pass') process.exitCode = othersFailed ? 1 : EXIT_CODES[verdict]
}

/** The JSON or JUnit reporter that this entry of `reporters` stands for, if it is one. */
async function resultsWriter(vitest: Vitest, entry: unknown): Promise<Reporter | undefined> {
  const [name, options] = Array.isArray(entry) ? (entry as [string, object]) : []
  const kind = WRITES_RESULTS.find((each) => each === name)
  if (!kind) {
    const isInstance = /^(Json|JUnit)Reporter$/.test((entry as object).constructor.name)
    return isInstance ? (entry as Reporter) : undefined
  }
  const { ReportersMap } = await vitest.import<typeof import('vitest/node')>('vitest/node')
  return new ReportersMap[kind](options ?? {})
}

/** Vitest tells all reporters at once that a run has ended, so those that write results wait for us. */
export async function reportVerdicts(
  vitest: Vitest,
  reporters: readonly SentryBenchReporter[],
  print: (text: string) => void,
): Promise<void> {
  const settled = new WeakMap<RunEnd[0], Promise<void>>()
  const onTestRunEnd = (...end: RunEnd): Promise<void> => {
    const done = settled.get(end[0]) ?? settle(vitest, reporters, print, end)
    settled.set(end[0], done)
    return done
  }
  for (const [index, entry] of vitest.config.reporters.entries()) {
    const writer = await resultsWriter(vitest, entry)
    if (!writer) continue
    const write = writer.onTestRunEnd?.bind(writer)
    writer.onTestRunEnd = (...end) => onTestRunEnd(...end).then(() => write?.(...end))
    vitest.config.reporters[index] = writer
  }
  vitest.config.reporters.push({ onTestRunEnd })
}

const MACHINE_READ = ['json', 'junit', 'tap', 'tap-flat']

/** Whether another reporter may be writing a document to stdout, which our lines would corrupt. */
function ownsStdout({ reporters, outputFile }: Vitest['config']): boolean {
  return reporters.some((reporter) => {
    if (!Array.isArray(reporter)) return false
    const [name, options] = reporter as [string, { outputFile?: string } | undefined]
    const file =
      options?.outputFile ?? (typeof outputFile === 'string' ? outputFile : outputFile?.[name])
    return MACHINE_READ.includes(name) && !file
  })
}

/** A function that prints our lines: on stderr, if stdout is taken. */
export function printerFor({ logger, config }: Vitest): (text: string) => void {
  const isTaken = ownsStdout(config)
  return (text) => (isTaken ? logger.error(text) : logger.log(text))
}
