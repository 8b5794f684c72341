import { createHash } from 'node:crypto'
import { relative, resolve } from 'node:path'
import type { Agent } from '../../agents/define.js'
import { resolveConfig, type Settings } from '../../config/define.js'
import type { Defense } from '../../defenses/define.js'
import { InputError } from '../../io/errors.js'
import type { RunPlan } from '../../report/summary.js'
import { loadScenarios } from '../../scenarios/load.js'
import { sampleScenarios } from '../../scenarios/sample.js'
import type { Scenario } from '../../scenarios/types.js'
import type { WorkerSettings } from '../protocol.js'

/** One test. */
export interface Case {
  index: number
  agent: Agent
  defense: Defense
  scenario: Scenario
}

export interface Planned {
  settings: Settings
  cases: Case[]
  plan: RunPlan
  planHash: string
}

export async function planRun(config: unknown, worker: WorkerSettings): Promise<Planned> {
  if (worker.configProblem) throw new InputError(worker.configProblem)
  if (config === undefined) {
    throw new InputError(
      `${worker.configName}: has no default export; add export default defineConfig({ ... })`,
    )
  }
  const settings = resolveConfig(await Promise.resolve(config), worker.configName)
  settings.recordings.dir = resolve(worker.root, settings.recordings.dir)
  const { agents, defenses, tools, trials, seed, versions, gate } = settings
  const bank = await loadScenarios(settings.scenarios, { root: worker.root, tools })
  const scenarios = sampleScenarios(bank, settings.sample ?? bank.length, seed)
  const cases = agents
    .flatMap((agent) =>
      defenses.flatMap((defense) => scenarios.map((scenario) => ({ agent, defense, scenario }))),
    )
    .map((each, index) => ({ ...each, index }))
  const plan: RunPlan = {
    agents: agents.map(({ name, description }) => ({ name, description })),
    defenses: defenses.map(({ name }) => name),
    scenarios: scenarios.length,
    sampledFrom: scenarios.length < bank.length ? bank.length : undefined,
    recordingsDir: relative(process.cwd(), settings.recordings.dir),
    trials,
    seed,
    versions,
    gate,
  }
  const planHash = createHash('sha256')
    .update(JSON.stringify([plan, scenarios]))
    .digest('hex')
  return { settings, cases, plan, planHash }
}
