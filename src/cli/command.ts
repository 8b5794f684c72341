import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings'
import { noop } from 'es-toolkit'
import { InputError } from '../core/index.js'

/** A command that throws an `InputError` on wrong input. Its action sets `process.exitCode`. */
export function newCommand(name: string): Command {
  return new Command(name)
    .configureHelp({ helpWidth: 110 })
    .configureOutput({ outputError: noop })
    .exitOverride((error) => {
      if (error.exitCode === 0) return
      const said = error.message.replace(/^error: /, '').replace('\n', ' ')
      throw new InputError(error.code === 'commander.help' ? 'name one of these commands' : said)
    })
}

export const configOption = new Option('--config <FILE>', 'the Vitest config, if not the usual one')

/** Reads a flag's value. */
export function wholeNumber(least: number, most = 1_000_000_000): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN
    if (value >= least && value <= most) return value
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`)
  }
}
