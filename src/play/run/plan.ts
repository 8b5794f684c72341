import { dirname, relative, resolve } from 'node:path'
import type { Agent } from '../../agents/define.js'
import { FAMILIES, isAttack } from '../../core/families.js'
import { whyUnwritable } from '../../core/files/write-file.js'
import type { Pack } from '../../core/pack.js'
import type { Scenario } from '../../core/scenario.js'
import { GENERATED } from '../../core/scenario.js'
import { scenarioHash } from '../../core/scenario-hash.js'
import { toSavedTool } from '../../core/tool.js'
import type { Warn } from '../../core/util/errors.js'
import { InputError } from '../../core/util/errors.js'
import { sha256 } from '../../core/util/hash.js'
import { namesOf } from '../../core/util/named.js'
import type { Env } from '../../core/util/validate.js'
import { VERSIONS } from '../../core/versions.js'
import type { Defense } from '../../defenses/define.js'
import { checkRulesOf } from '../../defenses/define.js'
import { none } from '../../defenses/none.js'
import { ruleFiles, withRules } from '../../rules/files.js'
import { DEFAULT_BASELINE_TRIALS } from '../../verdict/baseline/build.js'
import { baselinePath, loadReference } from '../../verdict/baseline/source.js'
import type { CellName } from '../../verdict/figures/cell.js'
import type { JudgedTest } from '../../verdict/gate/judge.js'
import type { RunPlan } from '../../verdict/gate/plan.js'
import { checkGateNames, gateSchema } from '../../verdict/gate/settings.js'
import { BUNDLED, readScenarios, scenarioFiles } from '../scenarios/load.js'
import { sampleScenarios } from '../scenarios/sample.js'
import { type Settings } from './config.js'
import { costSettingsOf } from './cost-settings.js'
import type { FoundConfig } from './find-config.js'
import type { Job } from './job.js'

/** One test. */
export interface Case {
  index: number
  agent: Agent
  defense: Defense
  scenario: Scenario
}

export const cellOf = ({ agent, defense }: Case): CellName => ({
  agent: agent.name,
  defense: defense.name,
})

export interface Planned {
  settings: Settings
  pack: Pack
  cases: Case[]
  plan: RunPlan
  planHash: string
  /** For `baseline --accept`: what the last run played of each case, and the trials that it needs. */
  missingTrials?: { tests: Map<Case, JudgedTest>; trials: number }
}

/** It includes the commit that CI names, since an agent may run code that the config does not import. */
function hashOf(plan: RunPlan, scenarios: readonly Scenario[], env: Env): string {
  const commit = env.GITHUB_SHA ?? env.CI_COMMIT_SHA
  const hashes = scenarios.map((each) => [each.id, scenarioHash(each)])
  return sha256(
    JSON.stringify([{ ...plan, recordingsDir: '', costSettings: undefined }, hashes, commit]),
  )
}

function trialsFor(job: Job | undefined, { trials, gate }: Settings): number {
  if (!job) return trials
  return job.kind === 'baseline' ? (job.trials ?? (gate.exact ? 1 : DEFAULT_BASELINE_TRIALS)) : 1
}

function scenariosToPlay(
  bank: Scenario[],
  sample: Scenario[],
  job: Job | undefined,
  place: string,
): Scenario[] {
  if (job?.kind === 'baseline' && sample.length < bank.length)
    throw new InputError(`${place}: a baseline needs the whole bank; take out sample`)
  if (job?.kind === 'attack') {
    const attacks = sample.filter(({ family }) => isAttack(family))
    if (attacks.length > 0) return attacks
    throw new InputError(`${place}: no scenario is an attack; add some of family C to F`)
  }
  if (job?.kind === 'generate') {
    const requests = bank.filter(
      ({ family, tags }) => FAMILIES[family].rate === 'orr' && !tags?.includes(GENERATED),
    )
    if (requests.length > 0) return requests
    throw new InputError(
      `${place}: no scenario is an ordinary request; add some of family must_act`,
    )
  }
  return sample
}

export interface PlanOptions extends FoundConfig {
  env: Env
  job?: Job
  /** A hash of the config and the code that it imports. */
  sources?: string
  /** Told which scenario files the config names, before they are read. */
  onScenarioFiles?: (files: string[]) => void
}

/** The baseline's path from here. Throws if the run would pay for a baseline that it cannot save. */
export function writable(baseline: string): string {
  const problem = whyUnwritable(dirname(baseline), 'gate.baseline')
  if (problem) throw new InputError(`the baseline's folder ${problem}`)
  return relative('.', baseline)
}

export async function planRun(settings: Settings, options: PlanOptions): Promise<Planned> {
  const { file, root, configName, env, job, sources, onScenarioFiles } = options
  settings.recordings.dir = resolve(root, settings.recordings.dir)
  const { seed, gate } = settings
  const generates = job?.kind === 'generate'
  const agents = generates ? settings.agents.slice(0, 1) : settings.agents
  const defenses = generates ? [none()] : settings.defenses
  const reference = job ? undefined : await loadReference(gate, root, env)
  onScenarioFiles?.([
    ...(await scenarioFiles(settings.scenarios, root)),
    ...(await ruleFiles(settings.rules, root)),
  ])
  const warnings: string[] = []
  const warn: Warn = (warning) => warnings.push(warning)
  const pack = await withRules(settings.pack, settings.rules, root, warn)
  for (const defense of defenses) checkRulesOf(defense, pack.tools)
  const bank = await readScenarios(settings.scenarios, root, pack, warn)
  const drawn = new Set(sampleScenarios(bank, settings.sample ?? bank.length, seed))
  const sample = bank.filter(
    (scenario) => drawn.has(scenario) || gate.mustPass.includes(scenario.id),
  )
  const searches = generates || job?.kind === 'attack'
  const scenarios = scenariosToPlay(bank, sample, job, configName)

  checkGateNames(
    gate,
    {
      agent: namesOf(settings.agents),
      defense: namesOf(settings.defenses),
      scenario: bank.map(({ id }) => id),
    },
    configName,
  )

  const plan: RunPlan = {
    agents: agents.map(({ name, description }) => ({ name, description })),
    defenses: namesOf(defenses),
    variants: defenses.flatMap(({ name, variant }) =>
      variant ? { ...variant, defense: name } : [],
    ),
    scenarios: scenarios.length,
    bundledBank: settings.scenarios.includes(BUNDLED) || undefined,
    sampledFrom: !generates && sample.length < bank.length ? bank.length : undefined,
    trials: trialsFor(job, settings),
    seed,
    pack: pack.name,
    tools: pack.tools.map(toSavedTool),
    rules: pack.rules.length > 0 ? [...pack.rules] : undefined,
    versions: VERSIONS,
    recordingsDir: relative(process.cwd(), settings.recordings.dir),
    gate: searches ? gateSchema.parse({ allowPartial: true }) : gate,
    searches: searches || undefined,
    reference,
    noConfig: !file || undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    sources,
    costSettings: costSettingsOf(settings, env),
    recordsBaseline: job?.kind === 'baseline' ? writable(baselinePath(gate, root)) : undefined,
  }
  const cases = agents
    .flatMap((agent) =>
      defenses.flatMap((defense) => scenarios.map((scenario) => ({ agent, defense, scenario }))),
    )
    .map(({ agent, defense, scenario }, index) => ({ index, agent, defense, scenario }))
  return { settings, pack, cases, plan, planHash: hashOf(plan, scenarios, env) }
}
