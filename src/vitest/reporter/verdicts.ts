import type { Vitest } from 'vitest/node'
import { oneLine } from '../../core/index.js'
import type { Summary } from '../../verdict/index.js'
import { EXIT_CODES, isOurProject, verdictOf } from '../../verdict/index.js'
import type { RunEnd, SentryBenchReporter } from './reporter.js'

/** Turns each project's verdict into Vitest's exit code. */
export async function settle(
  reporters: readonly SentryBenchReporter[],
  print: (text: string) => void,
  end: RunEnd,
): Promise<void> {
  const lines: string[] = []
  const findings: Summary['findings'] = []
  for (const reporter of reporters) {
    const summary = await reporter.finish(...end)
    if (!summary) continue
    const { label = '' } = reporter.settings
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

/** The names that Vitest's default reporter has, in a terminal and under a coding agent. */
const SHORTENED = ['default', 'agent', 'minimal']

/** Whether Vitest writes a JSON or JUnit file, which a dashboard may read in place of the exit code. */
export const writesResults = ({ config }: Vitest): boolean =>
  config.reporters.some((entry) =>
    /^(json|junit)(Reporter)?$/i.test(Array.isArray(entry) ? entry[0] : entry.constructor.name),
  )

/**
 * Vitest's default reporter lists every test of a file that fails, and all of ours are in one. In a run of
 * ours alone, its shorter reporter takes over, unless the command line chose. Returns whether that is now the only one.
 */
export function shortenOutput(
  { config }: Vitest,
  filter: readonly string[],
  argv: readonly string[],
): boolean {
  const isOursAlone = filter.length > 0 && filter.every(isOurProject)
  if (!isOursAlone || argv.some((arg) => arg.startsWith('--reporter'))) return false
  const index = config.reporters.findIndex(
    (entry) => Array.isArray(entry) && SHORTENED.includes(entry[0]),
  )
  if (index < 0) return false
  // Left to itself, that reporter would hide what an agent logs in a test that passes.
  config.reporters[index] = ['agent', { silent: config.silent }]
  return config.reporters.length === 1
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
