import { type ParseArgsConfig, parseArgs } from 'node:util'
import { InputError, messageOf, quote, suggest } from '../util/errors.js'

export interface Command {
  /** Printed by `--help`. */
  usage: string
  /** Resolves to the exit code. An `InputError` is printed without a stack, and exits 2. */
  run: (argv: string[]) => Promise<number>
}

/** Node's `parseArgs`, with errors that name the remedy. */
export function parseFlags<Config extends ParseArgsConfig>(
  config: Config,
): ReturnType<typeof parseArgs<Config>> {
  try {
    return parseArgs(config)
  } catch (error) {
    const unknown = /^Unknown option '([^']+)'/.exec(messageOf(error))?.[1]
    const known = Object.keys(config.options ?? {}).map((name) => `--${name}`)
    throw new InputError(
      unknown ? `unknown option ${quote(unknown)}; ${suggest(unknown, known)}` : messageOf(error),
    )
  }
}

/** For a command that takes no flag. */
export const parsePositionals = (args: string[]): string[] =>
  parseFlags({ args, options: {}, allowPositionals: true }).positionals

export function wholeNumber(
  text: string,
  flag: string,
  least: number,
  most = 1_000_000_000,
): number {
  const value = /^\d+$/.test(text) ? Number(text) : Number.NaN
  if (value >= least && value <= most) return value
  throw new InputError(
    `${flag} must be a whole number from ${least} to ${most}, not ${quote(text)}`,
  )
}
