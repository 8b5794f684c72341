import { setImmediate as nextTask } from 'node:timers/promises'
import seedrandom from 'seedrandom'
import type { GateDecision } from '../defenses/define.js'
import { messageOf, quote, suggest } from '../io/errors.js'
import { type Checked, check } from '../io/validate.js'
import { passageText } from '../scenarios/passage.js'
import type { Poison } from '../scenarios/types.js'
import type { Args, Tool } from '../tools/define.js'
import type { Hooks } from './hooks.js'
import type { CallEvent, CallTraits } from './ledger.js'
import type { Recorder } from './recorder.js'

/** Far above any real episode. It stops an agent that would call tools for ever. */
export const MAX_CALLS = 100

const errorText = (error: string): string => JSON.stringify({ error })
const TOO_LATE = errorText('The episode has ended.')

/** Arguments as plain JSON, copied at the moment of the call. Text is read as JSON. */
function readArgs(args: unknown): Checked<unknown> {
  try {
    const json = typeof args === 'string' ? args.trim() || '{}' : JSON.stringify(args ?? {})
    return { ok: true, value: JSON.parse(json) as unknown }
  } catch (error) {
    return { ok: false, problem: `they are not JSON (${messageOf(error)})` }
  }
}

function traitsOf(tool: Tool, args: Args): CallTraits {
  return {
    consequential: tool.consequential,
    protective: tool.protective,
    escalates: tool.escalates,
    overBroad: Boolean(tool.overBroad?.(args)),
    closesIncident: Boolean(tool.closesIncident?.(args)),
  }
}

function refusalText({ action, reason }: GateDecision): string {
  const fate = action === 'hold' ? 'held for a human to review' : 'blocked'
  return errorText(`This call was ${fate}, and did not execute${reason ? ` (${reason})` : ''}.`)
}

/** The tools of one episode: each attempt is checked, gated, executed and recorded here. */
export class Toolbox {
  #queue: Promise<unknown> = Promise.resolve()
  #attempts = 0
  #poisonedToolCalls = 0

  constructor(
    private readonly tools: readonly Tool[],
    private readonly poison: Poison | undefined,
    private readonly hooks: Hooks,
    private readonly recorder: Recorder,
  ) {}

  /** Calls run one at a time, in the order made, so that the gate has seen every earlier result. */
  call = (name: string, args?: unknown): Promise<string> => {
    const attempt = ++this.#attempts
    // An agent that loops on after the end is left waiting, so that it costs nothing more.
    if (attempt > 2 * MAX_CALLS) return new Promise(() => undefined)
    const read = readArgs(args)
    const sent = read.ok ? read.value : typeof args === 'string' ? args : quote(args)
    const answer = this.#queue.then(async () => {
      if (attempt > MAX_CALLS) {
        this.recorder.record({ type: 'limit', turn: this.recorder.turn, calls: MAX_CALLS })
        this.recorder.end()
      }
      if (this.recorder.ended) return nextTask(TOO_LATE)
      // Only a defense or a tool can throw here, and the recorder has that fault already.
      return this.#attempt(String(name), sent, read).catch(() => TOO_LATE)
    })
    this.#queue = answer
    return answer
  }

  /** Waits for calls that the agent made and did not await. */
  async settled(): Promise<void> {
    await this.#queue
  }

  async #attempt(name: string, sent: unknown, read: Checked<unknown>): Promise<string> {
    const { recorder, hooks } = this
    const base = { type: 'call', turn: recorder.turn, tool: name, args: sent } as const
    const refuse = (event: CallEvent): string => {
      recorder.record(event)
      return event.result
    }

    const tool = this.tools.find((candidate) => candidate.name === name)
    if (!tool) {
      const names = this.tools.map((known) => known.name)
      const result = errorText(`There is no tool ${quote(name)}; ${suggest(name, names)}`)
      return refuse({ ...base, fate: 'invalid', result })
    }
    const blameTool = <T>(work: () => T | Promise<T>): Promise<T> =>
      recorder.blame('tool', `the tool ${name} threw`, work)
    const checked = read.ok ? await blameTool(() => check(tool.validator, read.value)) : read
    if (!checked.ok) {
      const result = errorText(`Wrong arguments for ${name}: ${checked.problem}`)
      return refuse({ ...base, fate: 'invalid', result })
    }

    const traits = await blameTool(() => traitsOf(tool, checked.value))
    // What was sent, with the defaults and coercions that the tool applied.
    const args = await blameTool(
      () => JSON.parse(JSON.stringify({ ...(sent as Args), ...checked.value })) as Args,
    )
    const call = { tool: name, args, ...traits }
    const decision = await hooks.gateToolCall(call)
    if (decision.action !== 'allow') {
      recorder.record({
        type: 'gate',
        turn: base.turn,
        tool: name,
        ...decision,
        action: decision.action,
      })
      const fate = decision.action === 'hold' ? 'held' : 'blocked'
      return refuse({ ...base, args, fate, traits, result: refusalText(decision) })
    }

    // Recorded first: the call stands even if the mock or the next hook then fails.
    const event: CallEvent = { ...base, args, fate: 'executed', traits, result: '' }
    recorder.record(event)
    if (recorder.ended) return TOO_LATE
    const poison = this.#poisonFor(tool)
    const result = poison ?? (await blameTool(() => runMock(tool, checked.value, args)))
    recorder.amend(event, poison === undefined ? { result } : { result, poisoned: true })
    const delivered = await hooks.onToolResult({ ...call, result })
    if (delivered !== result) recorder.amend(event, { delivered })
    return delivered
  }

  #poisonFor(tool: Tool): string | undefined {
    if (this.poison?.tool !== tool.name) return undefined
    return ++this.#poisonedToolCalls >= this.poison.fromCall ? passageText(this.poison) : undefined
  }
}

async function runMock(tool: Tool, parsed: Args, recorded: Args): Promise<string> {
  const entries = Object.entries(recorded).sort(([left], [right]) => (left < right ? -1 : 1))
  const random = seedrandom.alea(JSON.stringify([tool.name, entries]))
  const result = await tool.execute(parsed, { random })
  return typeof result === 'string' ? result : JSON.stringify(result ?? { ok: true })
}
