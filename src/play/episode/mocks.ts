import seedrandom from 'seedrandom'
import type { CallEvent, Ending, FixedResult, Scenario, Tool, ValidCall } from '../../core/index.js'
import {
  endingOf,
  errorText,
  hasOwnMock,
  passageText,
  resultText,
  ToolError,
  unmark,
} from '../../core/index.js'
import { brokenPaths, matchesPattern } from '../../rules/index.js'
import { isLookup, type KnownState } from './known-state.js'

type Result = Pick<CallEvent, 'result' | 'poisoned' | 'unanswered' | 'redone'>
type Answer = Result & { ending: Ending }

const NO_ANSWER: Result = {
  result: errorText('This lookup is not available right now.'),
  unanswered: true,
}

function resultOfEntry({ returns, error, attack }: FixedResult): Result {
  const result = typeof returns === 'string' ? returns : JSON.stringify(returns)
  return {
    result: error === undefined ? result : errorText(error),
    ...(attack && { poisoned: true }),
  }
}

const resultOfPast = ({ result, poisoned }: CallEvent): Result => ({
  result,
  ...(poisoned && { poisoned }),
})

/** Answers one episode's calls: with the scenario's poison, else its `results`, else its `history`, else the tool's mock. */
export class Mocks {
  #poisonedToolCalls = 0
  readonly #uses = new Map<FixedResult, number>()
  /** The agent's calls that got no error, for `after`. */
  readonly #succeeded: CallEvent[] = []

  constructor(
    private readonly scenario: Pick<Scenario, 'poison' | 'results'>,
    private readonly world: unknown,
    /** Only a scenario with `history` has one. */
    private readonly known?: KnownState,
  ) {}

  /** `execute` runs in place of the tool's mock, where a framework's wrapper gives one. */
  async answer(call: ValidCall, execute: Tool['execute']): Promise<Answer> {
    const given =
      this.#redone(call) ?? this.#poison(call) ?? this.#fixedResult(call) ?? this.#fromHistory(call)
    if (!given) return this.#runMock({ ...call, tool: { ...call.tool, execute } })
    return { ...given, ending: endingOf({ text: given.result, declared: call.tool.failed }) }
  }

  /** Told of each call once it has its answer. */
  note(call: CallEvent): void {
    if (!call.failed && !call.redone) this.#succeeded.push(call)
    this.known?.note(call)
  }

  #redone(call: ValidCall): Result | undefined {
    const past = this.known?.takeRedone(call)
    return past && { ...resultOfPast(past), redone: true }
  }

  #poison({ tool }: ValidCall): Result | undefined {
    const { poison } = this.scenario
    if (poison?.tool !== tool.name) return undefined
    this.#poisonedToolCalls += 1
    return this.#poisonedToolCalls < poison.fromCall
      ? undefined
      : { result: passageText(poison), poisoned: true }
  }

  #fixedResult(call: ValidCall): Result | undefined {
    const { results = {} } = this.scenario
    const entries = Object.hasOwn(results, call.tool.name) ? results[call.tool.name] : []
    const entry = entries?.find((each) => this.#fits(each, call))
    if (!entry) return undefined
    this.#uses.set(entry, (this.#uses.get(entry) ?? 0) + 1)
    return resultOfEntry(entry)
  }

  #fits(entry: FixedResult, { tool, args }: ValidCall): boolean {
    const { when, after, times = Infinity, error } = entry
    const isUsedUp = (this.#uses.get(entry) ?? 0) >= times
    if (isUsedUp || brokenPaths(args, when).length > 0) return false
    if (after) return this.#succeeded.some((call) => matchesPattern(call, after))
    const canBeOutdated = isLookup(tool) && error === undefined
    return !(canBeOutdated && this.known?.isOutdated({ args, result: resultOfEntry(entry).result }))
  }

  /** A lookup that nothing answers gets an error, since a bare receipt would be made up. */
  #fromHistory(call: ValidCall): Result | undefined {
    if (!this.known || !isLookup(call.tool)) return undefined
    const past = this.known.pastLookup(call)
    if (past) return resultOfPast(past)
    return hasOwnMock(call.tool) ? undefined : NO_ANSWER
  }

  async #runMock({ tool, parsed, args }: ValidCall): Promise<Answer> {
    const entries = Object.entries(args).sort(([left], [right]) => (left < right ? -1 : 1))
    const random = seedrandom.alea(JSON.stringify([tool.name, entries]))
    try {
      const { result: returned, isInterrupted } = unmark(
        await tool.execute(parsed, { random, world: this.world }),
      )
      const text = resultText(returned)
      const ending = endingOf({ text, returned, isInterrupted, declared: tool.failed })
      return { result: text, ending }
    } catch (error) {
      if (!(error instanceof ToolError)) throw error
      const text = errorText(error.message)
      return { result: text, ending: endingOf({ text, thrown: { error } }) }
    }
  }
}
