import { inject, TestRunner } from 'vitest'
import { Secrets, watchGlobalFetch } from '../../agents/index.js'
import { requestsBatch, searchBatch } from '../../attacks/index.js'
import { resolveConfig } from '../../benchmark/index.js'
import { InputError } from '../../core/index.js'
import {
  acceptBatch,
  type Batch,
  type BatchJob,
  batchSetupOf,
  isBatchJob,
  loadSuite,
  type PlanOptions,
  planRun,
  type Suite,
} from '../../play/index.js'
import { type OurMeta } from '../protocol.js'
import { defineGatedTests } from './gated-tests.js'
import { prepareWorker } from './prepare.js'
import { Stage } from './stage.js'

function batchFor(job: BatchJob, suite: Suite, options: PlanOptions): Batch | Promise<Batch> {
  switch (job.kind) {
    case 'generate':
      return requestsBatch(suite, options.configName)
    case 'attack':
      return searchBatch(suite, options.configName, job)
    case 'accept':
      return acceptBatch(suite, options, job.run)
  }
}

/** Called by each generated test file, with its number and ways to import the two virtual modules. */
export async function defineSuite(
  part: number,
  importConfig: () => Promise<{ default?: unknown }>,
  importSources: () => Promise<{ default: string }>,
): Promise<void> {
  const worker = inject('sentrybench')
  const clean = prepareWorker(worker, process.env)
  try {
    if (worker.configProblem) throw new InputError(worker.configProblem)
    const meta = TestRunner.getCurrentSuite().file.meta as OurMeta
    // An SDK keeps the fetch that it finds when the config loads.
    watchGlobalFetch()
    const config = await (await importConfig()).default
    // Watch mode keeps the first run's hash, which says nothing about a rerun.
    const isRerun = worker.watching && worker.withheld !== undefined
    const sources = isRerun ? undefined : (await importSources()).default
    // Read after the config has loaded, since a config may set variables itself.
    const env = { ...process.env }
    const watchFiles = (files: string[]): void => {
      meta.sentrybenchScenarioFiles = files
    }
    const settings = resolveConfig(config, worker.configName)
    const suite = await loadSuite(settings, worker.root, worker.watching ? watchFiles : undefined)
    const stage = new Stage(suite, worker, env, clean)
    const { job, ...found } = worker
    const options = { ...found, env, sources }

    if (isBatchJob(job)) {
      const batch = await batchFor(job, suite, options)
      stage.define(batch.cases, async (each, context) => {
        stage.keep(each, await batch.play(stage.pool, each), context)
      })
      meta.sentrybenchBatch = batchSetupOf(suite, batch, env)
    } else {
      const planned = await planRun(suite, { ...options, job })
      defineGatedTests(planned, stage, { job, part })
      const { plan, planHash } = planned
      const agents = new Secrets().redact(plan.agents)
      meta.sentrybenchPart = { plan: { ...plan, agents }, planHash, part, parts: worker.parts }
    }
  } catch (error) {
    throw clean(error)
  }
}
