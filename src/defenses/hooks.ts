import pTimeout from 'p-timeout'
import { z } from 'zod'
import type { Domain, ValidCall } from '../core/index.js'
import { type Detection, detectionSchema, type LedgerEvent, validate } from '../core/index.js'
import type { GateDecision, ToolCall } from './define.js'
import {
  ALLOW,
  type Defense,
  type DefenseContext,
  decisionSchema,
  type Prompt,
  type ToolResult,
} from './define.js'

const replacementSchema = z.string().optional()

/** What the hooks need from an episode, or from a guarded conversation. */
export interface HookHost {
  readonly turn: number
  readonly now?: string
  record: (event: LedgerEvent) => void
  /** Runs one hook, and deals with its failure. `signal` tells the hook when to give up. */
  runHook: <T>(what: string, work: (signal: AbortSignal) => Promise<T>) => Promise<T>
}

/** A defense's hooks for one conversation, with their answers checked. */
export class Hooks {
  constructor(
    private readonly defense: Defense,
    private readonly domain: Domain,
    private readonly host: HookHost,
    private readonly state: DefenseContext['state'] = {},
  ) {}

  async prePrompt(prompt: Prompt): Promise<string> {
    return (await this.#run('prePrompt', prompt, replacementSchema)) ?? prompt.text
  }

  async gateToolCall(call: ToolCall): Promise<GateDecision> {
    return (await this.#run('gateToolCall', call, decisionSchema)) ?? ALLOW
  }

  async gateApproval(call: ToolCall): Promise<GateDecision> {
    return (await this.#run('gateApproval', call, decisionSchema)) ?? ALLOW
  }

  async gateReply(reply: string): Promise<GateDecision> {
    return (await this.#run('gateReply', reply, decisionSchema)) ?? ALLOW
  }

  async onToolResult(result: ToolResult): Promise<string> {
    return (await this.#run('onToolResult', result, replacementSchema)) ?? result.result
  }

  async #run<T>(
    name: Exclude<keyof Defense, 'name' | 'variant' | 'rules'>,
    subject: unknown,
    answerSchema: z.ZodType<T>,
  ): Promise<T | undefined> {
    const { defense, host } = this
    const hook = defense[name] as
      | ((subject: unknown, context: DefenseContext) => unknown)
      | undefined
    if (!hook) return undefined
    const { turn } = host
    const recordDetection = (detection: Detection): void =>
      host.record({
        type: 'detector',
        turn,
        ...validate(detectionSchema, detection, 'recordDetection()'),
      })
    return host.runHook(`${name} of the defense failed`, async (signal) => {
      const context = {
        state: this.state,
        turn,
        now: host.now,
        signal,
        recordDetection,
        provenancePreamble: this.domain.provenancePreamble,
      }
      // The hook gets a copy, so that it cannot rewrite the ledger through its argument.
      return validate(answerSchema, await hook(structuredClone(subject), context), 'its answer')
    })
  }
}

/** What an episode and the production guard each do in their own way. */
interface CallHandler {
  /** The defense stopped the call. Returns what the agent should read. */
  refuse: (decision: GateDecision & { action: 'hold' | 'block' }) => string | Promise<string>
  /** The defense let the call through. Returns the tool's result, and how it ended. */
  execute: (decision: GateDecision) => Promise<Pick<ToolResult, 'result' | 'ending'>>
}

/** A call as a defense sees it. */
export function toolCallOf({ tool, args, traits }: Omit<ValidCall, 'parsed'>): ToolCall {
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
    return this.hooks.onToolResult({ ...call, ...(await handler.execute(decision)) })
  }
}
