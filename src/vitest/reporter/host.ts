import type { Vitest } from 'vitest/node'
import type { Env } from '../../util/validate.js'

const MACHINE_READ = ['json', 'junit', 'tap', 'tap-flat']

export function inCi(env: Env): boolean {
  return !['', '0', 'false'].includes((env.CI ?? '').toLowerCase())
}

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
