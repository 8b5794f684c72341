import { scenarioHash } from '../../core/index.js'
import type { JudgedTest } from '../../verdict/index.js'
import {
  baselinePath,
  checkAcceptable,
  checkFresh,
  isInformative,
  needsMoreTrials,
  testName,
  testsOf,
} from '../../verdict/index.js'
import type { Batch } from './batch.js'
import { type PlanOptions, planRun, writable } from './plan.js'
import type { EpisodePool, Trial } from './pool.js'
import { rowsOf } from './rerun-queue.js'
import { rescoreRun } from './saved-run.js'
import { type Case, caseName, type Suite } from './suite.js'

/** Goes on from the last run's reruns, so that the next run finds these on record too. */
async function playMissingTrials(
  pool: EpisodePool,
  each: Case,
  test: JudgedTest,
  baselineTrials: number,
): Promise<Trial[]> {
  const played: Trial[] = []
  for (;;) {
    const reruns = [...test.reruns, ...rowsOf(played)]
    const wasLost = !rowsOf(played).every(isInformative)
    if (wasLost || !needsMoreTrials({ ...test, reruns }, baselineTrials)) return played
    const lastRerun = reruns.at(-1)?.rerun ?? 0
    played.push(await pool.play(each, 1, lastRerun + 1))
  }
}

/** The episodes that `baseline --accept` lacks from the run in `folder`. Throws if that run is stale. */
export async function acceptBatch(
  suite: Suite,
  options: PlanOptions,
  folder: string,
): Promise<Batch> {
  const { plan, cases } = await planRun(suite, options)
  const baselineFile = writable(baselinePath(plan.gate, options.root))
  const saved = await rescoreRun(folder, () => suite.pack.wording)
  const reference = checkAcceptable(saved)
  const hashes = new Map(cases.map(({ scenario }) => [scenario.id, scenarioHash(scenario)]))
  checkFresh(saved, plan, hashes)

  const { trials } = reference.baseline
  const lacking = new Map(
    testsOf(saved.rows, saved.summary.plan, reference)
      .filter((test) => needsMoreTrials(test, trials))
      .map((test) => [testName(test, test.scenario), test]),
  )
  return {
    baselineFile,
    cases: cases.filter((each) => lacking.has(caseName(each))),
    async play(pool, each) {
      const test = lacking.get(caseName(each))
      return test ? playMissingTrials(pool, each, test, trials) : []
    },
  }
}
