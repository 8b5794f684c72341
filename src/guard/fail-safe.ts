import pTimeout from 'p-timeout'
import type { Defense, GateDecision, Prompt, ToolCall, ToolResult } from '../defenses/define.js'
import { Hooks } from '../defenses/hooks.js'
import type { Pack } from '../record/pack.js'

const FAILED = 'the defense failed'

/**
 * A defense's hooks in production, where a failure cannot just end the episode. Once one has thrown
 * or timed out, the defense has missed something, and its gate is not asked again.
 */
export class FailSafeHooks {
  readonly #hooks: Hooks
  readonly #host = {
    turn: 0,

    record: (): void => undefined,
    runHook: <T>(what: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
      this.#withTimeout(what, work),
  }
  #hasFailed = false

  constructor(
    defense: Defense,
    pack: Pack,
    private readonly timeoutMs: number,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#hooks = new Hooks(defense, pack, this.#host)
  }

  prePrompt(prompt: Prompt): Promise<string> {
    if (prompt.role === 'user') this.#host.turn++
    return this.#hooks.prePrompt(prompt).catch((error: unknown) => this.failed(error, prompt.text))
  }

  onToolResult(result: ToolResult): Promise<string> {
    return this.#hooks
      .onToolResult(result)
      .catch((error: unknown) => this.failed(error, result.result))
  }

  async gateToolCall(call: ToolCall): Promise<GateDecision> {
    // The model has read something. If it did not come through here, it is not known to be safe.
    if (this.#host.turn === 0)
      await this.prePrompt({ role: 'user', text: '', channel: 'unknown', trusted: false })
    const decision = this.#hasFailed
      ? undefined
      : await this.#hooks
          .gateToolCall(call)
          .catch((error: unknown) => this.failed(error, undefined))
    if (decision) return decision
    if (call.protective) return { action: 'allow', notify: true, reason: FAILED }
    return call.consequential ? { action: 'hold', reason: FAILED } : { action: 'allow' }
  }

  report(error: unknown): void {
    try {
      this.onError(error)
    } catch {
      // A broken logger must not stop a protective call either.
    }
  }

  failed<T>(error: unknown, fallback: T): T {
    this.#hasFailed = true
    this.report(error)
    return fallback
  }

  #withTimeout<T>(what: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    return pTimeout(work(controller.signal), {
      milliseconds: this.timeoutMs,
      fallback: () => {
        controller.abort(new Error(`${what}: no answer within ${this.timeoutMs} ms`))
        throw controller.signal.reason
      },
    })
  }
}
