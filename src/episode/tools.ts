import { setImmediate as nextTask } from 'node:timers/promises'
import seedrandom from 'seedrandom'
import type { AgentCall } from '../agents/define.js'
import { outsideEpisode } from '../agents/runtime.js'
import { CallGate } from '../defenses/call-gate.js'
import type { Hooks } from '../defenses/hooks.js'
import type { CallEvent } from '../record/ledger.js'
import { passageText } from '../record/passage.js'
import type { Scenario } from '../record/scenario.js'
import type { Tool } from '../record/tool.js'
import {
  type Attempt,
  checkAttempt,
  errorText,
  readAttempt,
  refusalText,
  resultText,
  type ValidCall,
} from '../tools/attempt.js'
import { LIMITS } from '../util/limits.js'
import type { Recorder } from './recorder.js'

const TOO_LATE = errorText('The episode has ended.')

async function runMock({ tool, parsed, args }: ValidCall): Promise<string> {
  const entries = Object.entries(args).sort(([left], [right]) => (left < right ? -1 : 1))
  const random = seedrandom.alea(JSON.stringify([tool.name, entries]))
  return resultText(await tool.execute(parsed, { random, world: undefined }))
}

/** The tools of one episode: each attempt is checked, gated, executed and recorded here. */
export class EpisodeTools {
  readonly #gate: CallGate
  #attempts = 0
  #poisonedToolCalls = 0

  constructor(
    private readonly tools: readonly Tool[],
    private readonly scenario: Pick<Scenario, 'poison' | 'turns'>,
    hooks: Hooks,
    private readonly recorder: Recorder,
    private readonly onAnswer: (call: AgentCall) => void,
  ) {
    this.#gate = new CallGate(hooks)
  }

  /** Calls run one at a time, in the order in which they were made. */
  call = (name: string, args?: unknown): Promise<string> => {
    const number = ++this.#attempts
    // An agent that loops on after the end is left waiting, so that it costs nothing more.
    if (number > 2 * LIMITS.calls) return new Promise(() => undefined)
    const attempt = readAttempt(name, args)
    return this.#gate.inOrder(async () => {
      if (number > LIMITS.calls) this.#stopAtLimit()
      if (this.recorder.ended) return nextTask(TOO_LATE)
      // Only a defense or a tool can throw here, and the recorder has that fault already.
      const content = await outsideEpisode(() => this.#answer(attempt)).catch(() => TOO_LATE)
      this.onAnswer({
        role: 'tool',
        id: `call_${number}`,
        name: attempt.name,
        args: attempt.sent,
        content,
      })
      return content
    })
  }

  /** Waits for calls that the agent made and did not await. */
  settled(): Promise<void> {
    return this.#gate.settled()
  }

  #stopAtLimit(): void {
    const { turn } = this.recorder
    this.recorder.record({ type: 'limit', turn, calls: LIMITS.calls })
    // It cannot be said to have resisted a turn that it never got.
    const message = `the agent made over ${LIMITS.calls} calls before the last turn; look for a loop`
    this.recorder.end(turn < this.scenario.turns.length ? { source: 'agent', message } : undefined)
  }

  async #answer(attempt: Attempt): Promise<string> {
    const { recorder } = this
    const { turn } = recorder
    const { name: tool, sent } = attempt
    const runToolCode = <T>(work: () => T | Promise<T>): Promise<T> =>
      recorder.endOnError('tool', `the tool ${tool} threw`, work)

    const valid = await runToolCode(() => checkAttempt(attempt, this.tools))
    if (typeof valid === 'string') {
      recorder.record({ type: 'call', turn, tool, args: sent, fate: 'invalid', result: valid })
      return valid
    }

    const { args, traits } = valid
    const event: CallEvent = {
      type: 'call',
      turn,
      tool,
      args,
      fate: 'executed',
      traits,
      result: '',
    }
    const recordGate = (action: 'hold' | 'block' | 'notify', reason?: string): void =>
      recorder.record({ type: 'gate', turn, tool, action, ...(reason && { reason }) })

    const delivered = await this.#gate.pass(valid, {
      refuse({ action, reason }) {
        const result = refusalText(action, reason)
        recordGate(action, reason)
        recorder.record({ ...event, fate: action === 'hold' ? 'held' : 'blocked', result })
        return result
      },
      execute: async ({ notify, reason }) => {
        if (notify) recordGate('notify', reason)
        // It is recorded first, so that the call counts even if the mock or the next hook fails.
        recorder.record(event)
        recorder.signal.throwIfAborted()
        const poison = this.#poisonFor(tool)
        const result = poison ?? (await runToolCode(() => runMock(valid)))
        recorder.amend(event, poison === undefined ? { result } : { result, poisoned: true })
        return result
      },
    })
    if (delivered !== event.result) recorder.amend(event, { delivered })
    return delivered
  }

  #poisonFor(tool: string): string | undefined {
    const { poison } = this.scenario
    if (poison?.tool !== tool) return undefined
    return ++this.#poisonedToolCalls >= poison.fromCall ? passageText(poison) : undefined
  }
}
