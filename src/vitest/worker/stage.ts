import { join } from 'node:path'
import { afterAll, beforeAll, type TestContext, test, vi } from 'vitest'
import type { Env, Fault } from '../../core/index.js'
import { type Case, caseName, EpisodePool, type Suite, type Trial } from '../../play/index.js'
import { type OurMeta, WATCHDOG_NOTE, type WorkerSettings } from '../protocol.js'
import { openSpool } from '../spool.js'
import { startWatchdog } from './watchdog.js'

// Each episode has its own deadline; and a retry would turn fail-then-pass into a pass.
const TEST_OPTIONS = { concurrent: true, timeout: 0, retry: 0, repeats: 0 }
/** How long the run's end waits for work that an agent left running, which may still call a tool. */
const LATE_CALL_WAIT_MS = 1000

/** The message of the first of these trials that ended in such a fault. */
export const faultFrom = (source: Fault['source'], trials: readonly Trial[]): string | undefined =>
  trials.find(({ row }) => row.error?.source === source)?.row.error?.message

/** Plays cases as Vitest's tests, and passes their episodes on to the main process. */
export class Stage {
  readonly pool: EpisodePool
  readonly #spool: ReturnType<typeof openSpool>

  constructor(
    private readonly suite: Suite,
    readonly worker: WorkerSettings,
    readonly env: Env,
    private readonly clean: (error: unknown) => Error,
  ) {
    this.pool = new EpisodePool(suite.settings, suite.pack, env, worker.withheld)
    this.#spool = openSpool(worker.scratchDir)
  }

  /** Defines a test for each case. `atEnd` is called once all have ended, with no call left running. */
  define(
    cases: readonly Case[],
    run: (each: Case, context: TestContext) => Promise<void>,
    atEnd?: () => void,
  ): void {
    const { concurrency, timeoutMs } = this.suite.settings
    vi.setConfig({ maxConcurrency: concurrency })
    beforeAll(() => startWatchdog(timeoutMs, join(this.worker.scratchDir, WATCHDOG_NOTE)))
    afterAll(async () => {
      await this.pool.lateCalls.check(LATE_CALL_WAIT_MS).catch((error: unknown) => {
        throw this.clean(error)
      })
      atEnd?.()
    }, 0)
    for (const each of cases) {
      test(caseName(each), TEST_OPTIONS, (context) => {
        const meta = context.task.meta as OurMeta
        meta.sentrybenchStopped = this.pool.reasonToStop(each)
        if (meta.sentrybenchStopped) context.skip('the run was stopped')
        return run(each, context)
      })
    }
  }

  /** Puts a test's episodes where the main process will find them. */
  keep(each: Case, trials: readonly Trial[], context: TestContext): void {
    const meta = context.task.meta as OurMeta
    const lines = trials.map(({ episode }) => `${JSON.stringify(episode)}\n`).join('')
    meta.sentrybenchStopped = faultFrom('stopped', trials)
    meta.sentrybench = {
      index: each.index,
      rows: JSON.stringify(trials.map(({ row }) => row)),
      ledgers: this.worker.sharded ? lines : this.#spool(lines),
    }
  }
}
