import { modeFromEnv } from '../../agents/index.js'
import type { Env } from '../../core/index.js'
import { namesOf } from '../../core/index.js'
import type { CostSettings } from '../../verdict/index.js'
import type { Settings } from './config.js'

/** What the plan keeps of the budget and the recordings mode, if either limits the run. */
export function costSettingsOf(
  { agents, budget, recordings }: Settings,
  env: Env,
): CostSettings | undefined {
  const limits = {
    budget: (budget.maxUsd ?? budget.maxTokens) !== undefined,
    replay: (modeFromEnv(env) ?? recordings.mode) === 'replay',
  }
  if (!limits.budget && !limits.replay) return undefined
  const modelFree = namesOf(agents.filter(({ callsNoModel }) => callsNoModel))
  return { ...limits, modelFree }
}
