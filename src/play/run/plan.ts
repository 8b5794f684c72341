import { dirname, relative } from 'node:path'
import type { Env, Scenario } from '../../core/index.js'
import {
  InputError,
  namesOf,
  scenarioHash,
  sha256,
  toSavedTool,
  VERSIONS,
  whyUnwritable,
} from '../../core/index.js'
import type { RunPlan } from '../../verdict/index.js'
import {
  baselinePath,
  checkGateNames,
  DEFAULT_BASELINE_TRIALS,
  loadReference,
} from '../../verdict/index.js'
import { BUNDLED } from '../scenarios/load.js'
import { type Settings } from './config.js'
import { costSettingsOf } from './cost-settings.js'
import type { FoundConfig } from './find-config.js'
import type { BaselineJob } from './job.js'
import { type Case, casesOf, type Suite, sampleOf } from './suite.js'

/** A run that ends in a verdict. */
export interface Planned extends Pick<Suite, 'settings' | 'pack'> {
  cases: Case[]
  plan: RunPlan
  planHash: string
}

/** It includes the commit that CI names, since an agent may run code that the config does not import. */
function hashOf(plan: RunPlan, scenarios: readonly Scenario[], env: Env): string {
  const commit = env.GITHUB_SHA ?? env.CI_COMMIT_SHA
  const hashes = scenarios.map((each) => [each.id, scenarioHash(each)])
  return sha256(
    JSON.stringify([{ ...plan, recordingsDir: '', costSettings: undefined }, hashes, commit]),
  )
}

function trialsFor({ trials, gate }: Settings, baseline?: BaselineJob): number {
  if (!baseline) return trials
  return baseline.trials ?? (gate.exact ? 1 : DEFAULT_BASELINE_TRIALS)
}

export interface PlanOptions extends FoundConfig {
  env: Env
  /** Set when the run is to record a baseline. */
  job?: BaselineJob
  /** A hash of the config and the code that it imports. */
  sources?: string
}

/** The baseline's path from here. Throws if the run would pay for a baseline that it cannot save. */
export function writable(baseline: string): string {
  const problem = whyUnwritable(dirname(baseline), 'gate.baseline')
  if (problem) throw new InputError(`the baseline's folder ${problem}`)
  return relative('.', baseline)
}

export async function planRun(suite: Suite, options: PlanOptions): Promise<Planned> {
  const { file, root, configName, env, job, sources } = options
  const { settings, pack, warnings } = suite
  const { agents, defenses, gate } = settings
  const scenarios = sampleOf(suite)
  const isSample = scenarios.length < suite.scenarios.length
  if (job && isSample)
    throw new InputError(`${configName}: a baseline needs the whole bank; take out sample`)
  const names = {
    agent: namesOf(agents),
    defense: namesOf(defenses),
    scenario: suite.scenarios.map(({ id }) => id),
  }
  checkGateNames(gate, names, configName)

  const plan: RunPlan = {
    agents: agents.map(({ name, description }) => ({ name, description })),
    defenses: names.defense,
    variants: defenses.flatMap(({ name, variant }) =>
      variant ? { ...variant, defense: name } : [],
    ),
    scenarios: scenarios.length,
    bundledBank: settings.scenarios.includes(BUNDLED) || undefined,
    sampledFrom: isSample ? suite.scenarios.length : undefined,
    trials: trialsFor(settings, job),
    seed: settings.seed,
    pack: pack.name,
    tools: pack.tools.map(toSavedTool),
    rules: pack.rules.length > 0 ? [...pack.rules] : undefined,
    versions: VERSIONS,
    recordingsDir: relative(process.cwd(), settings.recordings.dir),
    gate,
    reference: job ? undefined : await loadReference(gate, root, env),
    noConfig: !file || undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    sources,
    costSettings: costSettingsOf(settings, env),
    recordsBaseline: job && writable(baselinePath(gate, root)),
  }
  const cases = casesOf(agents, defenses, scenarios)
  return { settings, pack, cases, plan, planHash: hashOf(plan, scenarios, env) }
}
