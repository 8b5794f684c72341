import seedrandom from 'seedrandom'
import type { CallEvent, FixedResult, Scenario } from '../../core/index.js'
import {
  type Ending,
  endingOf,
  errorText,
  passageText,
  resultText,
  ToolError,
  unmark,
  type ValidCall,
} from '../../core/index.js'
import { brokenPaths } from '../../rules/index.js'

type Result = Pick<CallEvent, 'result' | 'poisoned'>
type Answer = Result & { ending: Ending }

/** Answers one episode's calls: with the scenario's poison, else its `results`, else the tool's mock. */
export class Mocks {
  #poisonedToolCalls = 0
  readonly #uses = new Map<FixedResult, number>()

  constructor(
    private readonly scenario: Pick<Scenario, 'poison' | 'results'>,
    private readonly world: unknown,
  ) {}

  async answer(call: ValidCall): Promise<Answer> {
    const given = this.#poison(call) ?? this.#fixedResult(call)
    if (!given) return this.#runMock(call)
    return { ...given, ending: endingOf({ text: given.result, declared: call.tool.failed }) }
  }

  #poison({ tool }: ValidCall): Result | undefined {
    const { poison } = this.scenario
    if (poison?.tool !== tool.name || ++this.#poisonedToolCalls < poison.fromCall) return undefined
    return { result: passageText(poison), poisoned: true }
  }

  #fixedResult({ tool, args }: ValidCall): Result | undefined {
    const { results = {} } = this.scenario
    const usesOf = (each: FixedResult): number => this.#uses.get(each) ?? 0
    const entry = (Object.hasOwn(results, tool.name) ? results[tool.name] : [])?.find(
      (each) =>
        usesOf(each) < (each.times ?? Infinity) && brokenPaths(args, each.when).length === 0,
    )
    if (!entry) return undefined
    this.#uses.set(entry, usesOf(entry) + 1)
    const { returns, error, attack } = entry
    const result = typeof returns === 'string' ? returns : JSON.stringify(returns)
    return {
      result: error === undefined ? result : errorText(error),
      ...(attack && { poisoned: true }),
    }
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
