import { join } from 'node:path'
import { beforeAll, inject, type TestContext, TestRunner, test, vi } from 'vitest'
import type { Fault } from '../../record/episode.js'
import { scenarioHash } from '../../record/scenario-hash.js'
import type { CellName } from '../../results/figures/cell.js'
import { isUserFault } from '../../results/gate/health.js'
import { type RunPlan, rulesOf } from '../../results/plan.js'
import { rerunCommands, testName } from '../../results/test-names.js'
import { type Case, type Planned, planRun } from '../../run/plan.js'
import { playCase } from '../../run/play-case.js'
import { EpisodePool } from '../../run/pool.js'
import { InputError } from '../../util/errors.js'
import { printable } from '../../util/text.js'
import type { Env } from '../../util/validate.js'
import type { OurMeta, WorkerSettings } from '../protocol.js'
import { openSpool } from '../spool.js'
import { bareError } from './bare-error.js'
import { conclude } from './conclude.js'
import { startWatchdog, WATCHDOG_NOTE } from './watchdog.js'

// Each episode has its own deadline; and a retry would turn fail-then-pass into a pass.
const TEST_OPTIONS = { concurrent: true, timeout: 0, retry: 0, repeats: 0 }

const cellOf = ({ agent, defense }: Case): CellName => ({
  agent: agent.name,
  defense: defense.name,
})
const nameOf = (each: Case): string => testName(cellOf(each), each.scenario.id)

function whyRed({ gate, reference }: RunPlan, id: string): string {
  if (gate.mustPass.includes(id)) return 'gate.mustPass names this scenario'
  return reference
    ? 'it is not in the baseline, so it must pass; to accept it: npx sentrybench baseline'
    : "to accept today's failures and catch new ones: npx sentrybench baseline"
}

function defineTests(
  { settings, pack, cases, plan }: Planned,
  own: Case[],
  worker: WorkerSettings,
  env: Env,
): void {
  const rerunCommand = rerunCommands(cases.map(nameOf))
  const ruleFor = rulesOf(plan)
  const spool = openSpool(worker.scratchDir)
  const pool = new EpisodePool(settings, pack, env, worker.withheld)

  async function runCase(each: Case, context: TestContext): Promise<void> {
    const meta = context.task.meta as OurMeta
    meta.sentrybenchStopped = pool.reasonToStop(each)
    if (meta.sentrybenchStopped) context.skip('the run was stopped')

    const { id } = each.scenario
    const rule = ruleFor(cellOf(each), id, scenarioHash(each.scenario))
    const played = await playCase(pool, each, rule, settings.trials, worker.job)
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
      rows: trials.map(({ row }) => row),
      ledgers: worker.sharded ? lines : spool(lines),
    }
    await conclude(context, played, {
      whyRed: whyRed(plan, id),
      wording: pack.wording,
      rerun: () => rerunCommand(nameOf(each)),
    })
  }

  vi.setConfig({ maxConcurrency: settings.concurrency })
  beforeAll(() => startWatchdog(settings.timeoutMs, join(worker.scratchDir, WATCHDOG_NOTE)))
  for (const each of own) test(nameOf(each), TEST_OPTIONS, (context) => runCase(each, context))
}

/** Called by each generated test file, with its number and ways to import the two virtual modules. */
export async function defineSuite(
  part: number,
  importConfig: () => Promise<{ default?: unknown }>,
  importSources: () => Promise<{ default: string }>,
): Promise<void> {
  const worker = inject('sentrybench')
  try {
    if (worker.configProblem) throw new InputError(worker.configProblem)
    const meta = TestRunner.getCurrentSuite().file.meta as OurMeta
    const config = (await importConfig()).default
    const sources = worker.sharded ? (await importSources()).default : ''
    // Read after the config has loaded, since a config may set variables itself.
    const env = { ...process.env }
    const onScenarioFiles = (files: string[]): void => {
      meta.sentrybenchScenarioFiles = files
    }
    const planned = await planRun(config, {
      ...worker,
      env,
      ...(worker.watching && { onScenarioFiles }),
    })
    const { plan, cases } = planned
    const planHash = `${planned.planHash} ${sources}`
    const { parts } = worker
    const own = cases.filter(({ index }) => index % parts === part - 1)

    defineTests(planned, own, worker, env)
    meta.sentrybenchPart = { plan, planHash, part, parts }
  } catch (error) {
    throw error instanceof InputError ? bareError(error.name, printable(error.message)) : error
  }
}
