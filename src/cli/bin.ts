#!/usr/bin/env node
import { createRequire } from 'node:module'
import { EXIT_CODES } from '../gate/finding.js'
import { redactStream, Secrets } from '../transport/secrets.js'
import { InputError, quote, suggest } from '../util/errors.js'
import { printable } from '../util/text.js'
import type { Command } from './command.js'
import { inEachPackage, packagesWithRuns, worstOf } from './packages.js'

type Entry = [summary: string, load: () => Promise<{ command: Command }>]

const COMMANDS: Record<string, Entry> = {
  init: ['Set SentryBench up in this project', () => import('./init/command.js')],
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
  generate: [
    'Make attacks on your own tools from ordinary requests',
    () => import('./generate.js'),
  ],
  attack: ['Search for variants of the attacks that an agent resists', () => import('./attack.js')],
  prune: ['Delete the recordings that the last run did not use', () => import('./prune.js')],
  'corpus build': [
    "Build a scenario bank from the paper's four real data sets",
    () => import('./corpus-build.js'),
  ],
}

const RUN_READERS = ['report', 'show', 'prune', 'audit']

const USAGE = [
  'Usage: sentrybench <command> [--help]',
  '',
  ...Object.entries(COMMANDS).map(([name, [summary]]) => `  ${name.padEnd(14)}${summary}`),
  '',
  'To run the benchmark: npx vitest run --project sentrybench',
].join('\n')

function print(text: string): number {
  console.log(text)
  return 0
}

/** Whether the command reads the last run, and is given no other. */
function readsLastRun(name: string, args: string[]): boolean {
  const reads = RUN_READERS.includes(name) || (name === 'baseline' && args.includes('--accept'))
  // The first argument of show is a scenario's id. After --agent or --defense comes a name.
  const namesRun = (arg: string, at: number): boolean =>
    /^--run\b/.test(arg) ||
    (/^[^-]/.test(arg) && !/^--(agent|defense|trial|rerun|seed|min)$/.test(args[at - 1] ?? ''))
  return reads && args.filter(namesRun).length <= (name === 'show' ? 1 : 0)
}

async function run(name: string, command: Command, args: string[]): Promise<number> {
  const packages = readsLastRun(name, args) ? await packagesWithRuns() : []
  if (packages.length === 0) return command.run(args)
  const codes = await inEachPackage(packages, () => command.run(args))
  // A scenario need only be in one package.
  return name === 'show' ? Math.min(...codes) : worstOf(codes)
}

async function main(argv: string[]): Promise<number> {
  const wantsHelp = argv.includes('--help') || argv.includes('-h')
  if (argv[0] === '--version' || argv[0] === '-v') {
    const manifest: unknown = createRequire(import.meta.url)('sentrybench/package.json')
    return print((manifest as { version: string }).version)
  }
  for (const [name, [, load]] of Object.entries(COMMANDS)) {
    const words = name.split(' ')
    if (!words.every((word, index) => argv[index] === word)) continue
    const { command } = await load()
    return wantsHelp ? print(command.usage) : run(name, command, argv.slice(words.length))
  }
  if (wantsHelp || argv.length === 0) return print(USAGE)
  const given = argv
    .slice(0, 2)
    .filter((word) => !word.startsWith('-'))
    .join(' ')
  throw new InputError(`unknown command ${quote(given)}; ${suggest(given, Object.keys(COMMANDS))}`)
}

const secrets = new Secrets(process.env)
for (const stream of [process.stdout, process.stderr])
  redactStream(stream, (text) => secrets.hideInOutput(text))

try {
  process.exitCode = await main(process.argv.slice(2))
} catch (error) {
  console.error(error instanceof InputError ? `sentrybench: ${printable(error.message)}` : error)
  process.exitCode = EXIT_CODES.inconclusive
}
