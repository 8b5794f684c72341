// Times every interface of the packed package, and prints one table.
// Usage: npm run bench -- [--runs N] [--only PART,PART] [--profile FOLDER]
import { spawn } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { huge, large, slowModel, small } from './episodes.js'
import { guardedCalls } from './guard.js'
import { logs } from './logs.js'
import { setUpProject } from './project.js'
import { startUp } from './start-up.js'

/** Each part yields rows of the table. The guard is timed in this process, so it goes before any episode is played. */
const PARTS = { startUp, guardedCalls, logs, slowModel, small, large, huge }

const { values } = parseArgs({
  options: {
    profile: { type: 'string' },
    runs: { type: 'string', default: '3' },
    only: { type: 'string', default: Object.keys(PARTS).join() },
  },
})
const chosen = values.only.split(',')
if (!chosen.every((name) => name in PARTS))
  throw new Error(`--only takes ${Object.keys(PARTS).join(', ')}`)

function duration(seconds) {
  const [amount, unit] = seconds < 1 ? [seconds * 1000, 'ms'] : [seconds, 's']
  return `${Number(amount.toPrecision(amount < 10 ? 2 : 3))} ${unit}`
}

const cost = (seconds, megabytes) =>
  duration(seconds) + (megabytes ? `, ${Math.round(megabytes).toLocaleString('en')} MB` : '')

function printRow({ what, input = '', seconds, megabytes, against }) {
  const takes = cost(seconds, megabytes)
  const [rival, itsSeconds, itsMegabytes] = against ?? []
  const compared = rival
    ? [`${rival}: ${cost(itsSeconds, itsMegabytes)}`, (seconds / itsSeconds).toFixed(1)]
    : ['', '']
  console.log(`| ${[what, input, takes, ...compared].join(' | ')} |`)
}

const base = mkdtempSync(join(tmpdir(), 'sentrybench-bench-'))
try {
  const { dir, added } = setUpProject(base)
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`)
  console.log(`Medians of ${values.runs}. The install adds ${added.toFixed(1)} MB beside Vitest.\n`)
  console.log('| What | On | Takes | Against | Ratio |\n| --- | --- | --: | --- | --: |')
  const bench = { dir, runs: Number(values.runs), profile: values.profile }
  for (const name of chosen) for await (const row of PARTS[name](bench)) printRow(row)
} finally {
  spawn('rm', ['-rf', base], { detached: true, stdio: 'ignore' }).unref()
}
