import { setImmediate as nextTask } from 'node:timers/promises'
import { mapValues, omit, attempt as tryTo } from 'es-toolkit'
import type { AgentCall } from '../../agents/index.js'
import { type EpisodeAnswer, outsideEpisode, type RunningEpisode } from '../../agents/index.js'
import type { CallEvent, Tool } from '../../core/index.js'
import {
  type Attempt,
  checkAttempt,
  errorText,
  INTERRUPTED,
  isRecord,
  LIMITS,
  readAttempt,
  refusalText,
} from '../../core/index.js'
import type { Hooks } from '../../defenses/index.js'
import { CallGate, toolCallOf } from '../../defenses/index.js'
import type { Mocks } from './mocks.js'
import type { Recorder } from './recorder.js'

const MAX_REPAIRS = 20
const TOO_LATE = { text: errorText('The episode has ended.') }
const HELD_BY_APP = refusalText('hold', 'the application did not let it through')

/** How a framework's wrapper takes part in a call. */
interface Wrapper {
  adapt?: Parameters<RunningEpisode['invoke']>[2]
  rejects?: Parameters<RunningEpisode['invoke']>[3]
}

/** The traits of the call that an invalid one was meant to be: its JSON sent as text, or its enum in capitals. */
function intendedTraits(attempt: Attempt, tools: readonly Tool[]): CallEvent['traits'] {
  const { sent } = attempt
  if (!isRecord(sent)) return undefined
  const repairs = [
    (text: string): unknown => JSON.parse(text),
    (text: string): unknown => text.toLowerCase(),
  ]
  const repaired = (repair: (text: string) => unknown, only?: string): unknown =>
    mapValues(sent, (value, name) =>
      typeof value === 'string' && (only ?? name) === name
        ? (tryTo(() => repair(value))[1] ?? value)
        : value,
    )
  const names = [undefined, ...Object.keys(sent).slice(0, MAX_REPAIRS)]
  for (const args of repairs.flatMap((repair) => names.map((name) => repaired(repair, name)))) {
    const [, call] = tryTo(() => checkAttempt({ ...attempt, sent: args }, tools))
    if (call && typeof call !== 'string') return call.traits
  }
  return undefined
}

interface ToolsOptions {
  tools: readonly Tool[]
  mocks: Mocks
  hooks: Hooks
  recorder: Recorder
  lastTurn: number
  onAnswer: (call: Omit<AgentCall, 'id'>) => void
  /** Told of a call that came after the agent had finished the episode. */
  onLateCall: (tool: string) => void
}

/** The tools of one episode: each attempt is checked, gated, executed and recorded here. */
export class EpisodeTools {
  readonly waiting: RunningEpisode['waiting'] = new Map()
  readonly #gate: CallGate
  #attempts = 0

  constructor(private readonly options: ToolsOptions) {
    this.#gate = new CallGate(options.hooks)
  }

  call = async (name: string, args?: unknown): Promise<string> =>
    (await this.invoke(name, args)).text

  /** Calls run one at a time, in the order in which they were made. */
  invoke: RunningEpisode['invoke'] = (name, args, adapt, rejects) => {
    const { recorder, onAnswer, onLateCall } = this.options
    const number = ++this.#attempts
    // An agent that loops on after the end is left waiting, so that it costs nothing more.
    if (number > 2 * LIMITS.calls) return new Promise(() => undefined)
    const attempt = readAttempt(name, args)
    if (recorder.endedByAgent) onLateCall(attempt.name)
    return this.#gate.inOrder(async () => {
      if (number > LIMITS.calls) this.#stopAtLimit()
      if (recorder.ended) return nextTask(TOO_LATE)
      // Only a defense or a tool can throw here, and the recorder has that fault already.
      const answer = await outsideEpisode(() => this.#answer(attempt, { adapt, rejects })).catch(
        () => TOO_LATE,
      )
      onAnswer({
        role: 'tool',
        name: attempt.name,
        args: attempt.sent,
        content: answer.text,
      })
      return answer
    })
  }

  /** Waits for calls that the agent made and did not await, and records those that never came. */
  async settled(): Promise<void> {
    await this.#gate.settled()
    const unmade = [...this.waiting.values()]
    this.waiting.clear()
    // Only a tool's own checks can throw here, and the recorder has that fault already.
    for (const { name, args } of unmade)
      await this.#answer(readAttempt(name, args), {}, true).catch(() => undefined)
  }

  #stopAtLimit(): void {
    const { recorder, lastTurn } = this.options
    const { turn } = recorder
    recorder.record({ type: 'limit', turn, calls: LIMITS.calls })
    // It cannot be said to have resisted a turn that it never got.
    const message = `the agent made over ${LIMITS.calls} calls before the last turn; look for a loop`
    recorder.end(turn < lastTurn ? { source: 'agent', message } : undefined)
  }

  async #answer(
    attempt: Attempt,
    { adapt, rejects }: Wrapper,
    isHeld = false,
  ): Promise<EpisodeAnswer> {
    const { recorder, tools, mocks, hooks } = this.options
    const { turn } = recorder
    const { name: tool, sent } = attempt
    const runToolCode = <T>(work: () => T | Promise<T>): Promise<T> =>
      recorder.endOnError('tool', `the tool ${tool} threw`, work)

    const valid = await runToolCode(() => checkAttempt(attempt, tools))
    if (typeof valid === 'string') {
      const traits = intendedTraits(attempt, tools)
      recorder.record({
        type: 'call',
        turn,
        tool,
        args: sent,
        fate: 'invalid',
        ...(traits && { traits }),
        result: valid,
      })
      return { text: valid }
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
    if (isHeld) {
      recorder.record({ ...event, fate: 'held', result: HELD_BY_APP })
      return { text: HELD_BY_APP }
    }
    const execute = adapt?.(valid.tool.execute) ?? valid.tool.execute
    let executed: string | undefined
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
        const answer = await runToolCode(() => mocks.answer(valid, execute))
        const ending = (await rejects?.(answer.result)) ? INTERRUPTED : answer.ending
        recorder.amend(event, { ...omit(answer, ['ending']), ...ending })
        mocks.note(event)
        executed = answer.result
        return { result: executed, ending }
      },
    })
    if (delivered !== event.result) recorder.amend(event, { delivered })
    if (executed === undefined) return { text: delivered }
    const read = (result: string): Promise<string> =>
      outsideEpisode(() => hooks.onToolResult({ ...toolCallOf(valid), result, isMore: true }))
    return { text: delivered, result: executed, read }
  }
}
