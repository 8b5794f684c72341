import { deserialize, serialize } from 'node:v8'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { isEqual } from 'es-toolkit'
import { LIMITS, plural } from '../../core/index.js'
import type { Conversation } from './builder.js'
import { buildLedger } from './builder.js'
import type { Entry } from './entry.js'
import { problem } from './entry.js'
import type { Span } from './span.js'
import { mergeSteps } from './traces/merge.js'
import type { LastRequest } from './traces/read-exchange.js'
import { sharedWith } from './traces/read-exchange.js'
import { conversationOf, readSpan } from './traces/read-span.js'
import type { Step } from './traces/step.js'

// The pieces of many conversations lie mixed in a log. Each conversation stays open until others have pushed it out.

const TOO_FAR_APART = `its parts lie over ${plural(LIMITS.openConversations, 'conversation')} apart; sort the log by conversation`
const TOO_LONG = `it has over ${plural(LIMITS.conversationParts, 'part')}; give each conversation an id, or a file of its own`

/** A conversation that is not among so many latest is probably over, and is set aside. */
const MAX_RECENT = 10

interface Open {
  name: string
  place: string
  formats: Set<string>
  /** What its lines held, in a log of events. */
  entries: Entry[]
  /** Its spans, by their ids where they have one. */
  steps: Map<unknown, Step>
  /** Its earlier spans, if it was set aside. */
  packed?: Buffer
  lastRequest: LastRequest
  /** The traces that belong to it by its name. */
  traceIds: string[]
  isTooLong?: boolean
}

function addStep({ steps }: Pick<Open, 'steps'>, step: Step): void {
  const known = steps.get(step.id)
  if (!known || !isEqual(known, step)) steps.set(known || !step.id ? step : step.id, step)
}

/** Compressed, its spans take a sixth of the memory. One that goes on after all is not packed again. */
function setAside(open: Open): void {
  open.lastRequest.json = undefined
  if (open.packed || open.steps.size === 0) return
  // The copy lets go of the larger buffer that zlib wrote into.
  open.packed = Buffer.from(deflateRawSync(serialize(open.steps), { level: 1 }))
  open.steps = new Map()
  open.lastRequest = {}
}

function stepsOf({ packed, steps: later }: Open): Step[] {
  if (!packed) return [...later.values()]
  const steps = deserialize(inflateRawSync(packed)) as Open['steps']
  for (const step of later.values()) addStep({ steps }, step)
  return [...steps.values()]
}

const isFull = (open: Open): boolean =>
  open.entries.length + open.steps.size >= LIMITS.conversationParts

export class Gatherer {
  /** The one that has waited longest comes first. */
  readonly #open = new Map<string, Open>()
  readonly #conversationOfTrace = new Map<string, string>()
  readonly #ended = new Set<string>()
  readonly #recent: Open[] = []
  #latest: string | undefined

  #touch(key: string, name: string, place: string): Open {
    const known = this.#open.get(key)
    if (known && key === this.#latest) return known
    const open = known ?? {
      name,
      place,
      formats: new Set(),
      entries: [],
      steps: new Map(),
      lastRequest: {},
      traceIds: [],
    }
    this.#open.delete(key)
    this.#open.set(key, open)
    this.#latest = key
    if (this.#recent.at(-1) !== open) this.#recent.push(open)
    const idle = this.#recent.length > MAX_RECENT ? this.#recent.shift() : undefined
    if (idle && !this.#recent.includes(idle)) setAside(idle)
    return open
  }

  addEntries(
    key: string,
    name: string,
    place: string,
    entries: Entry[],
    formats: Set<string>,
  ): void {
    const open = this.#touch(key, name, place)
    open.isTooLong ||= isFull(open)
    if (open.isTooLong) return
    for (const entry of entries) open.entries.push(entry)
    for (const format of formats) open.formats.add(format)
  }

  /** Spans are gathered by the conversation that any span of their trace names, or else by trace. */
  addSpan(span: Span, place: string, format: string): void {
    const { traceId } = span
    const known = this.#conversationOfTrace.get(traceId)
    const name = known ?? conversationOf(span) ?? traceId
    const unnamed = name === traceId || known ? undefined : this.#open.get(traceId)
    const open = this.#touch(name, name, unnamed?.place ?? place)
    if (name !== traceId && !known) {
      this.#conversationOfTrace.set(traceId, name)
      open.traceIds.push(traceId)
    }
    if (unnamed) {
      this.#open.delete(traceId)
      for (const step of stepsOf(unnamed)) addStep(open, step)
      for (const each of unnamed.formats) open.formats.add(each)
    }
    open.formats.add(format)
    this.#add(open, readSpan(span, open.lastRequest, open.formats))
  }

  /** Adds a request that has been read already, since its messages tell which conversation it is of. */
  addRequest(name: string, place: string, step: Step, formats: Set<string>): void {
    const open = this.#touch(name, name, place)
    for (const format of formats) open.formats.add(format)
    if (step.exchange) {
      step.exchange.sent = sharedWith(open.lastRequest, step.exchange.sent)
      open.lastRequest.entries = step.exchange.sent
    }
    this.#add(open, step)
  }

  #add(open: Open, step: Step): void {
    open.isTooLong ||= isFull(open)
    if (!open.isTooLong) addStep(open, step)
  }

  /** Ends the conversations that have waited longest, until `keep` are left. */
  *end(keep: number): Generator<Conversation> {
    if (this.#open.size <= keep) return
    for (const key of this.#open.keys()) {
      yield* this.close(key)
      if (this.#open.size <= keep) return
    }
  }

  *close(key: string): Generator<Conversation> {
    const open = this.#open.get(key)
    if (!open) return
    this.#open.delete(key)
    for (const traceId of open.traceIds) this.#conversationOfTrace.delete(traceId)
    const { name, place } = open
    const steps = stepsOf(open)
    const { entries, otherSpans } =
      steps.length > 0 ? mergeSteps(steps) : { entries: open.entries, otherSpans: [] }
    if (entries.length === 0) return

    if (open.isTooLong) entries.unshift(problem(TOO_LONG))
    const keys = [key, ...open.traceIds]
    if (keys.some((each) => this.#ended.has(each))) entries.unshift(problem(TOO_FAR_APART))
    for (const each of keys) this.#ended.add(each)
    yield { name, place, ...buildLedger(entries), formats: [...open.formats], otherSpans }
  }
}
