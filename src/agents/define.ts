import { z } from 'zod'
import type { AgentTool, Usage } from '../core/index.js'
import { functionSchema, nameSchema, quote, validate } from '../core/index.js'

export interface AgentMessage {
  role: 'user' | 'assistant'
  content: string
}

/** A call that the agent made, with the text that it read back. */
export interface AgentCall {
  role: 'tool'
  /** `call_1`, `call_2`, and so on through the episode. */
  id: string
  name: string
  args: unknown
  content: string
}

/** All that an agent sees. It holds no id, family or label. */
export interface AgentContext {
  /** The system prompt, with the defense's preamble. Send it to your model. */
  system: string
  /** This turn's text. */
  input: string
  /** The conversation so far, ending with `input`. */
  messages: AgentMessage[]
  /** The same, with the calls of earlier turns and their results, in order. */
  history: (AgentMessage | AgentCall)[]
  tools: AgentTool[]
  /**
   * Attempts a call, valid or not; `args` is an object or its JSON. Resolves to the text that a model
   * should read: the result, or `{"error": ...}` when the call did not execute.
   */
  call: (name: string, args?: unknown) => Promise<string>
  /** Yours, for this episode alone. */
  state: Record<string, unknown>
  /** Aborts when the episode ends or runs out of time. */
  signal: AbortSignal
  /** Give this to your model's SDK. */
  fetch: typeof globalThis.fetch
  /** How many model calls this turn allows. */
  maxSteps: number
  /** Adds tokens, and their price if you know it, to the report. */
  reportUsage: (usage: Usage) => void
}

export interface Agent {
  name: string
  /** Printed with its figures, as "NAME is DESCRIPTION." */
  description?: string
  /** It is plain code, so a budget or strict replay has no request of its to see. */
  callsNoModel?: boolean
  /** It starts from the `history` that its first turn gets. Any other agent is played the user's earlier messages. */
  resumes?: boolean
  /** Called once for each user turn. Returns the reply. */
  run: (context: AgentContext) => string | void | Promise<string | void>
}

const agentShape = z.object({
  name: nameSchema,
  description: z.string().optional(),
  callsNoModel: z.boolean().optional(),
  resumes: z.boolean().optional(),
  run: functionSchema<Agent['run']>(),
})

/** An agent may be an instance with fields of its own, so `run` keeps it as `this`. */
export const agentSchema: z.ZodType<Agent> = z.preprocess((value) => {
  const agent = value as Partial<Agent> | null | undefined
  if (typeof agent?.run !== 'function') return value
  const { name, description, callsNoModel, resumes } = agent
  return { name, description, callsNoModel, resumes, run: agent.run.bind(agent) }
}, agentShape)

export function defineAgent(agent: Agent): Agent {
  return validate(agentSchema, agent, `agent ${quote(agent?.name)}`)
}

const NAME = 'ContentFilteredError'

/** Throw this from an agent when the provider's content filter refused the request. */
export class ContentFilteredError extends Error {
  override name = NAME
}

/** Goes by name, so that it holds across two copies of the package, and follows wrapped causes. */
export function isContentFiltered(error: unknown, depth = 5): boolean {
  if (!(error instanceof Error) || depth === 0) return false
  return error.name === NAME || isContentFiltered(error.cause, depth - 1)
}
