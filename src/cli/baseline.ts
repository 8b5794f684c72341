import { copyFile } from 'node:fs/promises'
import { describeChanges } from '../report/changes.js'
import { paragraph } from '../report/terminal/layout.js'
import { splitIntoCells } from '../results/figures/cell.js'
import {
  buildBaseline,
  DEFAULT_BASELINE_TRIALS,
  DEFAULT_FLAKY_TRIALS,
} from '../results/gate/baseline/build.js'
import { diffBaselines } from '../results/gate/baseline/diff.js'
import { type Baseline, serialiseBaseline } from '../results/gate/baseline/format.js'
import { readBaseline } from '../results/gate/baseline/source.js'
import { cellsOf } from '../results/plan.js'
import { doubtsOf } from '../results/summary.js'
import { rescoreRun } from '../run/saved-run.js'
import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'
import { writeAtomic } from '../util/write-file.js'
import { type Command, parseFlags, wholeNumber } from './command.js'
import { runInVitest } from './vitest-run.js'

const MAX_TRIALS = 1000

async function changesFromLast(file: string, baseline: Baseline): Promise<string[]> {
  try {
    const last = await readBaseline(file, file)
    if (!last) return []
    const changes = describeChanges(diffBaselines(last, baseline))
    return changes.length > 0
      ? ['Changed from the last baseline:', ...changes]
      : ['No result changed from the last baseline.']
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    await copyFile(file, `${file}.bak`)
    return [`The last baseline could not be read, so it is kept as ${file}.bak.`]
  }
}

export const command: Command = {
  usage: `Usage: sentrybench baseline [--trials N] [--flaky-trials N] [--config FILE]

Runs every scenario and writes the results to gate.baseline (default: sentrybench.baseline.json).
Commit that file: later runs fail when a scenario does worse. This makes live requests.

  --trials N         trials of each scenario (default: ${DEFAULT_BASELINE_TRIALS}; 1 will do with gate.exact)
  --flaky-trials N   the most trials for a scenario whose results differ (default: ${DEFAULT_FLAKY_TRIALS})
  --config FILE      the Vitest config, if it is not the usual one`,

  async run(args) {
    const { values } = parseFlags({
      args,
      options: {
        trials: { type: 'string', default: String(DEFAULT_BASELINE_TRIALS) },
        'flaky-trials': { type: 'string', default: String(DEFAULT_FLAKY_TRIALS) },
        config: { type: 'string' },
      },
    })
    const trials = wholeNumber(values.trials, '--trials', 1, MAX_TRIALS)
    const flakyTrials = wholeNumber(values['flaky-trials'], '--flaky-trials', 1, MAX_TRIALS)
    const { rows, summary } = await runInVitest(
      { kind: 'baseline', trials, flakyTrials },
      values.config,
      rescoreRun,
    )
    const { plan, partial, verdict } = summary
    if (partial)
      throw new InputError(
        'no baseline was written: the run was partial; take sample and any test filter out of the config',
      )
    if (!plan.recordsBaseline || doubtsOf(summary).length > 0) {
      throw new InputError(
        'no baseline was written: the run was inconclusive, for the reasons above',
      )
    }

    const file = plan.recordsBaseline
    const baseline = buildBaseline(splitIntoCells(rows, cellsOf(plan)), trials, plan.versions)
    const [heading, ...changes] = await changesFromLast(file, baseline)
    writeAtomic(file, serialiseBaseline(baseline))

    const results = baseline.cells.flatMap((cell) => cell.results)
    const flaky = results.filter((result) => Object.keys(result.trials).length > 1).length
    const failing = results.filter(
      (result) => !result.trials.pass && Object.keys(result.trials).length === 1,
    ).length
    if (heading)
      console.log([heading, ...changes.map((line) => paragraph(line, '  ')), ''].join('\n'))
    const wrote = `Wrote ${file}: ${plural(results.length, 'test')}, of which ${failing} always fail or stall and ${flaky} vary.`
    console.log(paragraph(`${wrote} Review it and commit it.`))
    if (verdict === 'fail')
      console.log('The limits and gate.mustPass still apply, and this run breaks them.')
    return 0
  },
}
