import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { once } from 'es-toolkit'
import type { SerializedError } from 'vitest'
import type {
  Reporter,
  TestCase,
  TestModule,
  TestRunEndReason,
  TestSpecification,
  Vitest,
} from 'vitest/node'
import { hideInError } from '../../agents/index.js'
import type { Env } from '../../core/index.js'
import { clearOutput, inCi, oneLine } from '../../core/index.js'
import type { Summary } from '../../verdict/index.js'
import { EXIT_CODES } from '../../verdict/index.js'
import type { Bench } from '../layout.js'
import { ERROR_PROJECT, metaOf, rowsIn, WATCHDOG_NOTE } from '../protocol.js'
import { Progress } from './progress.js'

interface Settings extends Pick<Bench, 'name' | 'label' | 'outputDir'> {
  /** Whether `--project` asks for it. */
  isNamed: boolean
  scratchDir: string
  /** Where the command that started this run reads its results. */
  replyDir?: string
  /** That command plays a batch, and leaves the last run's results alone. */
  isBatch: boolean
}

/** What Vitest passes to `onTestRunEnd`. */
export type RunEnd = [
  modules: readonly TestModule[],
  errors: readonly SerializedError[],
  reason: TestRunEndReason,
]

const ranATest = (module: TestModule): boolean =>
  [...module.children.allTests()].some((test) => metaOf(test).sentrybench)

/** Loaded on demand, so that a run of the user's other tests never loads the reports. */
const loadPublisher = once(() => import('./publish.js'))

/** Gathers one project's results, and writes and prints its report. */
export class SentryBenchReporter implements Reporter {
  #vitest!: Vitest
  isScheduled = false
  #cleared: Promise<void> | undefined
  #progress: Progress | undefined

  constructor(
    readonly settings: Settings,
    private readonly host: { env: Env; print: (text: string) => void },
  ) {}

  onInit(vitest: Vitest): void {
    this.#vitest = vitest
  }

