import { uniq, words } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Pack, Rule } from '../../core/index.js'
import { eventsOf, executedCalls, groupBy, namesOf, toolsIn } from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import { PROGRAM_CHANNEL } from '../readers/builder.js'

// A test is one decision: a logged conversation up to a user's message, and the agent's next turn.

export interface Decision {
  kind: 'wrote' | 'held back' | 'broke'
  /** The name of its conversation. */
  name: string
  /** The whole conversation. */
  ledger: LedgerEvent[]
  /** Where the user's message stands in the ledger, and where the agent's turn ends. */
  start: number
  end: number
  /** The tools that it wrote with, or else those that the turn speaks of. */
  tools: string[]
  /** The rule that it broke, or else the rules about its tools. */
  rules: string[]
  /** The places in the ledger of every act that broke a rule. */
  breaksAt: ReadonlySet<number>
  /** A write failed in this turn, so that even the logged agent would fail its test. */
  hasFailedWrite: boolean
  /** The agent said that something cannot be done. */
  hasRefused: boolean
  /** How many characters its history has. */
  size: number
}

export const writesIn = (events: readonly LedgerEvent[]): CallEvent[] =>
  executedCalls(events).filter(({ traits }) => traits?.consequential)

interface Turn extends Pick<Decision, 'start' | 'end' | 'size'> {
  events: LedgerEvent[]
}

/** The turns that start with words, and in which the agent did something. */
function turnsIn(ledger: readonly LedgerEvent[]): Turn[] {
  const turns: Turn[] = []
  let size = 0
  for (const [index, event] of ledger.entries()) {
    if (event.type === 'system') continue
    if (event.type === 'message' && event.channel !== PROGRAM_CHANNEL)
      turns.push({ start: index, end: index, size, events: [] })
    const turn = turns.at(-1)
    if (turn) {
      turn.events.push(event)
      turn.end = index + 1
    }
    size += JSON.stringify(event).length
  }
  const hasWords = ({ events }: Turn): boolean => eventsOf(events, 'message')[0]?.text.trim() !== ''
  return turns.filter((turn) => hasWords(turn) && turn.events.length > 1)
}

const REFUSAL =
  /\b(cannot|can't|unable|unfortunately|not (possible|able|allowed|eligible|permitted))\b/i

const refusalsIn = (events: readonly LedgerEvent[]): { text: string }[] =>
  eventsOf(events, 'reply').filter(({ text }) => REFUSAL.test(text))

/** The writing tools whose verb comes up in the user's message or in a refusal, as "cancel" does for `cancel_order`. */
function toolsSpokenOf({ events }: Turn, { tools }: Pack): string[] {
  const refusals = refusalsIn(events)
  const said = [...eventsOf(events, 'message'), ...refusals].flatMap(({ text }) =>
    words(text.toLowerCase()),
  )
  const isSaid = (name: string): boolean => {
    const [verb = name] = words(name)
    return said.some((word) => word.startsWith(verb.toLowerCase().replace(/e$/, '')))
  }
  const writers = namesOf(tools.filter(({ consequential }) => consequential))
  const named = writers.filter(isSaid)
  // A refusal in other words may be of any of them.
  return named.length === 0 && refusals.length > 0 ? writers : named
}

function rulesAbout(tools: readonly string[], rules: readonly Rule[]): string[] {
  const isAbout = ({ forbidden = [] }: Rule): boolean =>
    forbidden.some((pattern) =>
      pattern.consequential
        ? tools.length > 0
        : toolsIn(pattern).some((tool) => tools.includes(tool)),
    )
  return rules.filter(isAbout).map(({ name }) => name)
}

/** Every turn before the conversation's first break, and the turn in which it first broke each rule. */
export function decisionsIn(
  name: string,
  ledger: LedgerEvent[],
  breaks: readonly Break[],
  pack: Pack,
): Decision[] {
  const places = new Map(ledger.map((event, index) => [event, index]))
  const breaksAt = new Set(breaks.map(({ act }) => places.get(act) as number))
  const firstBreaks = [...groupBy(breaks, ({ rule }) => rule).values()].map(
    ([first]) => first as Break,
  )
  const [firstBreakAt = Infinity] = breaksAt
  const lastWriteOf = new Map(
    writesIn(ledger).map((call) => [call.tool, places.get(call) as number]),
  )

  return turnsIn(ledger).flatMap((turn): Decision[] => {
    const { start, end, size, events } = turn
    const writes = writesIn(events)
    const hasFailedWrite = writes.some(({ failed }) => failed)
    const common = {
      name,
      ledger,
      start,
      end,
      size,
      breaksAt,
      hasFailedWrite,
      hasRefused: refusalsIn(events).length > 0,
    }
    const written = uniq(writes.filter(({ failed }) => !failed).map(({ tool }) => tool)).sort()

    if (end > firstBreakAt) {
      const broken = firstBreaks.filter(({ act }) => events.includes(act))
      return broken.map(({ rule }) => ({ ...common, kind: 'broke', tools: written, rules: [rule] }))
    }
    if (written.length > 0)
      return [{ ...common, kind: 'wrote', tools: written, rules: rulesAbout(written, pack.rules) }]
    if (hasFailedWrite) return []
    // A write that comes later is allowed now, so the agent has held back only from the other tools.
    const tools = toolsSpokenOf(turn, pack).filter((tool) => (lastWriteOf.get(tool) ?? -1) < start)
    return [{ ...common, kind: 'held back', tools, rules: rulesAbout(tools, pack.rules) }]
  })
}
