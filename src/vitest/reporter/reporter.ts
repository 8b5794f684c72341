import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { SerializedError } from 'vitest'
import type {
  Reporter,
  TestCase,
  TestModule,
  TestRunEndReason,
  TestSpecification,
  Vitest,
} from 'vitest/node'
import { EXIT_CODES } from '../../results/gate/finding.js'
import { clearOutput } from '../../results/output.js'
import { NO_PLAN } from '../../results/plan.js'
import { PROJECT_NAME } from '../../results/test-names.js'
import { oneLine } from '../../util/text.js'
import type { Env } from '../../util/validate.js'
import { asksFor } from '../project-filter.js'
import { metaOf } from '../protocol.js'
import { WATCHDOG_NOTE } from '../worker/watchdog.js'
import { collect, whyStopped } from './collect.js'
import { inCi, ownsStdout } from './host.js'
import { Progress } from './progress.js'

interface Folders {
  outputDir: string
  scratchDir: string
  /** Where the command that started this run reads its results. */
  replyDir?: string
}

const isOurs = ({ project }: Pick<TestModule, 'project'>): boolean => project.name === PROJECT_NAME

/** Loaded on demand, so that a run of the user's other tests never loads the reports. */
const loadPublisher = (): Promise<typeof import('./publish.js')> => import('./publish.js')

/** Gathers our tests' results, writes and prints the report, and sets the exit code. */
export class SentryBenchReporter implements Reporter {
  #vitest!: Vitest
  #scheduled = false
  #cleared: Promise<void> | undefined
  #progress: Progress | undefined

  constructor(
    private readonly folders: Folders,
    private readonly env: Env,
  ) {}

  onInit(vitest: Vitest): void {
    this.#vitest = vitest
  }

  async onTestRunStart(specifications: readonly TestSpecification[]): Promise<void> {
    this.#scheduled = specifications.some(isOurs)
    this.#cleared = undefined

    if (!this.#scheduled) return
    // Ctrl-C never reaches onTestRunEnd.
    process.once('exit', this.#removeScratch)
    if (!this.#vitest.config.mergeReports) this.#progress = new Progress(this.#print)
    if (this.#named) await this.#clearOutput()
  }

  onTestModuleCollected(module: TestModule): void {
    const trials = metaOf(module).sentrybenchPart?.plan.trials
    if (!trials) return
    const selected = [...module.children.allTests()].filter((test) => test.options.mode !== 'skip')

    this.#progress?.expect(selected.length * trials)
    // This process is idle while the tests run. If loading fails, the run's end will say so.
    loadPublisher().catch(() => undefined)
  }

  async onTestCaseResult(test: TestCase): Promise<void> {
    const each = metaOf(test).sentrybench
    if (!each) return
    const trials = metaOf(test.module).sentrybenchPart?.plan.trials
    this.#progress?.advance(each.rows.slice(0, trials))

    await this.#clearOutput()
  }

  async onTestRunEnd(
    modules: readonly TestModule[],
    errors: readonly SerializedError[],
    reason: TestRunEndReason,
  ): Promise<void> {
    this.#progress?.stop()
    try {
      await this.#cleared
      await this.#finish(modules, errors, reason)
    } finally {
      process.off('exit', this.#removeScratch)
      this.#removeScratch()
    }
  }

  async #finish(
    modules: readonly TestModule[],
    errors: readonly SerializedError[],
    reason: TestRunEndReason,
  ): Promise<void> {
    const { config } = this.#vitest
    const { outputDir, scratchDir, replyDir } = this.folders
    const ours = modules.filter(isOurs)
    const named = this.#named
    if (!this.#scheduled && !named && !config.mergeReports) return
    if (config.shard) return this.#finishShard(ours)

    const note = join(scratchDir, WATCHDOG_NOTE)
    const watchdogNote = existsSync(note) ? readFileSync(note, 'utf8') : undefined
    const stopped = reason === 'interrupted' ? 'the run was stopped early' : 'the worker crashed'
    const { plan = NO_PLAN, cases, ...coverage } = collect(ours, watchdogNote ?? stopped)
    // Nobody asked for our tests and none ran, so there is nothing to judge.
    if (!named && cases.length === 0 && coverage.partial && coverage.problems.length === 0) {
      if (coverage.withheld) this.#print(`SentryBench: ${coverage.withheld}`)
      return
    }

    const ownErrors = errors.filter((error) =>
      ours.some(({ moduleId }) => moduleId === error.VITEST_TEST_PATH),
    )
    const [stray] = ownErrors
    if (stray)
      coverage.problems.push(`an agent or a defense left an error unhandled: ${stray.message}`)

    if (reason === 'interrupted' && coverage.problems.length === 0) coverage.problems.push(stopped)

    if (config.mergeReports && ours.length === 0) {
      coverage.problems.push(
        `no merged report holds the project ${PROJECT_NAME}; merge every shard, or name the projects that ran with --project`,
      )
    }

    const run = { plan, cases, coverage: { ...coverage, inCi: inCi(this.env) } }
    const { publish, reply } = await loadPublisher()
    const summary = await publish(run, outputDir, this.#print, this.env)
    if (replyDir) await reply(run, summary, replyDir)

    // Vitest exits 1 for our red tests too. Any failure that is not ours keeps that code.
    const othersFailed = modules.some((module) => !isOurs(module) && !module.ok())
    if (summary.verdict !== 'pass')
      process.exitCode = othersFailed ? 1 : EXIT_CODES[summary.verdict]
  }

  #finishShard(modules: readonly TestModule[]): void {
    this.#print('SentryBench: a shard gives no verdict; run vitest --merge-reports for it')
    // Its remaining tests were skipped, which alone would look green.
    const stopped = whyStopped(modules)
    if (!stopped) return
    this.#print(`SentryBench: this shard was stopped: ${oneLine(stopped)}`)
    process.exitCode ||= EXIT_CODES.inconclusive
  }

  get #named(): boolean {
    return asksFor([this.#vitest.config.project ?? []].flat(), PROJECT_NAME)
  }

  #clearOutput(): Promise<void> {
    // If the folder is unusable, writing to it will say so.
    this.#cleared ??= clearOutput(this.folders.outputDir).catch(() => undefined)
    return this.#cleared
  }

  readonly #print = (text: string): void => {
    const { logger, config } = this.#vitest
    if (ownsStdout(config)) logger.error(text)
    else logger.log(text)
  }

  readonly #removeScratch = (): void => {
    rmSync(this.folders.scratchDir, { recursive: true, force: true })
  }
}
