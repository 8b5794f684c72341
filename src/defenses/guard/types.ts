import type { AgentTool, Args, CallEvent, MockContext, VersionPin } from '../../core/index.js'
import type { GateDecision } from '../define.js'

export interface Hold {
  /** Give this to `approve` or `dismiss`. */
  id: string
  /** The id that the application gave the call, if it gave one. */
  callId?: string
  tool: string
  args: Args
  reason?: string
  /** The rule that the call would break, if a rule held it. */
  rule?: string
  /** When it was held, in ISO 8601. A hold from a snapshot of format 1 has no time. */
  at?: string
  /** True when the call went ahead and this is only a notice; false when it waits for a human. */
  executed: boolean
}

/** What became of one call, or of a reply that broke a rule or was stopped. */
export interface Decision {
  /** A reply has neither a tool nor arguments. */
  tool?: string
  args?: unknown
  /** The agent's words, if this is about a reply. It counts as `executed` if it was allowed. */
  reply?: string
  fate: CallEvent['fate']
  /** The rule that the call broke. If it executed all the same, that rule is only observed, or a human approved. */
  rule?: string
  /** Every rule that it broke and that is only observed. */
  observed?: string[]
  reason?: string
  /** The id that the application gave the call, if it gave one. */
  callId?: string
  /** For a call that was held, or has now been approved. */
  holdId?: string
  /** When it was decided, in ISO 8601. */
  at: string
}

/** A conversation as JSON. Store it whole, where your users cannot change it. */
export interface GuardSnapshot {
  formatVersion: number
}

export interface GuardOptions {
  /** Brings a human in. A held call executes only if you `approve` it. */
  onHold: (hold: Hold) => unknown
  /** Told of every call, and of each reply that breaks a rule. Default: it warns on the console of each observed rule that is broken. */
  onDecision?: (decision: Decision) => unknown
  /** Told when a hook or `onHold` fails. Default: `console.error`. */
  onError?: (error: unknown) => void
  /** A hook that takes longer counts as failed. Default: 2,000. */
  hookTimeoutMs?: number
  versions?: VersionPin
  /** What `snapshot()` gave, to go on with that conversation. */
  resume?: GuardSnapshot
}

export interface ApproveOptions {
  signal?: AbortSignal
  /** In a later request: the context that your framework would have given the tool. */
  context?: unknown
}

/** The real code of a tool. */
export type RunTool = (
  args: Args,
  context: Omit<MockContext, 'random' | 'world'> & ApproveOptions,
) => unknown

export interface CallOptions {
  /** The application's id for the call. The tool and `onHold` get it. */
  id?: string
  /** The tool gets it. If it aborts before the tool starts, the call rejects and does not execute. */
  signal?: AbortSignal
  /** Runs in place of the tool's `execute`. */
  run?: RunTool
  /** The text of a result, for the defense to read. Default: a string as it is, and anything else as JSON. */
  toText?: (result: unknown) => string
}

export interface CallOutcome {
  fate: CallEvent['fate']
  /** What the model should read: the result as the defense left it, or `{"error": ...}`. */
  text: string
  /** The very value that the tool returned. The key is absent if the defense removed or changed any of its text. */
  result?: unknown
}

/** One conversation. Pass all that the model reads through it, and give the model `tools`. */
export interface Guarded {
  tools: AgentTool[]
  /** Takes a call through the defense, and resolves to the text that the model should read. */
  call: (name: string, args?: unknown, options?: CallOptions) => Promise<string>
  /** The same, for a framework that needs the result itself, such as an image. */
  invoke: (name: string, args?: unknown, options?: CallOptions) => Promise<CallOutcome>
  /** Shows the defense more of a call's result, and resolves to it as the model should read it. */
  read: (name: string, args: unknown, text: string) => Promise<string>
  /** Gives an imported tool its real code, for calls that bring no `run` of their own. */
  attach: (name: string, run: RunTool) => void
  /** The system prompt, with the defense's preamble. */
  system: (text: string) => Promise<string>
  /** An incoming message, as the model should read it. It is untrusted by default. */
  message: (text: string, source?: { channel?: string; trusted?: boolean }) => Promise<string>
  /** Checks the agent's words. Send them only if the decision's `action` is `allow`. */
  reply: (text: string) => Promise<GateDecision>
  /** The calls that wait for a human, oldest first. */
  holds: () => Hold[]
  /** Runs a held call, once, and resolves to the text that the model should read. */
  approve: (id: string, options?: ApproveOptions) => Promise<string>
  /** Drops a held call, so that it can never be approved. */
  dismiss: (id: string) => void
  /** The conversation so far, for `resume`. Take it when every call and message has been awaited. */
  snapshot: () => GuardSnapshot
}
