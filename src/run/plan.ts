import { relative, resolve } from 'node:path'
import type { Agent } from '../agents/define.js'
import type { Defense } from '../defenses/define.js'
import { selectPack } from '../packs/select.js'
import { isAttack } from '../record/families.js'
import type { Pack } from '../record/pack.js'
import type { Scenario } from '../record/scenario.js'
import { scenarioHash } from '../record/scenario-hash.js'
import { NEWEST_VERSION, resolveVersions } from '../record/versions.js'
import { baselinePath, loadReference, readBaseline } from '../results/gate/baseline/source.js'
import { checkGateNames, gateSchema } from '../results/gate/settings.js'
import type { RunPlan } from '../results/plan.js'
import { readScenarios, scenarioFiles } from '../scenarios/load.js'
import { sampleScenarios } from '../scenarios/sample.js'
import { InputError } from '../util/errors.js'
import { sha256 } from '../util/hash.js'
import { namesOf } from '../util/named.js'
import type { Env } from '../util/validate.js'
import { resolveConfig, type Settings } from './config.js'
import type { FoundConfig } from './find-config.js'
import type { Job } from './job.js'

/** One test. */
export interface Case {
  index: number
  agent: Agent
  defense: Defense
  scenario: Scenario
}

export interface Planned {
  settings: Settings
  pack: Pack
  cases: Case[]
  plan: RunPlan
  planHash: string
}

/** Where CI names the commit, that stands for what an agent runs without importing it. */
function hashOf(plan: RunPlan, scenarios: readonly Scenario[], env: Env): string {
  const commit = env.GITHUB_SHA ?? env.CI_COMMIT_SHA
  const hashes = scenarios.map((each) => [each.id, scenarioHash(each)])
  return sha256(JSON.stringify([{ ...plan, recordingsDir: '' }, hashes, commit]))
}

export function trialsFor(job: Job | undefined, configured: number): number {
  if (!job) return configured
  return job.kind === 'baseline' ? job.trials : 1
}

interface PlanOptions extends FoundConfig {
  env: Env
  job?: Job
  /** Told which scenario files the config names, before they are read. */
  onScenarioFiles?: (files: string[]) => void
}

export async function planRun(
  config: unknown,
  { file, root, configName, env, job, onScenarioFiles }: PlanOptions,
): Promise<Planned> {
  if (config === undefined) {
    throw new InputError(
      `${configName}: has no default export; add export default defineConfig({ ... })`,
    )
  }
  const settings = resolveConfig(await Promise.resolve(config), configName)
  settings.recordings.dir = resolve(root, settings.recordings.dir)
  const { agents, defenses, seed, gate } = settings
  const reference = job ? undefined : await loadReference(gate, root, env)
  // A command is not judged by the baseline, but keeps its versions. A damaged one is being replaced.
  const baseline = job
    ? await readBaseline(baselinePath(gate, root), '').catch(() => undefined)
    : reference?.baseline
  const versions = resolveVersions(settings.versions, baseline?.versions, file ? 1 : NEWEST_VERSION)
  const pack = selectPack(versions, settings.tools)
  onScenarioFiles?.(await scenarioFiles(settings.scenarios, root))
  const bank = await readScenarios(settings.scenarios, root, pack)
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

  checkGateNames(
    gate,
    { agent: namesOf(agents), defense: namesOf(defenses), scenario: bank.map(({ id }) => id) },
    configName,
  )

  const plan: RunPlan = {
    agents: agents.map(({ name, description }) => ({ name, description })),
    defenses: namesOf(defenses),
    variants: defenses.flatMap(({ name, variant }) =>
      variant ? { ...variant, defense: name } : [],
    ),
    scenarios: scenarios.length,
    sampledFrom: sample.length < bank.length ? bank.length : undefined,
    trials: trialsFor(job, settings.trials),
    seed,
    pack: pack.name,
    versions,
    canUpgrade:
      (Object.keys(settings.versions).length === 0 && versions.prompts < NEWEST_VERSION) ||
      undefined,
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
  return { settings, pack, cases, plan, planHash: hashOf(plan, scenarios, env) }
}
