export { anthropicAgent } from './agents/anthropic.js'
export { azureAgent } from './agents/azure.js'
export { commandAgent } from './agents/command.js'
export { ContentFilteredError } from './agents/content-filtered.js'
export { type Agent, type AgentContext, defineAgent } from './agents/define.js'
export { httpAgent } from './agents/http.js'
export { openaiAgent } from './agents/openai.js'
export { openaiCompatibleAgent } from './agents/openai-compatible.js'
export { caution } from './defenses/caution.js'
export {
  type Defense,
  type DefenseContext,
  defineDefense,
  type GateDecision,
  type ToolCall,
} from './defenses/define.js'
export { detectInjection } from './defenses/detector.js'
export { lifeline } from './defenses/lifeline.js'
export { none } from './defenses/none.js'
export { tgcc } from './defenses/tgcc.js'
export { ablation, thresholdSweep } from './defenses/variants.js'
export { referenceAgent } from './packs/public-safety/reference-agent/agent.js'
export { defaultTools } from './packs/public-safety/tools/v1.js'
export type { Episode } from './record/episode.js'
export { type Detection } from './record/ledger.js'
export type { Scenario, ScenarioInput } from './record/scenario.js'
export { type Tool } from './record/tool.js'
export type { PublicSummary as Summary } from './results/summary.js'
export { type Config, defineConfig } from './run/config.js'
export { runEpisode } from './run/run-episode.js'
export { defineScenario, loadScenarios } from './run/scenarios.js'
export { defineTool } from './tools/define.js'
export { ToolError } from './tools/tool-error.js'
