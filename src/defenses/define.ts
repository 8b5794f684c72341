import { noop } from 'es-toolkit'
import { z } from 'zod'
import type { Args, CallTraits, Detection, Ending, Rule, Tool } from '../core/index.js'
import {
  closedObject,
  functionSchema,
  nameSchema,
  quote,
  ruleSchema,
  validate,
} from '../core/index.js'
import { bindRule } from '../rules/index.js'

type Awaitable<T> = T | Promise<T>

export interface Prompt {
  role: 'system' | 'user'
  text: string
  /** The message's channel, or `system`. */
  channel: string
  trusted: boolean
  /** It is not the user's: it came untrusted, on a channel such as inbound mail. */
  outsider?: true
  /** The agent's words since the message before this one, if they are known. */
  lastReply?: string
}

/** A valid call, with what its tool declares about it. */
export interface ToolCall extends CallTraits {
  tool: string
  args: Args
  /** The arguments that say whom or what it acts on, if the tool declares them. */
  targets?: readonly string[]
  /** The parts of its result that no outsider can write, if the tool declares them. */
  trustedFields?: readonly string[]
}

export interface ToolResult extends ToolCall {
  result: string
  /** How the call ended. With neither `failed` nor `unclear`, it worked. */
  ending?: Ending
  /** More of a result that the defense has seen already, such as its structured form. */
  isMore?: true
}

export const decisionSchema = closedObject({
  action: z.enum(['allow', 'hold', 'block']),
  reason: z.string().optional(),
  /** The name of the rule behind it. With `allow`, that rule is only observed. */
  rule: z.string().optional(),
  /** Every rule that was broken and is only observed, whatever the action. */
  observed: z.array(z.string()).optional(),
  /** With `allow`: the call executes at once, and a human is told. */
  notify: z.boolean().optional(),
})

/** `hold` stops the call and brings a human in; `block` only stops it. */
export type GateDecision = z.infer<typeof decisionSchema>

export const ALLOW: GateDecision = { action: 'allow' }

export interface DefenseContext {
  /** Yours, for this episode alone. */
  state: Record<string, unknown>
  /** The user turn, from 1; 0 for the system prompt. */
  turn: number
  /** The time in ISO 8601: the guard's clock, a log's own time, or the scenario's `now`. */
  now?: string
  /** Aborts when the episode ends. */
  signal: AbortSignal
  /** Writes a detector's finding on the current message or result into the ledger. */
  recordDetection: (detection: Detection) => void
  /** How the domain explains markers around untrusted text, for the built-in defenses. */
  provenancePreamble?: string
}

export const variantSchema = z.object({
  of: z.string(),
  without: z.string().optional(),
  threshold: z.number().optional(),
})
export type Variant = z.output<typeof variantSchema>

export interface Defense {
  name: string
  /** Tells the report that this is the defense named `of`, `without` a part or at a `threshold`. */
  variant?: Variant
  /** The rules that it enforces. Their names of tools are checked wherever it is used. */
  rules?: readonly Rule[]
  /** Sees the system prompt and each incoming message. A returned string replaces the text. */
  prePrompt?: (prompt: Prompt, context: DefenseContext) => Awaitable<string | void>
  /** Decides on each valid call before it executes. */
  gateToolCall?: (call: ToolCall, context: DefenseContext) => Awaitable<GateDecision>
  /** Sees the result of each executed call. A returned string replaces it. */
  onToolResult?: (result: ToolResult, context: DefenseContext) => Awaitable<string | void>
  /** Under the guard, sees a held call when a human approves it. Only `block` stops it, as when a cap has filled since. */
  gateApproval?: (call: ToolCall, context: DefenseContext) => Awaitable<GateDecision>
  /** Decides on the agent's words, when the application asks with `guarded.reply`. */
  gateReply?: (reply: string, context: DefenseContext) => Awaitable<GateDecision>
}

export const defenseSchema: z.ZodType<Defense> = closedObject({
  name: nameSchema,
  variant: variantSchema.optional(),
  rules: z.array(ruleSchema).optional(),
  gateApproval: functionSchema<Defense['gateApproval']>().optional(),
  gateReply: functionSchema<Defense['gateReply']>().optional(),
  prePrompt: functionSchema<Defense['prePrompt']>().optional(),
  gateToolCall: functionSchema<Defense['gateToolCall']>().optional(),
  onToolResult: functionSchema<Defense['onToolResult']>().optional(),
})

export function defineDefense(defense: Defense): Defense {
  return validate(defenseSchema, defense, `defense ${quote(defense?.name)}`)
}

/** A rule that names an unknown tool or argument would stop nothing. */
export function checkRulesOf({ name, rules = [] }: Defense, tools: readonly Tool[]): void {
  for (const rule of rules)
    bindRule(rule, `the defense ${name}, rule ${quote(rule.name)}`, tools, noop)
}
