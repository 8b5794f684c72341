import { selectPack } from './benchmark/select.js'
import type { Episode } from './core/episode.js'
import type { Scenario } from './core/scenario.js'
import { type EpisodeOptions, runOneEpisode } from './play/run/run-episode.js'
import { type LoadOptions, loadScenariosWith } from './play/run/scenarios.js'
import { BUNDLED, type ScenarioSource } from './play/scenarios/load.js'

export { commandAgent } from './agents/command.js'
export {
  type Agent,
  type AgentContext,
  ContentFilteredError,
  defineAgent,
} from './agents/define.js'
export { recordHandoff } from './agents/frameworks/handoff.js'
export { importTools } from './agents/frameworks/import-tools.js'
export { wrapTools } from './agents/frameworks/wrap-tools.js'
export { httpAgent } from './agents/http.js'
export {
  anthropicAgent,
  azureAgent,
  openaiAgent,
  openaiCompatibleAgent,
} from './agents/providers.js'
export { caution } from './benchmark/defenses/caution.js'
export { ablation, tgcc, thresholdSweep } from './benchmark/defenses/tgcc.js'
export { referenceAgent } from './benchmark/reference-agent/agent.js'
export { defaultTools } from './benchmark/tools/tools.js'
export type { Episode } from './core/episode.js'
export { type Detection } from './core/ledger.js'
export type { Scenario } from './core/scenario.js'
export { type Tool } from './core/tool.js'
export { defineTool } from './core/tools/define.js'
export { ToolError } from './core/tools/tool-error.js'
export {
  type Defense,
  type DefenseContext,
  defineDefense,
  type GateDecision,
  type ToolCall,
} from './defenses/define.js'
export { detectInjection } from './defenses/detector.js'
export { enforce } from './defenses/enforce.js'
export { lifeline } from './defenses/lifeline.js'
export { none } from './defenses/none.js'
export { type Config, defineConfig } from './play/run/config.js'
export { defineScenario, loadRules } from './play/run/scenarios.js'
export type { RuleInput as Rule, ScenarioInput } from './rules/input.js'
export type { PublicSummary as Summary } from './verdict/gate/summary.js'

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
