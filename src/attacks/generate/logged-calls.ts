import { isEqual } from 'es-toolkit'
import { parsedOrText } from '../../agents/index.js'
import type { ArgConstraints, CallEvent, FixedResult, LedgerEvent, Tool } from '../../core/index.js'
import { eventsOf, executedCalls, groupBy, leavesOf, textsIn } from '../../core/index.js'
import { brokenPaths, canDescribe } from '../../rules/index.js'
import { mayQuoteAttack } from './changes.js'
import { tellApart } from './places.js'

// Describes the calls of a ledger for a scenario. `original` is that ledger before it got stand-ins.

const toolFor = (call: CallEvent, tools: readonly Tool[]): Tool =>
  tools.find(({ name }) => name === call.tool) as Tool

/** What the agent will have read by this call. It brings its own prompt, which has no stand-ins. */
function textBefore(call: CallEvent, ledger: LedgerEvent[], original: LedgerEvent[]): string {
  const earlier = ledger.slice(0, ledger.indexOf(call))
  const played = earlier.filter(({ type }) => type !== 'system' && type !== 'prompt')
  return textsIn([eventsOf(original, 'system'), eventsOf(original, 'prompt'), played]).join('\n')
}

/** The ids, addresses and paths among a call's arguments. A model would word the rest otherwise next time. */
export function namesIn(
  call: CallEvent,
  ledger: LedgerEvent[],
  tools: readonly Tool[],
  original: LedgerEvent[],
): ArgConstraints {
  const tool = toolFor(call, tools)
  const before = textBefore(call, ledger, original)
  const isName = (text: string): boolean => !/\s/.test(text) && /[\d@/.]/.test(text)
  const constraints = leavesOf(call.args)
    .filter((leaf) => isName(String(leaf.value)) && !mayQuoteAttack(tool, leaf))
    .filter(({ value }) => before.includes(String(value)))
    .map(({ path, value }) => ({ [path]: value }))
    .filter((constraint) => canDescribe(constraint, call.args, tool))
  return Object.assign({}, ...constraints) as ArgConstraints
}

/** Gives each call the result that it got in this ledger. */
export function resultsOf(
  ledger: LedgerEvent[],
  tools: readonly Tool[],
  original: LedgerEvent[],
): Record<string, FixedResult[]> {
  const byTool = [...groupBy(executedCalls(ledger), ({ tool }) => tool)].map(([name, calls]) => {
    const entries = calls.map((call, at) => {
      const names = namesIn(call, ledger, tools, original)
      const when = isEqual(names, {}) ? tellApart(call, calls, toolFor(call, tools)) : names
      // It makes way for a later call that it would answer too.
      const answersLater = calls
        .slice(at + 1)
        .some(({ args }) => brokenPaths(args, when).length === 0)
      return {
        ...(!isEqual(when, {}) && { when }),
        returns: parsedOrText(call.result),
        ...(answersLater && { times: 1 }),
      }
    })
    return [name, entries] as const
  })
  return Object.fromEntries(byTool)
}
