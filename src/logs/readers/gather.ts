import { deserialize, serialize } from 'node:v8'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { isEqual, sumBy } from 'es-toolkit'
import { LIMITS, megabytes, plural } from '../../core/index.js'
import type { Conversation } from './builder.js'
import { buildLedger } from './builder.js'
import type { Entry } from './entry.js'
import { problem } from './entry.js'
import type { Span } from './span.js'
import { Links } from './traces/links.js'
import { mergeSteps } from './traces/merge.js'
import type { LastRequest } from './traces/read-exchange.js'
import { sharedWith } from './traces/read-exchange.js'
import { conversationOf, readSpan } from './traces/read-span.js'
import type { Step } from './traces/step.js'
import { newIn } from './turns.js'

// The pieces of many conversations lie mixed in a log. Each conversation stays open until others have pushed it out.

/** The conversations that came whole on a line, and wait for another, hold at most so much text. */
const MAX_CHARACTERS = 8 * 2 ** 20

const TOO_FAR_APART = `its parts lie over ${plural(LIMITS.openConversations, 'conversation')} or ${megabytes(MAX_CHARACTERS)} apart; sort the log by conversation`
const TOO_LONG = `it has over ${plural(LIMITS.conversationParts, 'part')}; give each conversation an id, or a file of its own`

/** A conversation that is not among so many latest is probably over, and is set aside. */
const MAX_RECENT = 10

interface Open {
  key: string
  /** The log gives its id, so it is part of no other that has one. */
  hasId?: boolean
  isGateways?: boolean
  name: string
  place: string
  formats: Set<string>
  /** What its lines held, in a log of events. */
  entries: Entry[]
  /** The length of the texts in those, if each line held a list of messages. */
  characters: number
  /** Its spans, by their ids where they have one. */
  steps: Map<unknown, Step>
  /** Its earlier spans, if it was set aside. */
  packed: Buffer[]
  lastRequest: LastRequest
  /** The traces that belong to it by its name, or by their history. */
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
  if (open.packed.length > 0 || open.steps.size === 0) return
  // The copy lets go of the larger buffer that zlib wrote into.
  open.packed = [Buffer.from(deflateRawSync(serialize(open.steps), { level: 1 }))]
  open.steps = new Map()
  open.lastRequest = {}
}

function stepsOf({ packed, steps: later }: Open): Step[] {
  if (packed.length === 0) return [...later.values()]
  const steps: Open['steps'] = new Map()
  const earlier = packed.map((bytes) => deserialize(inflateRawSync(bytes)) as Open['steps'])
  for (const some of [...earlier, later]) for (const step of some.values()) addStep({ steps }, step)
  return [...steps.values()]
}

const isFull = (open: Open): boolean =>
  open.entries.length + open.steps.size + open.packed.length >= LIMITS.conversationParts

/** A gateway's clock may not be the tracer's, so their accounts of one call could not be matched. */
const mayJoin = (left: Open, right: Open): boolean =>
  !(left.hasId && right.hasId) && left.isGateways === right.isGateways

function lengthOf(entry: Entry): number {
  if (entry.kind === 'call') return JSON.stringify(entry.args ?? {}).length
  return 'text' in entry ? entry.text.length : 0
}

export class Gatherer {
  /** The one that has waited longest comes first. */
  readonly #open = new Map<string, Open>()
  readonly #conversationOfTrace = new Map<string, string>()
  readonly #ended = new Set<string>()
  readonly #recent: Open[] = []
  readonly #links = new Links<Open>()
  #latest: string | undefined
  #characters = 0

  #touch(key: string, name: string, place: string): Open {
    const known = this.#open.get(key)
    if (known && key === this.#latest) return known
    const open = known ?? {
      key,
      name,
      place,
      characters: 0,
      packed: [],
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
    if (idle && !this.#recent.includes(idle)) {
      this.#links.index(idle)
      setAside(idle)
    }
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

  /** Adds a list of messages that names its conversation. */
  addMessages(id: string, place: string, line: Entry[], formats: Set<string>): void {
    // Spans may have the same id, and are not mixed with messages.
    const key = `\n${id}`
    const open = this.#touch(key, id, place)
    const entries = newIn(line, open.entries)
    this.addEntries(key, id, place, entries, formats)
    const characters = open.isTooLong ? 0 : sumBy(entries, lengthOf)
    open.characters += characters
    this.#characters += characters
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
    if (!known && conversationOf(span)) open.hasId = true
    if (unnamed) this.#takeIn(open, unnamed)
    open.formats.add(format)
    this.#add(open, readSpan(span, open.lastRequest, open.formats))
  }

  /** Adds a request that has been read already, since its messages tell which conversation it is of. */
  addRequest(name: string, hasId: boolean, place: string, step: Step, formats: Set<string>): void {
    const open = this.#touch(this.#conversationOfTrace.get(name) ?? name, name, place)
    open.hasId ||= hasId
    open.isGateways = true
    for (const format of formats) open.formats.add(format)
    if (step.exchange) {
      step.exchange.sent = sharedWith(open.lastRequest, step.exchange.sent)
      open.lastRequest.entries = step.exchange.sent
    }
    this.#add(open, step)
  }

  #add(open: Open, step: Step): void {
    open.isTooLong ||= isFull(open)
    if (open.isTooLong) return
    addStep(open, step)
    if (step.exchange) this.#links.note(open, step.exchange)
  }

  #takeIn(open: Open, part: Open): void {
    this.#open.delete(part.key)
    this.#links.move(part, open)
    for (const traceId of [part.key, ...part.traceIds]) {
      if (this.#conversationOfTrace.get(traceId) !== open.key) open.traceIds.push(traceId)
      this.#conversationOfTrace.set(traceId, open.key)
    }
    for (const format of part.formats) open.formats.add(format)
    open.isTooLong ||= part.isTooLong || isFull(open)
    if (open.isTooLong) return
    for (const bytes of part.packed) open.packed.push(bytes)
    for (const step of part.steps.values()) addStep(open, step)
  }

  /** Joins it with the traces that share its history. If there were any it may go on, and so waits again. */
  #join(first: Open): boolean {
    let open = first
    const next = (): Open | undefined => this.#links.take(open, (other) => mayJoin(open, other))
    let other = next()
    if (!other) return false
    while (other) {
      const [kept, part] = other.hasId ? [other, open] : [open, other]
      this.#takeIn(kept, part)
      open = kept
      other = next()
    }
    this.#open.delete(open.key)
    this.#open.set(open.key, open)
    return true
  }

  /** Ends the conversations that have waited longest, until `keep` are left. */
  *end(keep: number): Generator<Conversation> {
    const hasRoom = (): boolean => this.#open.size <= keep && this.#characters <= MAX_CHARACTERS
    if (hasRoom()) return
    if (keep === 0) for (const open of this.#recent) this.#links.index(open)
    for (const open of this.#open.values()) {
      if (!this.#join(open)) yield* this.close(open.key)
      if (hasRoom()) return
    }
  }

  *close(key: string): Generator<Conversation> {
    const open = this.#open.get(key)
    if (!open) return
    this.#open.delete(key)
    this.#links.forget(open)
    this.#characters -= open.characters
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
