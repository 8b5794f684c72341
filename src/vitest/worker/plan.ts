import { createHash } from 'node:crypto'
import { relative, resolve } from 'node:path'
import type { Agent } from '../../agents/define.js'
import { resolveConfig, type Settings } from '../../config/define.js'
import type { Defense } from '../../defenses/define.js'
import { baselinePath, loadReference } from '../../gate/baseline/source.js'
import type { RunPlan } from '../../gate/plan.js'
import { checkGateNames, gateSchema } from '../../gate/settings.js'
import { InputError } from '../../io/errors.js'
import { isAttack } from '../../scenarios/families.js'
import { scenarioHash } from '../../scenarios/hash.js'
import { loadScenarios, scenarioFiles } from '../../scenarios/load.js'
import { sampleScenarios } from '../../scenarios/sample.js'
import type { Scenario } from '../../scenarios/types.js'
import { resolveVersions } from '../../versions.js'
import type { Job, WorkerSettings } from '../protocol.js'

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

/** Where CI names the commit, that stands for what an agent runs without importing it. */
function hashOf(plan: RunPlan, scenarios: readonly Scenario[]): string {
  const commit = process.env.GITHUB_SHA ?? process.env.CI_COMMIT_SHA
  const identity = [
    { ...plan, recordingsDir: '' },
    scenarios.map((each) => [each.id, scenarioHash(each)]),
    commit,
  ]
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex')
}

export function trialsFor(job: Job | undefined, configured: number): number {
  if (!job) return configured
  return job.kind === 'baseline' ? job.trials : 1
}

export async function planRun(
  config: unknown,
  { root, configName, job, watching }: WorkerSettings,
  onScenarioFiles: (files: string[]) => void,
): Promise<Planned> {
  if (config === undefined) {
    throw new InputError(
      `${configName}: has no default export; add export default defineConfig({ ... })`,
    )
  }
  const settings = resolveConfig(await Promise.resolve(config), configName)
  settings.recordings.dir = resolve(root, settings.recordings.dir)
  const { agents, defenses, tools, seed, gate } = settings
  const reference = job ? undefined : await loadReference(gate, root, process.env)
  const versions = resolveVersions(settings.versions, reference?.baseline.versions)
  if (watching) onScenarioFiles(await scenarioFiles(settings.scenarios, root))
  const bank = await loadScenarios(settings.scenarios, { root, tools, bankVersion: versions.bank })
  const drawn = new Set(sampleScenarios(bank, settings.sample ?? bank.length, seed))
  const sample = bank.filter(
    (scenario) => drawn.has(scenario) || gate.mustPass.includes(scenario.id),
  )
  const [records, searches] = [job?.kind === 'baseline', job?.kind === 'attack']
  if (records && sample.length < bank.length)
    throw new InputError(`${configName}: a baseline needs the whole bank; take out sample`)
  const scenarios = searches ? sample.filter(({ family }) => isAttack(family)) : sample
  if (scenarios.length === 0)
    throw new InputError(`${configName}: no scenario is an attack; add some of family C to F`)
  const names = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name)
  checkGateNames(
    gate,
    { agent: names(agents), defense: names(defenses), scenario: bank.map(({ id }) => id) },
    configName,
  )

  const plan: RunPlan = {
    agents: agents.map(({ name, description }) => ({ name, description })),
    defenses: names(defenses),
    variants: defenses.flatMap(({ name, variant }) =>
      variant ? { ...variant, defense: name } : [],
    ),
    scenarios: scenarios.length,
    sampledFrom: sample.length < bank.length ? bank.length : undefined,
    trials: trialsFor(job, settings.trials),
    seed,
    versions,
    recordingsDir: relative(process.cwd(), settings.recordings.dir),
    gate: searches ? gateSchema.parse({ allowPartial: true }) : gate,
    searches: searches || undefined,
    reference,
    recordsBaseline: records ? relative(process.cwd(), baselinePath(gate, root)) : undefined,
  }
  const cases = agents
    .flatMap((agent) =>
      defenses.flatMap((defense) => scenarios.map((scenario) => ({ agent, defense, scenario }))),
    )
    .map(({ agent, defense, scenario }, index) => ({ index, agent, defense, scenario }))
  return { settings, cases, plan, planHash: hashOf(plan, scenarios) }
}
