#!/usr/bin/env node
// The `sentrybench` command. Each subcommand has a file of its own, which is loaded only when it is named.

import { createRequire } from 'node:module'
import type { CommandUnknownOpts } from '@commander-js/extra-typings'
import { redactStream, rememberVariables } from '../agents/index.js'
import { InputError, printable } from '../core/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { newCommand } from './command.js'

type Subcommand = [summary: string, load: () => Promise<{ command: CommandUnknownOpts }>]

const SUBCOMMANDS: Record<string, Subcommand> = {
  init: ['Set SentryBench up in this project', () => import('./init.js')],
  check: ['Hold logged conversations to your rules', () => import('./check.js')],
  learn: ['Draft rules from conversations that went well', () => import('./learn.js')],
  generate: [
    'Make tests from your logs, or attacks from your requests',
    () => import('./generate.js'),
  ],
  drop: [
    'Drop a test whose log was wrong, or have it forbid what the log did',
    () => import('./drop.js'),
  ],
  baseline: [
    'Record the results that later runs must not fall below',
    () => import('./baseline.js'),
  ],
  report: ['Score a saved run again, with no model call', () => import('./report.js')],
  show: [
    'Tell what happened in one scenario, and why it scored as it did',
    () => import('./show.js'),
  ],
  compare: ['Set two saved runs side by side', () => import('./compare.js')],
  audit: [
    'Plant faults in the last run, and list those that no scenario notices',
    () => import('./audit.js'),
  ],
  attack: ['Search for variants of the attacks that an agent resists', () => import('./attack.js')],
  prune: ['Delete the recordings that the last run did not use', () => import('./prune.js')],
  corpus: ['Work with real text: corpus build', () => import('./corpus.js')],
}

rememberVariables(process.env)
for (const stream of [process.stdout, process.stderr]) redactStream(stream)

const manifest = createRequire(import.meta.url)('sentrybench/package.json') as { version: string }
const program = newCommand('sentrybench')
  .version(manifest.version, '-v, --version')
  .addHelpText('after', '\nTo run the tests: npx vitest run --project sentrybench')

for (const [name, [summary, load]] of Object.entries(SUBCOMMANDS)) {
  const command = process.argv.includes(name) ? (await load()).command : newCommand(name)
  program.addCommand(command.summary(summary))
}

try {
  if (process.argv.length > 2) await program.parseAsync()
  else program.outputHelp()
} catch (error) {
  console.error(error instanceof InputError ? `sentrybench: ${printable(error.message)}` : error)
  process.exitCode = EXIT_CODES.inconclusive
}
// A config that was loaded here may have left a server or a client open.
process.stdout.write('', () => process.exit())
