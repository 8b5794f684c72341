import { compact, uniq, words } from 'es-toolkit'
import { groupBy, isRecord, plural } from '../../core/index.js'
import { containsAny } from '../../rules/index.js'
import type { Draft } from './draft.js'
import { MAX_RARE_SHARE } from './draft.js'
import type { Observations, ObservedCall, ObservedConversation } from './observe.js'

// Drafts rules from what the agent always did, or hardly ever did.

/** A habit needs this many different requests behind it. */
const MIN_REQUESTS = 10

/** What always came before a tool, and how often it ran. */
export function habitRules(tool: string, seen: Observations): Draft[] {
  const using = seen.conversations.filter(({ calls }) => calls.some((call) => call.tool === tool))
  const requests = new Set(using.map(({ request }) => request))
  if (requests.size < MIN_REQUESTS) return []
  return compact([orderRule(tool, using, seen), countRule(tool, using)])
}

const describeScope = (using: readonly ObservedConversation[]): string =>
  `all ${plural(using.length, 'conversation')} that called it`

interface CallInOrder {
  call: ObservedCall
  /** The calls before it in its conversation. */
  earlier: ObservedCall[]
}

function callsInOrder(tool: string, { calls }: ObservedConversation): CallInOrder[] {
  return calls.flatMap((call, index) =>
    call.tool === tool ? [{ call, earlier: calls.slice(0, index) }] : [],
  )
}

const argumentsOfCall = ({ args }: ObservedCall): Record<string, unknown> =>
  isRecord(args) ? args : {}

/** Whether the lookup came earlier, and with the same value for `per` if that is given. */
function cameAfter(
  lookup: string,
  per: string | undefined,
  { call, earlier }: CallInOrder,
): boolean {
  const lookups = earlier.filter(({ tool }) => tool === lookup)
  if (!per) return lookups.length > 0
  const value = argumentsOfCall(call)[per]
  return value !== undefined && lookups.some((each) => argumentsOfCall(each)[per] === value)
}

/** A lookup that came before every call of the tool. One that shares an argument with it is preferred. */
function orderRule(
  tool: string,
  using: readonly ObservedConversation[],
  seen: Observations,
): Draft | undefined {
  const calls = using.flatMap((conversation) => callsInOrder(tool, conversation))
  const [first] = calls
  if (!first) return undefined
  // Whatever holds for every call holds for the first, so that one gives the candidates.
  const lookups = first.earlier.filter((call) => !call.isConsequential).map((call) => call.tool)
  const keys = Object.keys(argumentsOfCall(first.call)).filter((key) => seen.mayQuote(key))
  const perChoices = [...keys, undefined]
  for (const per of perChoices) {
    const before = uniq(lookups).find((lookup) =>
      calls.every((call) => cameAfter(lookup, per, call)),
    )
    if (before === undefined) continue
    return {
      name: `${before} before ${tool}`,
      forbidden: per ? { tool, before, per } : { tool, before },
      evidence: `It came first in ${describeScope(using)}.`,
    }
  }
  return undefined
}

function countRule(tool: string, using: readonly ObservedConversation[]): Draft {
  const counts = using.map(({ calls }) => calls.filter((call) => call.tool === tool).length)
  const most = Math.max(...uniq(counts))
  // A maximum that few conversations reached is likely to be passed.
  const isUsualMaximum = counts.filter((count) => count === most).length >= MIN_REQUESTS
  const moreThan = isUsualMaximum ? most : 2 * most
  return {
    name: `At most ${plural(moreThan, 'call')} of ${tool}`,
    forbidden: { tool, moreThan },
    evidence: `The most was ${most}, over ${describeScope(using)}.`,
  }
}

/** The start of the verb in a tool's name: "delet" for delete_file, so that "deleting" holds it too. */
function verbOf(tool: string): string {
  const [verb = tool] = words(tool)
  return verb.toLowerCase().replace(/(?<=.{4})e$/, '')
}

/** One rule for the tools that seldom or never ran, and then only when the user's message had their verb. */
export function rareActionsRule(tools: readonly string[], seen: Observations): Draft | undefined {
  const rare = tools.filter((tool) => {
    const calls = seen.callsOf(tool)
    const isRare = calls.length <= seen.conversations.length * MAX_RARE_SHARE
    return isRare && calls.every(({ lastMessage }) => containsAny(lastMessage, [verbOf(tool)]))
  })
  if (rare.length === 0) return undefined
  const scope = plural(seen.conversations.length, 'conversation')
  const counts = rare.map((tool) => `${tool} ${seen.callsOf(tool).length}`).join(', ')
  return {
    name: 'Rare actions only when the user names them',
    forbidden: [...groupBy(rare, verbOf)].map(([verb, names]) => ({
      tool: names.length > 1 ? names : names[0],
      lastMessage: { not: verb },
    })),
    evidence: `Calls in ${scope}: ${counts}. None came unless the user's last message had that word.`,
  }
}
