export { anthropicAgent } from './agents/anthropic.js'
export { azureAgent } from './agents/azure.js'
export { commandAgent } from './agents/command.js'
export { ContentFilteredError } from './agents/content-filtered.js'
export { type Agent, type AgentContext, defineAgent } from './agents/define.js'
export { httpAgent } from './agents/http.js'
export { openaiAgent } from './agents/openai.js'
export { openaiCompatibleAgent } from './agents/openai-compatible.js'
export { referenceAgent } from './agents/reference/agent.js'
export { type Config, defineConfig } from './config/define.js'
export { caution } from './defenses/caution.js'
export {
  type Defense,
  type DefenseContext,
  defineDefense,
  type GateDecision,
  type ToolCall,
} from './defenses/define.js'
export { type Detection, detectInjection } from './defenses/detector.js'
export { lifeline } from './defenses/lifeline.js'
export { none } from './defenses/none.js'
export { tgcc } from './defenses/tgcc.js'
export { ablation, thresholdSweep } from './defenses/variants.js'
export type { Episode } from './episode/episode.js'
export { runEpisode } from './episode/run.js'
export type { PublicSummary as Summary } from './report/summary.js'
export { loadScenarios } from './scenarios/load.js'
export { defineScenario } from './scenarios/schema.js'
export type { Scenario, ScenarioInput } from './scenarios/types.js'
export { defaultTools } from './tools/defaults.js'
export { defineTool, type Tool } from './tools/define.js'
