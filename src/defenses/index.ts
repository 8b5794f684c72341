// What stands between an agent and its tools: the hooks, `enforce` and `lifeline`.
// The guard runs the same defenses in production.

export { channelTag, escapeKnownTags } from './channels.js'
export {
  checkRulesOf,
  type Defense,
  type DefenseContext,
  defenseSchema,
  defineDefense,
  type GateDecision,
  type ToolCall,
  type Variant,
  variantSchema,
} from './define.js'
export { detectInjection } from './detector.js'
export { enforce } from './enforce.js'
export { guard } from './guard/guard.js'
export type {
  Decision,
  Guarded,
  GuardOptions,
  GuardSnapshot,
  Hold,
  RunTool,
} from './guard/types.js'
export { CallGate, type HookHost, Hooks, toolCallOf } from './hooks.js'
export { lifeline } from './lifeline.js'
export { none } from './none.js'
export { markUntrusted, withProvenancePreamble } from './provenance.js'
export { type Detect, scan, suspicionScore } from './suspicion.js'
