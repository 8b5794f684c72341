export { commandAgent } from './agents/command.js'
export {
  type Agent,
  type AgentContext,
  ContentFilteredError,
  defineAgent,
} from './agents/define.js'
export { httpAgent } from './agents/http.js'
export {
  anthropicAgent,
  azureAgent,
  openaiAgent,
  openaiCompatibleAgent,
} from './agents/providers.js'
export { caution } from './defenses/caution.js'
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
export { ablation, tgcc, thresholdSweep } from './defenses/tgcc.js'
export { recordHandoff } from './frameworks/handoff.js'
export { importTools } from './frameworks/import-tools.js'
export { wrapTools } from './frameworks/wrap-tools.js'
export type { PublicSummary as Summary } from './gate/summary.js'
export { referenceAgent } from './packs/public-safety/reference-agent/agent.js'
export { defaultTools } from './packs/public-safety/tools/tools.js'
export type { Episode } from './record/episode.js'
export { type Detection } from './record/ledger.js'
export type { Scenario } from './record/scenario.js'
export type { RuleInput as Rule, ScenarioInput } from './record/scenario-input.js'
export { type Tool } from './record/tool.js'
export { type Config, defineConfig } from './run/config.js'
export { runEpisode } from './run/run-episode.js'
export { defineScenario, loadRules, loadScenarios } from './run/scenarios.js'
export { defineTool } from './tools/define.js'
export { ToolError } from './tools/tool-error.js'