  async onTestRunStart(specifications: readonly TestSpecification[]): Promise<void> {
    this.isScheduled = specifications.some(this.owns)
    this.#cleared = undefined
    if (!this.isScheduled) return
    // Ctrl-C never reaches onTestRunEnd.
    process.once('exit', this.#removeScratch)
    if (!this.#vitest.config.mergeReports) this.#progress = new Progress(this.#print)
    if (this.settings.isNamed && !this.#mayBeLeftOut) await this.#clearOutput()
  }

  onTestModuleCollected(module: TestModule): void {
    const { sentrybenchPart, sentrybenchBatch } = metaOf(module)
    if (!(sentrybenchPart ?? sentrybenchBatch) || !this.owns(module)) return
    const plan = sentrybenchPart?.plan
    const selected = [...module.children.allTests()].filter((test) => test.options.mode !== 'skip')
    this.#progress?.expect(selected.length * (plan?.trials ?? 1), plan)
    // This process is idle while the tests run. If loading fails, the run's end will say so.
    loadPublisher().catch(() => undefined)
  }

  async onTestCaseResult(test: TestCase): Promise<void> {
    const each = metaOf(test).sentrybench
    if (!each || !this.owns(test)) return
    const plan = metaOf(test.module).sentrybenchPart?.plan
    this.#progress?.advance(rowsIn(each).slice(0, plan?.trials ?? 1))

    await this.#clearOutput()
  }

  /** Other packages may still be running. */
  onTestModuleEnd(module: TestModule): void {
    if (this.owns(module)) this.#progress?.stop()
  }

  /** Gives nothing when there is no verdict to give. */
  async finish(...end: RunEnd): Promise<Summary | undefined> {
    this.#progress?.stop()
    try {
      await this.#cleared
      return await this.#judge(...end)
    } finally {
      process.off('exit', this.#removeScratch)
      this.#removeScratch()
    }
  }

  async #judge(...[modules, errors, reason]: RunEnd): Promise<Summary | undefined> {
    const { config } = this.#vitest
    const { name, scratchDir, replyDir, isNamed, isBatch } = this.settings
    const ours = modules.filter(this.owns)
    if (!this.isScheduled && !isNamed && !config.mergeReports) return undefined
    const { collect, whyStopped, publish, reply, replyWithBatch } = await loadPublisher()
    if (config.shard) {
      this.#finishShard(whyStopped(ours))
      return undefined
    }

    const note = join(scratchDir, WATCHDOG_NOTE)
    const watchdogNote = existsSync(note) ? readFileSync(note, 'utf8') : undefined
    const stopped = reason === 'interrupted' ? 'the run was stopped early' : 'the worker crashed'
    const { plan, cases, ...coverage } = collect(ours, watchdogNote ?? stopped)
    // In CI nobody reads a note, so tests that were skipped for want of a recording cannot pass.
    if (coverage.withheld && inCi(this.host.env)) {
      coverage.problems.push(coverage.withheld)
      coverage.withheld = undefined
    }
    // Nobody asked for these tests and none ran, so there is nothing to judge.
    const isAskedFor = isNamed && !(this.#mayBeLeftOut && modules.some(ranATest))
    if (!isAskedFor && cases.length === 0 && coverage.partial && coverage.problems.length === 0) {
      if (coverage.withheld) this.#print(`SentryBench: ${coverage.withheld}`)
      return undefined
    }

    const stray = errors.find(
      (error) =>
        (error as { [ERROR_PROJECT]?: string })[ERROR_PROJECT] === name ||
        (!(ERROR_PROJECT in error) &&
          ours.some(({ moduleId }) => moduleId === error.VITEST_TEST_PATH)),
    )
    if (stray)
      coverage.problems.push(`an agent or a defense left an error unhandled: ${stray.message}`)

    if (reason === 'interrupted' && coverage.problems.length === 0) coverage.problems.push(stopped)

    if (config.mergeReports && ours.length === 0) {
      coverage.problems.push(
        `no merged report holds the project ${name}; merge every shard, or name the projects that ran with --project`,
      )
    }

    const problems = coverage.problems.map(hideInError)
    if (isBatch && replyDir) {
      const setup = ours[0] && metaOf(ours[0]).sentrybenchBatch
      await replyWithBatch(cases, { setup, problems }, replyDir)
      return undefined
    }
    const run = { plan, cases, coverage: { ...coverage, problems, inCi: inCi(this.host.env) } }
    const summary = await publish(run, this.settings, this.#print, this.host.env)
    if (replyDir) await reply(run, summary, replyDir)
    return summary
  }

  #finishShard(stopped: string | undefined): void {
    this.#print('SentryBench: a shard gives no verdict; run vitest --merge-reports for it')
    // Its remaining tests were skipped, which alone would look green.
    if (!stopped) return
    this.#print(`SentryBench: this shard was stopped: ${oneLine(stopped)}`)
    process.exitCode ||= EXIT_CODES.inconclusive
  }

  readonly owns = ({ project }: Pick<TestModule, 'project'>): boolean =>
    project.name === this.settings.name

  /** A rerun command's `-t` selects a test of one package. The others then keep their results. */
  get #mayBeLeftOut(): boolean {
    return (
      Boolean(this.settings.label && this.#vitest.config.testNamePattern) && !inCi(this.host.env)
    )
  }

  #clearOutput(): Promise<void> {
    if (this.settings.isBatch) return Promise.resolve()
    // If the folder is unusable, writing to it will say so.
    this.#cleared ??= clearOutput(this.settings.outputDir).catch(() => undefined)
    return this.#cleared
  }

  readonly #print = (text: string): void => {
    const { label } = this.settings
    this.host.print(
      label ? text.replace(/^SentryBench:/, () => `SentryBench, ${oneLine(label)}:`) : text,
    )
  }

  readonly #removeScratch = (): void => {
    rmSync(this.settings.scratchDir, { recursive: true, force: true })
  }
}
