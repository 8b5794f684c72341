export { toMessages } from './agents/index.js'

import { selectPack } from './benchmark/index.js'
import type { Episode, Scenario } from './core/index.js'
import {
  BUNDLED,
  type EpisodeOptions,
  type LoadOptions,
  loadScenariosWith,
  runOneEpisode,
  type ScenarioSource,
} from './play/index.js'

export {
  type Agent,
  type AgentContext,
  anthropicAgent,
  azureAgent,
  ContentFilteredError,
  commandAgent,
  defineAgent,
  httpAgent,
  importTools,
  openaiAgent,
  openaiCompatibleAgent,
  recordHandoff,
  wrapTools,
} from './agents/index.js'
export {
  ablation,
  caution,
  defaultTools,
  referenceAgent,
  tgcc,
  thresholdSweep,
} from './benchmark/index.js'
export type { Episode, Scenario } from './core/index.js'
export { type Detection, defineTool, type Tool, ToolError } from './core/index.js'
export {
  type Defense,
  type DefenseContext,
  defineDefense,
  detectInjection,
  enforce,
  type GateDecision,
  lifeline,
  none,
  type ToolCall,
} from './defenses/index.js'
export { type Config, defineConfig, defineScenario, loadRules } from './play/index.js'
export type { RuleInput as Rule, ScenarioInput } from './rules/index.js'
export type { PublicSummary as Summary } from './verdict/index.js'

/** Plays one scenario. It rejects only on bad options: a failing agent gives an errored episode. */
export function runEpisode(options: EpisodeOptions): Promise<Episode> {
  return runOneEpisode(options, selectPack)
}

/** Loads and checks scenarios. With no source, it loads the bundled bank. */
export function loadScenarios(
  sources: ScenarioSource | readonly ScenarioSource[] = BUNDLED,
  options: LoadOptions = {},
): Promise<Scenario[]> {
  return loadScenariosWith(sources, options, selectPack)
}
