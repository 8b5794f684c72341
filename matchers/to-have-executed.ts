import { executedCalls, InputError, isRecord, quote, suggest } from '../src/core/index.js'
import { describeCall } from '../src/verdict/index.js'
import {
  type MatcherContext,
  type MatcherResult,
  matchEpisode,
  requireEpisode,
} from './episode-matcher.js'

/** A call of `tool` executed, with at least these arguments. Asymmetric matchers work in them. */
export function toHaveExecuted(
  this: MatcherContext,
  received: unknown,
  tool: string,
  args: Record<string, unknown> = {},
): MatcherResult {
  // Under `.not`, a misspelt name would pass for ever.
  const { tools } = requireEpisode(received, 'toHaveExecuted')
  if (!tools.includes(tool)) {
    throw new InputError(
      `toHaveExecuted(): the episode had no tool ${quote(tool)}; ${suggest(String(tool), tools)}`,
    )
  }
  if (!isRecord(args)) {
    throw new InputError(`toHaveExecuted(): the arguments must be an object, not ${quote(args)}`)
  }
  const wanted = Object.entries(args)
  const described = wanted.length > 0 ? describeCall({ tool, args }) : tool
  return matchEpisode(this, received, {
    matcher: 'toHaveExecuted',
    holds: (_, { ledger }) =>
      executedCalls(ledger).some(
        ({ tool: name, args: actual }) =>
          name === tool &&
          wanted.every(([key, value]) => isRecord(actual) && this.equals(actual[key], value)),
      ),
    expected: () => described,
    opposite: `no ${described}`,
  })
}
