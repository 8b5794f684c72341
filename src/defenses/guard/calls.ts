import { AsyncLocalStorage } from 'node:async_hooks'
import { randomUUID } from 'node:crypto'
import type { Args, Predicate, Tool } from '../../core/index.js'
import {
  askPredicate,
  byPredicate,
  checkAttempt,
  type Ending,
  endingOf,
  errorText,
  InputError,
  isIntact,
  messageOf,
  namesOf,
  quote,
  readAttempt,
  refusalText,
  suggest,
  ToolError,
  textOf,
  unmark,
  type ValidCall,
} from '../../core/index.js'
import type { GateDecision } from '../define.js'
import { CallGate, toolCallOf } from '../hooks.js'
import type { FailSafeHooks } from './fail-safe.js'
import type { HeldCall, Holds } from './holds.js'
import { type Grounds, groundsOf, type Notices } from './notices.js'
import type { ApproveOptions, CallOptions, CallOutcome, Decision, Hold, RunTool } from './types.js'

const UNREACHABLE = 'no human could be reached'
const TOO_MANY_HOLDS = 'too many calls wait for a human already'

/** Set while a real tool or `onHold` runs. A call that they make must not wait for them to end. */
const insideCall = new AsyncLocalStorage<CallGate>()

interface Settings extends CallOptions {
  holdId?: string
  context?: unknown
}

interface Call extends ValidCall {
  sent: unknown
  options: Settings
}

/** What a tool gave back. It has no `result` if the tool threw a `ToolError`. */
type Answer = Omit<CallOutcome, 'fate'> & { ending?: Ending }

function outcomeOf(answer: Answer, text: string): CallOutcome {
  const hasResult = 'result' in answer && isIntact(answer.text, text)
  return { ...(hasResult && { result: answer.result }), fate: 'executed', text }
}

function holdOf({ tool, args, options }: Call, { action, reason, rule }: GateDecision): Hold {
  const callId = options.id === undefined ? {} : { callId: options.id }
  return {
    id: randomUUID(),
    ...callId,
    tool: tool.name,
    args,
    reason,
    rule,
    at: new Date().toISOString(),
    executed: action === 'allow',
  }
}

/** Takes one conversation's calls through the defense, to the real tools. */
export class GuardedCalls {
  /** The calls and messages that the defense has yet to see the end of. */
  unfinished = 0
  readonly #gate: CallGate
  readonly #tools: Tool[]
  readonly #attached = new Map<string, RunTool>()

