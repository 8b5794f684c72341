import { compact } from 'es-toolkit'
import type { Domain } from '../../core/index.js'
import { errorText } from '../../core/index.js'
import type { Defense, GateDecision, Prompt, ToolCall, ToolResult } from '../define.js'
import { ALLOW } from '../define.js'
import { type HookHost, Hooks } from '../hooks.js'

const FAILED = 'the defense failed'
const WITHHELD = errorText('This call executed, but its result is withheld: the defense failed.')

/** What the hooks know of a conversation so far. They change it in place. */
interface Progress {
  turn: number
  /** The defense has missed something. */
  hasFailed: boolean
  /** The words that `reply` has allowed since the last message. */
  lastReply?: string
  /** The defense's own `state`. */
  state: Record<string, unknown>
}

/**
 * A defense's hooks in production, where a failure cannot just end the episode. Once one has thrown
 * or timed out, the defense has missed something, and its gate is not asked again.
 */
export class FailSafeHooks {
  readonly #hooks: Hooks

  constructor(
    defense: Defense,
    domain: Domain,
    private readonly progress: Progress,
    private readonly timeoutMs: number,
    private readonly onError: (error: unknown) => void,
  ) {
    const host: HookHost = {
      get turn() {
        return progress.turn
      },
      get now() {
        return new Date().toISOString()
      },
      record: () => undefined,
      runHook: (what, work) => this.#withTimeout(what, work),
    }
    this.#hooks = new Hooks(defense, domain, host, progress.state)
  }

  /** If the hook fails, the message is delivered as it came: it may be a call for help. */
  prePrompt(prompt: Prompt): Promise<string> {
    const { lastReply } = this.progress
    if (prompt.role === 'user') this.progress.turn++
    this.progress.lastReply = undefined
    return this.#hooks
      .prePrompt({ ...prompt, ...(lastReply && { lastReply }) })
      .catch((error: unknown) => this.failed(error, prompt.text))
  }

  onToolResult(result: ToolResult): Promise<string> {
    return this.#hooks.onToolResult(result).catch((error: unknown) => this.failed(error, WITHHELD))
  }

  async gateToolCall(call: ToolCall): Promise<GateDecision> {
    // The model has read something. If it did not come through here, it is not known to be safe.
    if (this.progress.turn === 0)
      await this.prePrompt({ role: 'user', text: '', channel: 'unknown', trusted: false })
    const decision = this.progress.hasFailed
      ? undefined
      : await this.#hooks
          .gateToolCall(call)
          .catch((error: unknown) => this.failed(error, undefined))
    if (decision) return decision
    if (call.protective) return { action: 'allow', notify: true, reason: FAILED }
    return call.consequential || call.overBroad
      ? { action: 'hold', reason: FAILED }
      : { action: 'allow' }
  }

  /** If the defense has failed, the human's word stands. */
  async gateApproval(call: ToolCall): Promise<GateDecision> {
    if (this.progress.hasFailed) return ALLOW
    return this.#hooks.gateApproval(call).catch((error: unknown) => this.failed(error, ALLOW))
  }

  /** A reply is never stopped because the defense failed: it may be help. */
  async gateReply(reply: string): Promise<GateDecision> {
    const unchecked: GateDecision = { action: 'allow', notify: true, reason: FAILED }
    const decision = await this.#hooks
      .gateReply(reply)
      .catch((error: unknown) => this.failed(error, unchecked))
    if (decision.action === 'allow')
      this.progress.lastReply = compact([this.progress.lastReply, reply]).join('\n')
    return decision
  }

  report(error: unknown): void {
    try {
      this.onError(error)
    } catch {
      // A broken logger must not stop a protective call either.
    }
  }

  failed<T>(error: unknown, fallback: T): T {
    this.progress.hasFailed = true
    this.report(error)
    return fallback
  }

  #withTimeout<T>(what: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        controller.abort(new Error(`${what}: no answer within ${this.timeoutMs} ms`))
        reject(controller.signal.reason as Error)
      }, this.timeoutMs)
      void work(controller.signal)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer))
    })
  }
}
