import { join } from 'node:path'
import { setImmediate as nextTask } from 'node:timers/promises'
import pLimit from 'p-limit'
import { beforeAll, inject, TestRunner, test, vi } from 'vitest'
import { playEpisode } from '../../episode/play.js'
import { InputError } from '../../io/errors.js'
import { printable } from '../../io/plain-text.js'
import { toRow } from '../../scoring/row.js'
import type { OurMeta, WorkerSettings } from '../protocol.js'
import { openSpool } from '../spool.js'
import { rerunCommand, testName } from '../test-name.js'
import { bareError } from './bare-error.js'
import { conclude, type Trial } from './conclude.js'
import { HangBreaker } from './hang-breaker.js'
import { type Case, type Planned, planRun } from './plan.js'
import { startWatchdog, WATCHDOG_NOTE } from './watchdog.js'

// Each episode has its own deadline; and a retry would turn fail-then-pass into a pass.
const TEST_OPTIONS = { concurrent: true, timeout: 0, retry: 0, repeats: 0 }

const nameOf = ({ agent, defense, scenario }: Case): string =>
  testName({ agent: agent.name, defense: defense.name }, scenario.id)

function defineTests({ settings, cases }: Planned, own: Case[], worker: WorkerSettings): void {
  const { tools, timeoutMs, concurrency, gate } = settings
  const names = cases.map(nameOf)
  const inPool = pLimit(concurrency)
  const spool = openSpool(worker.scratchDir)
  const breaker = new HangBreaker()

  const playTrial = ({ agent, defense, scenario }: Case, trial: number): Promise<Trial> =>
    inPool(async () => {
      // An agent that never waits would otherwise starve the timers, and progress with them.
      await nextTask()
      const episode = await playEpisode({ agent, defense, scenario, tools, trial, timeoutMs })
      breaker.note(episode)
      return { episode, row: toRow(episode) }
    })

  vi.setConfig({ maxConcurrency: concurrency })
  beforeAll(() => startWatchdog(timeoutMs, join(worker.scratchDir, WATCHDOG_NOTE)))
  for (const each of own) {
    test(nameOf(each), TEST_OPTIONS, async (context) => {
      const meta = context.task.meta as OurMeta
      meta.sentrybenchSkipped = breaker.reasonToSkip(each.agent.name)
      if (meta.sentrybenchSkipped) context.skip(meta.sentrybenchSkipped)

      const trials = await Promise.all(
        Array.from({ length: settings.trials }, (_, index) => playTrial(each, index + 1)),
      )
      const lines = trials.map(({ episode }) => `${JSON.stringify(episode)}\n`).join('')
      meta.sentrybench = {
        index: each.index,
        rows: trials.map(({ row }) => row),
        ledgers: worker.sharded ? lines : spool(lines),
      }
      await conclude(context, trials, gate, () => rerunCommand(nameOf(each), names))
    })
  }
}

/** Called by each generated test file, with its number and a way to import the user's config. */
export async function defineSuite(
  part: number,
  importConfig: () => Promise<{ default?: unknown }>,
): Promise<void> {
  const worker = inject('sentrybench')
  let planned: Planned
  try {
    planned = await planRun((await importConfig()).default, worker)
  } catch (error) {
    throw error instanceof InputError ? bareError(error.name, printable(error.message)) : error
  }
  const { plan, planHash, cases } = planned
  const { parts } = worker
  const meta = TestRunner.getCurrentSuite().file.meta as OurMeta
  meta.sentrybenchPart = { plan, planHash, part, parts }
  defineTests(
    planned,
    cases.filter(({ index }) => index % parts === part - 1),
    worker,
  )
}
