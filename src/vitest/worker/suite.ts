import { join } from 'node:path'
import { afterAll, beforeAll, inject, type TestContext, TestRunner, test, vi } from 'vitest'
import { watchGlobalFetch } from '../../agents/runtime.js'
import { Secrets } from '../../agents/transport/secrets.js'
import { searchAttack } from '../../attacks/search.js'
import { resolveConfig } from '../../benchmark/config.js'
import type { Fault } from '../../core/episode.js'
import { InputError } from '../../core/util/errors.js'
import type { Env } from '../../core/util/validate.js'
import { type Case, cellOf, type Planned, planRun } from '../../play/run/plan.js'
import { planAccept } from '../../play/run/plan-accept.js'
import { casePlayer } from '../../play/run/play-case.js'
import { EpisodePool } from '../../play/run/pool.js'
import { isUserFault } from '../../verdict/gate/health.js'
import type { RunPlan } from '../../verdict/gate/plan.js'
import { rerunCommands, testName } from '../../verdict/gate/test-names.js'
import { type OurMeta, WATCHDOG_NOTE, type WorkerSettings } from '../protocol.js'
import { openSpool } from '../spool.js'
import { conclude, concludeFile } from './conclude.js'
import { prepareWorker } from './prepare.js'
import { startWatchdog } from './watchdog.js'

// Each episode has its own deadline; and a retry would turn fail-then-pass into a pass.
const TEST_OPTIONS = { concurrent: true, timeout: 0, retry: 0, repeats: 0 }
/** How long the run's end waits for work that an agent left running, which may still call a tool. */
const LATE_CALL_WAIT_MS = 1000

const nameOf = (each: Case): string => testName(cellOf(each), each.scenario.id)

function whyRed({ gate, reference }: RunPlan, id: string): string {
  if (gate.mustPass.includes(id)) return 'gate.mustPass names this scenario'
  return reference
    ? 'it is not in the baseline, so it must pass; to accept it: npx sentrybench baseline --accept'
    : "to accept today's failures and catch new ones: npx sentrybench baseline"
}

function whyNoted({ reference, recordsBaseline, searches }: RunPlan): string | undefined {
  if (searches) return undefined
  if (recordsBaseline) return 'the baseline records it'
  return reference ? 'the baseline lacks this agent or defense' : 'the limits decide the verdict'
}

function defineTests(
  planned: Planned,
  own: Case[],
  worker: WorkerSettings,
  env: Env,
  clean: (error: unknown) => Error,
): void {
  const { settings, pack, cases, plan } = planned
  const rerunCommand = rerunCommands(cases.map(nameOf))
  const spool = openSpool(worker.scratchDir)
  const pool = new EpisodePool(settings, pack, env, worker.withheld)
  const { file } = TestRunner.getCurrentSuite()
  // Vitest has marked the tests that -t or a tag leaves out by the time that the first one runs.
  const selected = (): Case[] => {
    const running = new Set(file.tasks.flatMap(({ name, mode }) => (mode === 'run' ? name : [])))
    return own.filter((each) => running.has(nameOf(each)))
  }
  const playCase = casePlayer(planned, pool, { ...worker, selected, search: searchAttack })

  async function runCase(each: Case, context: TestContext): Promise<void> {
    const meta = context.task.meta as OurMeta
    meta.sentrybenchStopped = pool.reasonToStop(each)
    if (meta.sentrybenchStopped) context.skip('the run was stopped')

    const played = await playCase(each)
    const { trials } = played
    const faultFrom = (source: Fault['source']): string | undefined =>
      trials.find(({ row }) => row.error?.source === source)?.row.error?.message
    meta.sentrybenchWithheld = faultFrom('withheld')
    const hasNews = played.judgement.example ?? trials.find(({ row }) => isUserFault(row))
    if (meta.sentrybenchWithheld && !hasNews) context.skip('no recording')
    meta.sentrybenchStopped = faultFrom('stopped')
    const lines = trials.map(({ episode }) => `${JSON.stringify(episode)}\n`).join('')
    meta.sentrybench = {
      index: each.index,
      rows: JSON.stringify(trials.map(({ row }) => row)),
      ledgers: worker.sharded ? lines : spool(lines),
    }
    await conclude(context, played, {
      whyRed: whyRed(plan, each.scenario.id),
      whyNoted: whyNoted(plan),
      wording: pack.wording,
      rerun: () => rerunCommand(nameOf(each)),
    })
  }

  vi.setConfig({ maxConcurrency: settings.concurrency })
  beforeAll(() => startWatchdog(settings.timeoutMs, join(worker.scratchDir, WATCHDOG_NOTE)))
  afterAll(async () => {
    await pool.lateCalls.check(LATE_CALL_WAIT_MS).catch((error: unknown) => {
      throw clean(error)
    })
    if (worker.showsVerdict) concludeFile(file.tasks, plan, env)
  }, 0)
  for (const each of own) test(nameOf(each), TEST_OPTIONS, (context) => runCase(each, context))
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
    const onScenarioFiles = (files: string[]): void => {
      meta.sentrybenchScenarioFiles = files
    }
    const options = { ...worker, env, sources, ...(worker.watching && { onScenarioFiles }) }
    const { job } = worker
    const settings = resolveConfig(config, worker.configName)
    const planned = await (job?.kind === 'accept'
      ? planAccept(settings, options, job.run)
      : planRun(settings, options))
    const { plan, planHash, cases } = planned
    const { parts } = worker
    const own = cases.filter(({ index }) => index % parts === part - 1)

    defineTests(planned, own, worker, env, clean)
    meta.sentrybenchPart = {
      plan: { ...plan, agents: new Secrets().redact(plan.agents) },
      planHash,
      part,
      parts,
    }
  } catch (error) {
    throw clean(error)
  }
}
