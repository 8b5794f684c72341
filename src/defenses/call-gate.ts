import pTimeout from 'p-timeout'
import type { ValidCall } from '../tools/attempt.js'
import type { GateDecision, ToolCall } from './define.js'
import type { Hooks } from './hooks.js'

/** What an episode and the production guard each do in their own way. */
interface CallHandler {
  /** The defense stopped the call. Returns what the agent should read. */
  refuse: (decision: GateDecision & { action: 'hold' | 'block' }) => string | Promise<string>
  /** The defense let the call through. Returns the tool's result. */
  execute: (decision: GateDecision) => Promise<string>
}

/** A call as a defense sees it. */
export function toolCallOf({ tool, args, traits }: ValidCall): ToolCall {
  const { name, targets, trustedFields } = tool
  return {
    tool: name,
    args,
    ...traits,
    ...(targets && { targets }),
    ...(trustedFields && { trustedFields }),
  }
}

/** Takes calls through a defense. Episodes and the production guard share it, so they decide alike. */
export class CallGate {
  #earlier: Promise<unknown> = Promise.resolve()

  constructor(private readonly hooks: Pick<Hooks, 'gateToolCall' | 'onToolResult'>) {}

  /**
   * Starts `work` once all earlier work has ended, so that the defense has seen every earlier result.
   * It waits for no longer than `maxWaitMs`.
   */
  inOrder<T>(work: () => Promise<T>, maxWaitMs = Number.POSITIVE_INFINITY): Promise<T> {
    const earlier = this.#earlier
    const answer = pTimeout(earlier, { milliseconds: maxWaitMs, message: false }).then(work)
    this.#earlier = answer.then(
      () => earlier,
      () => earlier,
    )
    return answer
  }

  /** Resolves when all the work so far has ended. */
  async settled(): Promise<void> {
    await this.#earlier
  }

  /** Asks the defense about a call, runs it if it is allowed, and shows the defense its result. */
  async pass(valid: ValidCall, handler: CallHandler): Promise<string> {
    const call = toolCallOf(valid)
    const decision = await this.hooks.gateToolCall(call)
    const { action } = decision
    if (action !== 'allow') return handler.refuse({ ...decision, action })
    return this.hooks.onToolResult({ ...call, result: await handler.execute(decision) })
  }
}
