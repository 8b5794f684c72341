import { readFile } from 'node:fs/promises'
import { relative, resolve } from 'node:path'
import { Option } from '@commander-js/extra-typings'
import { partition } from 'es-toolkit'
import {
  type Baseline,
  DEFAULT_OUTPUT_DIR,
  InputError,
  plural,
  readBaseline,
  serialiseBaseline,
  writeAtomic,
} from '../core/index.js'
import { describeChanges, describeRequests, paragraph } from '../report/index.js'
import {
  acceptRun,
  buildBaseline,
  cellsOf,
  checkAcceptable,
  DEFAULT_BASELINE_TRIALS,
  DEFAULT_FLAKY_TRIALS,
  describeRuleChanges,
  diffBaselines,
  doubtsOf,
  inOrderOf,
  isUserFault,
  splitIntoCells,
} from '../verdict/index.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { openRun } from './open-run.js'
import { forEachRun } from './packages.js'
import { playBaselineRuns, playBatch } from './vitest-run.js'

const trialCount = wholeNumber(1, 1000)

/** Keeps a copy of a file that cannot be read, since it is about to be replaced. */
async function lastBaseline(file: string): Promise<Baseline | undefined> {
  try {
    return await readBaseline(file, file)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    writeAtomic(`${file}.bak`, await readFile(file))
    console.log(`The last baseline could not be read, so it is kept as ${file}.bak.\n`)
    return undefined
  }
}

async function save(file: string, baseline: Baseline): Promise<void> {
  const last = await lastBaseline(file)
  writeAtomic(file, serialiseBaseline(inOrderOf(last, baseline)))
  if (last) {
    const changes = [
      ...describeRuleChanges(last.rules, baseline.rules).map(([, line]) => line),
      ...describeChanges(diffBaselines(last, baseline)),
    ]
    const heading =
      changes.length > 0
        ? 'Changed from the last baseline:'
        : 'No result changed from the last baseline.'
    console.log([heading, ...changes.map((line) => paragraph(line, '  ')), ''].join('\n'))
  }
  const results = baseline.cells.flatMap((cell) => cell.results)
  const [varying, steady] = partition(
    results,
    ({ trials }) => Object.values(trials).flat().length > 1,
  )
  const failing = steady.filter(({ trials }) => !trials.pass).length
  const wrote = `Wrote ${file}: ${plural(results.length, 'test')}, of which ${steady.length - failing} always passed, ${failing} never passed, and ${varying.length} varied.`
  console.log(paragraph(`${wrote} Review it and commit it.`))
}

async function recordFrom(folder: string): Promise<number> {
  const { rows, summary } = await openRun(folder)
  const { plan, partial, verdict } = summary
  if (partial)
    throw new InputError(
      'no baseline was written: the run was partial; take sample and any test filter out of the config',
    )
  if (!plan.recordsBaseline || doubtsOf(summary).length > 0)
    throw new InputError('no baseline was written: the run was inconclusive, for the reasons above')

  const cells = splitIntoCells(rows, cellsOf(plan))
  await save(plan.recordsBaseline, buildBaseline(cells, plan.trials, plan.rules))
  if (verdict === 'fail')
    console.log('The limits and gate.mustPass still apply, and this run breaks them.')
  return 0
}

async function accept(folder: string, config?: string): Promise<number> {
  const saved = await openRun(folder)
  const reference = checkAcceptable(saved)
  // Only Vitest can load the config, which shows whether the run is stale and plays what it lacks.
  const job = { kind: 'accept', run: resolve(folder) } as const
  const { rows, setup, problems, requests } = await playBatch(job, config, (batch) => batch)
  const file = setup?.baselineFile
  const problem = problems[0] ?? rows.find(isUserFault)?.error?.message
  if (!file) throw new InputError(problem ?? 'nothing was accepted, for the reasons above')
  if (problem) throw new InputError(`nothing was accepted: ${problem}`)

  const baseline = acceptRun([...saved.rows, ...rows], saved.summary.plan, reference)
  const cost = requests ? ` ${describeRequests(requests, Date.now())}` : ''
  const used = `Used the run in ${relative('.', folder) || '.'}, and played ${plural(rows.length, 'more episode')}.`
  console.log(`${paragraph(used + cost)}\n`)
  await save(file, baseline)
  return 0
}

export const command = newCommand('baseline')
  .description(`Runs every scenario and writes the results to gate.baseline (default: sentrybench.baseline.json).
Commit that file: later runs fail when a scenario does worse. This makes live requests.`)
  .option(
    '--trials <N>',
    `trials of each scenario (default: ${DEFAULT_BASELINE_TRIALS}, or 1 with gate.exact)`,
    trialCount,
  )
  .option(
    '--flaky-trials <N>',
    'the most trials for a scenario whose results differ',
    trialCount,
    DEFAULT_FLAKY_TRIALS,
  )
  .addOption(
    new Option('--accept', 'rewrite only what the last run found changed, new or gone').conflicts([
      'trials',
      'flakyTrials',
    ]),
  )
  .option('--run <DIR>', `with --accept, that run's results (default: ${DEFAULT_OUTPUT_DIR})`)
  .addOption(configOption)
  .action(async ({ trials, flakyTrials, accept: accepts, run, config }) => {
    if (run !== undefined && !accepts)
      throw new InputError('--run names the run to accept; add --accept')
    process.exitCode = accepts
      ? await forEachRun(run, (folder) => accept(folder, config))
      : await playBaselineRuns({ kind: 'baseline', trials, flakyTrials }, config, recordFrom)
  })
