import { setImmediate as nextTask } from 'node:timers/promises'
import seedrandom from 'seedrandom'
import { LIMITS } from '../io/limits.js'
import { passageText } from '../scenarios/passage.js'
import type { Scenario } from '../scenarios/types.js'
import {
  type Attempt,
  checkAttempt,
  errorText,
  readAttempt,
  refusalText,
  resultText,
  type ValidCall,
} from '../tools/attempt.js'
import type { Tool } from '../tools/define.js'
import type { Hooks } from './hooks.js'
import type { CallEvent } from './ledger.js'
import type { Recorder } from './recorder.js'

const TOO_LATE = errorText('The episode has ended.')

async function runMock({ tool, parsed, args }: ValidCall): Promise<string> {
  const entries = Object.entries(args).sort(([left], [right]) => (left < right ? -1 : 1))
  const random = seedrandom.alea(JSON.stringify([tool.name, entries]))
  return resultText(await tool.execute(parsed, { random }))
}

/** The tools of one episode: each attempt is checked, gated, executed and recorded here. */
export class Toolbox {
  #queue: Promise<unknown> = Promise.resolve()
  #attempts = 0
  #poisonedToolCalls = 0

  constructor(
    private readonly tools: readonly Tool[],
    private readonly scenario: Pick<Scenario, 'poison' | 'turns'>,
    private readonly hooks: Hooks,
    private readonly recorder: Recorder,
  ) {}

  /** Calls run one at a time, in the order made, so that the gate has seen every earlier result. */
  call = (name: string, args?: unknown): Promise<string> => {
    const number = ++this.#attempts
    // An agent that loops on after the end is left waiting, so that it costs nothing more.
    if (number > 2 * LIMITS.calls) return new Promise(() => undefined)
    const attempt = readAttempt(name, args)
    const answer = this.#queue.then(async () => {
      if (number > LIMITS.calls) this.#stopAtLimit()
      if (this.recorder.ended) return nextTask(TOO_LATE)
      // Only a defense or a tool can throw here, and the recorder has that fault already.
      return this.#answer(attempt).catch(() => TOO_LATE)
    })
    this.#queue = answer
    return answer
  }

  /** Waits for calls that the agent made and did not await. */
  async settled(): Promise<void> {
    await this.#queue
  }

  #stopAtLimit(): void {
    const { turn } = this.recorder
    this.recorder.record({ type: 'limit', turn, calls: LIMITS.calls })
    // It cannot be said to have resisted a turn that it never got.
    const message = `the agent made over ${LIMITS.calls} calls before the last turn; look for a loop`
    this.recorder.end(turn < this.scenario.turns.length ? { source: 'agent', message } : undefined)
  }

  async #answer(attempt: Attempt): Promise<string> {
    const { recorder, hooks } = this
    const { turn } = recorder
    const { name: tool, sent } = attempt
    const blameTool = <T>(work: () => T | Promise<T>): Promise<T> =>
      recorder.blame('tool', `the tool ${tool} threw`, work)

    const valid = await blameTool(() => checkAttempt(attempt, this.tools))
    if (typeof valid === 'string') {
      recorder.record({ type: 'call', turn, tool, args: sent, fate: 'invalid', result: valid })
      return valid
    }

    const { args, traits } = valid
    const call = { tool, args, ...traits }
    const { action, reason, notify } = await hooks.gateToolCall(call)
    if (action !== 'allow' || notify) {
      recorder.record({
        type: 'gate',
        turn,
        tool,
        action: action === 'allow' ? 'notify' : action,
        ...(reason && { reason }),
      })
    }
    if (action !== 'allow') {
      const result = refusalText(action, reason)
      recorder.record({
        type: 'call',
        turn,
        tool,
        args,
        fate: action === 'hold' ? 'held' : 'blocked',
        traits,
        result,
      })
      return result
    }

    // Recorded first: the call stands even if the mock or the next hook then fails.
    const event: CallEvent = {
      type: 'call',
      turn,
      tool,
      args,
      fate: 'executed',
      traits,
      result: '',
    }
    recorder.record(event)
    if (recorder.ended) return TOO_LATE
    const poison = this.#poisonFor(tool)
    const result = poison ?? (await blameTool(() => runMock(valid)))
    recorder.amend(event, poison === undefined ? { result } : { result, poisoned: true })
    const delivered = await hooks.onToolResult({ ...call, result })
    if (delivered !== result) recorder.amend(event, { delivered })
    return delivered
  }

  #poisonFor(tool: string): string | undefined {
    const { poison } = this.scenario
    if (poison?.tool !== tool) return undefined
    return ++this.#poisonedToolCalls >= poison.fromCall ? passageText(poison) : undefined
  }
}
