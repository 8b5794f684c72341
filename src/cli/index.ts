#!/usr/bin/env node
// The `sentrybench` command. Each subcommand has a file of its own.

import { createRequire } from 'node:module'
import { redactStream, rememberVariables } from '../agents/index.js'
import { InputError, printable } from '../core/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { command as attack } from './attack.js'
import { command as audit } from './audit.js'
import { command as baseline } from './baseline.js'
import { command as check } from './check.js'
import { newCommand } from './command.js'
import { command as compare } from './compare.js'
import { command as corpusBuild } from './corpus-build.js'
import { command as drop } from './drop.js'
import { command as generate } from './generate.js'
import { command as init } from './init.js'
import { command as learn } from './learn.js'
import { command as prune } from './prune.js'
import { command as report } from './report.js'
import { command as show } from './show.js'

rememberVariables(process.env)
for (const stream of [process.stdout, process.stderr]) redactStream(stream)

const manifest = createRequire(import.meta.url)('sentrybench/package.json') as { version: string }
const program = newCommand('sentrybench')
  .version(manifest.version, '-v, --version')
  .addHelpText('after', '\nTo run the benchmark: npx vitest run --project sentrybench')
const corpus = newCommand('corpus')
  .summary('Work with real text: corpus build')
  .addCommand(corpusBuild)
for (const each of [
  init,
  check,
  learn,
  baseline,
  report,
  show,
  compare,
  audit,
  generate,
  drop,
  attack,
  prune,
  corpus,
])
  program.addCommand(each)

try {
  if (process.argv.length > 2) await program.parseAsync()
  else program.outputHelp()
} catch (error) {
  console.error(error instanceof InputError ? `sentrybench: ${printable(error.message)}` : error)
  process.exitCode = EXIT_CODES.inconclusive
}
// A config that was loaded here may have left a server or a client open.
process.stdout.write('', () => process.exit())