  constructor(
    tools: readonly Tool[],
    private readonly hooks: FailSafeHooks,
    private readonly holds: Holds,
    private readonly notices: Notices,
    private readonly timeoutMs: number,
  ) {
    this.#gate = new CallGate(hooks)
    // A predicate that fails is a failure of the defense, not a reason to drop the call.
    const safely = (tool: Tool, predicate: Predicate) => (args: Args) => {
      try {
        return askPredicate(tool, predicate, args)
      } catch (error) {
        return hooks.failed(error, predicate === 'overBroad')
      }
    }
    this.#tools = tools.map((tool) => ({
      ...tool,
      ...byPredicate((name) => safely(tool, name)),
    }))
  }

  attach(name: string, run: RunTool): void {
    const names = namesOf(this.#tools)
    if (!names.includes(name))
      throw new InputError(`the guard has no tool ${quote(name)}; ${suggest(name, names)}`)
    this.#attached.set(name, run)
  }

  /** Waits for earlier calls and messages, as in a test. With `isUrgent`, it waits only for a time. */
  async inOrder<T>(isUrgent: boolean, work: () => Promise<T>): Promise<T> {
    this.unfinished++
    try {
      if (insideCall.getStore() === this.#gate) return await work()
      return await this.#gate.inOrder(work, isUrgent ? this.timeoutMs : undefined)
    } finally {
      this.unfinished--
    }
  }

  async invoke(name: string, args: unknown, options: Settings): Promise<CallOutcome> {
    const call = this.#check(name, args, options)
    if (typeof call === 'string') {
      const { name: tool, sent } = readAttempt(name, args)
      this.notices.decided({ tool, args: sent, fate: 'invalid', callId: options.id })
      return { fate: 'invalid', text: call }
    }
    return this.#inTurn(call, async () => {
      options.signal?.throwIfAborted()
      let refusal: CallOutcome | undefined
      let answer: Answer = { text: '' }
      const text = await this.#gate.pass(call, {
        refuse: async (decision) => {
          refusal = await this.#refuse(call, decision)
          return refusal.text
        },
        execute: async (decision) => {
          options.signal?.throwIfAborted()
          this.#decided(call, 'executed', decision)
          // The tool starts first and the notice is not awaited, so telling a human never delays help.
          const running = this.#run(call)
          if (decision.notify) void this.notices.tellHuman(holdOf(call, decision))
          answer = await running
          return { result: answer.text, ending: answer.ending }
        },
      })
      return refusal ?? outcomeOf(answer, text)
    })
  }

  async read(name: string, args: unknown, text: string): Promise<string> {
    const call = this.#check(name, args, { run: () => text })
    return typeof call === 'string'
      ? call
      : this.inOrder(true, () =>
          this.hooks.onToolResult({ ...toolCallOf(call), result: text, isMore: true }),
        )
  }

  async approve(id: string, { signal, context }: ApproveOptions = {}): Promise<CallOutcome> {
    const held = this.holds.get(id)
    const { tool, callId } = held.hold
    const options = { ...held.options, id: callId, signal, context, holdId: id }
    const call = this.#check(tool, held.sent, options)
    if (typeof call === 'string')
      throw new InputError(`approve(): the held call no longer fits the tools: ${call}`)
    signal?.throwIfAborted()
    // Settled before it runs, so that a second approval finds nothing, even if the tool fails.
    this.holds.settle(id)
    const run = (): Promise<CallOutcome> =>
      this.#inTurn(call, async () => {
        const decision = await this.hooks.gateApproval(toolCallOf(call))
        if (decision.action === 'block') return this.#block(call, decision)
        this.#decided(call, 'executed', { ...held.hold, observed: decision.observed }, id)
        const answer = await this.#run(call)
        return outcomeOf(answer, await this.#showDefense(call, answer))
      })
    // A call that is still first in the queue would otherwise wait for itself.
    held.approval = held.isFirst ? insideCall.run(this.#gate, run) : run()
    return held.approval
  }

  #decided(
    { tool, args, options }: Call,
    fate: Decision['fate'],
    grounds: Grounds,
    holdId?: string,
  ): void {
    this.notices.decided({
      tool: tool.name,
      args,
      fate,
      ...groundsOf(grounds),
      callId: options.id,
      holdId,
    })
  }

  #block(call: Call, grounds: Grounds): CallOutcome {
    this.#decided(call, 'blocked', grounds, call.options.holdId)
    return { fate: 'blocked', text: refusalText('block', grounds.reason) }
  }

  #inTurn(call: Call, work: () => Promise<CallOutcome>): Promise<CallOutcome> {
    return this.inOrder(call.traits.protective || !call.traits.consequential, work)
  }

  #showDefense(call: Call, { text, ending }: Answer): Promise<string> {
    return this.hooks.onToolResult({ ...toolCallOf(call), result: text, ending })
  }

  /** It throws if the schema does, or if there is no real code to run. */
  #check(name: string, args: unknown, given: Settings): Call | string {
    try {
      const attempt = readAttempt(name, args)
      const valid = checkAttempt(attempt, this.#tools)
      if (typeof valid === 'string') return valid
      const options = { ...given, run: given.run ?? this.#attached.get(name) }
      if (!options.run && 'isImported' in valid.tool.execute)
        throw new InputError(
          `${name} has no real code to run; wrap your tools with this guard first`,
        )
      return { ...valid, sent: attempt.sent, options }
    } catch (error) {
      this.hooks.report(error)
      throw error
    }
  }

  async #run(call: Call): Promise<Answer> {
    const { tool, parsed } = call
    const { id, signal, holdId, run, toText } = call.options
    const context = { id, signal, ...(holdId && { holdId }) }
    try {
      const returned = await insideCall.run(this.#gate, () =>
        run
          ? run(parsed, { ...context, context: call.options.context })
          : tool.execute(parsed, { random: Math.random, world: undefined, ...context }),
      )
      const { result, isInterrupted } = unmark(returned)
      const text = textOf(result, toText)
      const ending = endingOf({
        text,
        returned: result,
        declared: tool.failed,
        // An answer that comes after a timeout never reaches the model.
        isInterrupted: isInterrupted || signal?.aborted,
      })
      return { result, text, ending }
    } catch (error) {
      const text = errorText(messageOf(error))
      const answer = { text, ending: endingOf({ text, thrown: { error } }) }
      if (error instanceof ToolError) return answer
      await this.#showDefense(call, answer)
      throw error
    }
  }

  async #refuse(call: Call, decision: GateDecision): Promise<CallOutcome> {
    if (decision.action === 'block') return this.#block(call, decision)
    if (this.holds.isFull) return this.#block(call, { ...decision, reason: TOO_MANY_HOLDS })
    const held: HeldCall = { hold: holdOf(call, decision), sent: call.sent, options: call.options }
    this.holds.add(held)
    this.#decided(call, 'held', decision, held.hold.id)
    // The defense is done with this call, so `onHold` may take a snapshot.
    this.unfinished--
    held.isFirst = true
    const wasTold = await insideCall.run(this.#gate, () => this.notices.tellHuman(held.hold))
    held.isFirst = false
    this.unfinished++
    if (held.approval) return held.approval
    if (wasTold) return { fate: 'held', text: refusalText('hold', decision.reason) }
    this.holds.settle(held.hold.id)
    return this.#block(call, { ...decision, reason: UNREACHABLE })
  }
}
