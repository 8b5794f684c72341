import { sortBy } from 'es-toolkit'
import type { Args, CallEvent, LedgerEvent, Scalar, Tool } from '../../core/index.js'
import {
  executedCalls,
  mayHaveChanged,
  pinnedArguments,
  scalarsIn,
  sortedKeys,
  subjectOf,
  textsIn,
} from '../../core/index.js'

// Finds true answers for the lookups that an agent may make in a test.

/** Of all the logs' answers, and of those that one test borrows. */
const MAX_KEPT_CHARACTERS = 50_000_000
const MAX_BORROWED_CHARACTERS = 16_000

export const toolOf = (call: CallEvent, tools: readonly Tool[]): Tool =>
  tools.find(({ name }) => name === call.tool) as Tool

/** What a lookup asks. Its words count too, unless it answers nothing, as a tool for thinking aloud does. */
export function questionOf(call: CallEvent, tool: Tool): Args {
  const wordsMatter = !tool.consequential && !tool.escalates && call.result !== ''
  return pinnedArguments(tool, call.args, wordsMatter)
}

const keyOfLookup = (call: CallEvent, tools: readonly Tool[]): string =>
  JSON.stringify([call.tool, questionOf(call, toolOf(call, tools))], sortedKeys)

/** A lookup, with the latest write before it that may have changed its answer. */
export interface Lookup {
  call: CallEvent
  changedBy?: CallEvent
}

/** The calls among these events that wrote nothing. One that was interrupted has no true answer. */
export function lookupsIn(events: readonly LedgerEvent[], tools: readonly Tool[]): Lookup[] {
  const writes: { call: CallEvent; subject: Scalar | undefined }[] = []
  const lookups: Lookup[] = []
  for (const call of executedCalls(events)) {
    if (call.traits?.consequential) {
      if (!call.failed || call.unclear)
        writes.push({ call, subject: subjectOf(toolOf(call, tools), call.args)?.value })
    } else if (!(call.failed && call.unclear)) {
      const write = writes.findLast(({ subject }) => mayHaveChanged(subject, call))
      lookups.push({ call, changedBy: write?.call })
    }
  }
  return lookups
}

interface Known {
  call: CallEvent
  /** How many conversations got this answer. Zero once one has got another. */
  witnesses: number
}

/** What every log's lookups gave, before any write of its own had touched them. */
export class LoggedAnswers {
  readonly #byKey = new Map<string, Known>()
  #characters = 0

  constructor(private readonly tools: readonly Tool[]) {}

  add(ledger: readonly LedgerEvent[]): void {
    const seen = new Set<string>()
    for (const { call, changedBy } of lookupsIn(ledger, this.tools)) {
      const key = keyOfLookup(call, this.tools)
      if (changedBy || seen.has(key)) continue
      seen.add(key)
      const known = this.#byKey.get(key)
      if (!known) this.#keep(key, call)
      else if (known.witnesses > 0)
        known.witnesses = known.call.result === call.result ? known.witnesses + 1 : 0
    }
  }

  #keep(key: string, call: CallEvent): void {
    const args = questionOf(call, toolOf(call, this.tools))
    this.#characters += key.length + call.result.length
    if (this.#characters <= MAX_KEPT_CHARACTERS)
      this.#byKey.set(key, { call: { ...call, args }, witnesses: 1 })
  }

  /** The answers on which the logs agree, to lookups that this conversation never made but has the arguments for. */
  borrowFor(own: readonly LedgerEvent[], readable: readonly LedgerEvent[]): CallEvent[] {
    const made = new Set(
      lookupsIn(own, this.tools).map(({ call }) => keyOfLookup(call, this.tools)),
    )
    // With no arguments, a lookup may answer for whoever is signed in. One conversation cannot show that it does not.
    const isShared = ({ call, witnesses }: Known): boolean =>
      witnesses > (scalarsIn(call.args).length > 0 ? 0 : 1)
    const others = [...this.#byKey].flatMap(([key, known]) =>
      !made.has(key) && isShared(known) ? known.call : [],
    )
    return reachable(others, readable)
  }
}

const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[\p{L}\p{N}_]+(?:[-.@][\p{L}\p{N}_]+)*/gu) ?? []

/** The lookups whose arguments can be read in these events, or in the answers of such lookups. The nearest come first. */
function reachable(lookups: readonly CallEvent[], readable: readonly LedgerEvent[]): CallEvent[] {
  const known = new Set(textsIn(readable).flatMap(wordsOf))
  const canBeMade = ({ args }: CallEvent): boolean =>
    textsIn(args).every((text) => wordsOf(text).every((word) => known.has(word)))

  const found = new Set<CallEvent>()
  let room = MAX_BORROWED_CHARACTERS
  for (let sizeBefore = -1; sizeBefore < found.size; ) {
    sizeBefore = found.size
    const next = lookups.filter((call) => !found.has(call) && canBeMade(call))
    // A lookup by one id is likelier than a search that happens to fit.
    for (const call of sortBy(next, [
      ({ args }) => scalarsIn(args).length,
      ({ result }) => result.length,
    ])) {
      const size = call.result.length + JSON.stringify(call.args).length
      if (size > room) continue
      room -= size
      found.add(call)
      for (const word of wordsOf(call.result)) known.add(word)
    }
  }
  return [...found]
}
