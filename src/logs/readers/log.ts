import { isRecord, LIMITS, quote } from '../../core/index.js'
import { messagesKeyOf, readRequest } from './bodies.js'
import type { Conversation } from './builder.js'
import { unread } from './builder.js'
import { describeError } from './dialects/read.js'
import type { Entry, Fields } from './entry.js'
import { namesIn } from './entry.js'
import { ClaudeCodeSession } from './envelopes/claude-code.js'
import { CodexSession } from './envelopes/codex.js'
import { holdsNoHistory, readGatewayRecord, Threads } from './envelopes/gateway.js'
import { readJaeger } from './envelopes/jaeger.js'
import { readLangfuse } from './envelopes/langfuse.js'
import { LangSmithRuns, spansOfRun } from './envelopes/langsmith.js'
import { conversationIn, messageLines } from './envelopes/message-lines.js'
import { readOtlp } from './envelopes/otlp.js'
import type { SessionReader } from './envelopes/session.js'
import { readPlainSpan } from './envelopes/span-list.js'
import { Gatherer } from './gather.js'
import { describeValue } from './looks-like.js'
import { readConversation } from './messages.js'
import { Reading } from './reading.js'
import { sightCalls } from './sightings.js'
import type { Span, SpanEnvelope } from './span.js'
import { readSpan } from './traces/read-span.js'

// Finds the envelope of each value in a log, and gives the conversations as they become whole.

/** Each with the keys that hold its spans' content. All else in it is searched for calls. */
const SPAN_ENVELOPES: [format: string, read: SpanEnvelope, contentKeys: Set<unknown>][] = [
  [
    'OTLP',
    readOtlp,
    namesIn('key stringValue string_value arrayValue array_value kvlistValue kvlist_value'),
  ],
  ['Jaeger', readJaeger, namesIn('value')],
  ['Langfuse', readLangfuse, namesIn('input output metadata modelParameters')],
  ['a list of spans', readPlainSpan, namesIn('attributes tags')],
]
/** A run's events hold the pieces of a streamed answer. */
const LANGSMITH_KEYS = namesIn('inputs outputs events inputs_preview outputs_preview')

/** About so many runs of one trace may wait for their ends at once. */
const RUNS_IN_A_TRACE = 10

function sightBeside(record: Fields, contentKeys: Set<unknown>): Entry[] {
  const found: Entry[] = []
  sightCalls(record, 'a key beside the spans', found, contentKeys)
  return found
}

/** The keys under which APIs and exports put their records. */
const WRAPPER_KEYS = ['data', 'spans', 'runs', 'traces', 'trace', 'result', 'conversations']

/** A list is one conversation, unless it holds records, or its messages name several. */
function isListOfMessages(list: unknown[]): boolean {
  const [first] = list
  if (!isRecord(first)) return !Array.isArray(first)
  const isEvent = new ClaudeCodeSession().recognises(first) || new CodexSession().recognises(first)
  const ids = new Set(list.map(conversationIn))
  if (isEvent || (ids.size > 1 && !ids.has(undefined))) return false
  return list.some((each) => isRecord(each) && messageLines.recognises(each))
}

export class Log {
  readonly #gatherer = new Gatherer()
  readonly #langSmith = new LangSmithRuns()
  readonly #threads = new Threads()
  #file = ''
  #requests = 0
  /** The reader of this file's events, once one has been recognised. */
  #session: SessionReader | undefined
  /** The conversations that this file's events are of. */
  readonly #sessionKeys = new Set<string>();

  /** Ends the last file. Its traces stay open, since a rotated log goes on in the next. */
  *startFile(file: string): Generator<Conversation> {
    for (const key of this.#sessionKeys) yield* this.#gatherer.close(key)
    this.#sessionKeys.clear()
    this.#session = undefined
    this.#file = file
  }

  *add(value: unknown, place: string): Generator<Conversation> {
    try {
      if (Array.isArray(value)) yield* this.#addList(value, place)
      else if (isRecord(value)) yield* this.#addRecord(value, place)
      else yield unread(place, describeValue(value))
    } catch (error) {
      yield unread(place, describeError(error))
    }
    yield* this.#release(LIMITS.openConversations)
  }

  *end(): Generator<Conversation> {
    yield* this.#release(0)
  }

  *#release(keep: number): Generator<Conversation> {
    for (const { run, place } of this.#langSmith.rest(keep * RUNS_IN_A_TRACE))
      this.#addRuns([run], place)
    yield* this.#gatherer.end(keep)
  }

  *#addList(list: unknown[], place: string): Generator<Conversation> {
    if (isListOfMessages(list)) return yield readConversation(list, place)
    for (const [index, item] of list.entries()) yield* this.add(item, `${place}, item ${index + 1}`)
  }

  *#addRecord(record: Fields, place: string): Generator<Conversation> {
    const isInSession =
      this.#session && this.#session !== messageLines && !Array.isArray(record.messages)
    if (this.#session && isInSession) return this.#addEvent(this.#session, record, place)
    if (this.#addTraced(record, place)) return
    if (!('role' in record) && messagesKeyOf(record)) return yield* this.#addMessages(record, place)

    const readers = [new ClaudeCodeSession(), new CodexSession(), messageLines]
    this.#session = readers.find((reader) => reader.recognises(record))
    if (this.#session) return this.#addEvent(this.#session, record, place)

    const key = WRAPPER_KEYS.find((each) => record[each] instanceof Object)
    if (!key) return yield unread(place, describeValue(record))
    const { [key]: wrapped, ...rest } = record
    yield* this.add(wrapped, place)
    const beside: Entry[] = []
    sightCalls(rest, '', beside)
    if (beside.length > 0)
      yield unread(place, `it seems to hold a call outside ${quote(key)}, in no form that is read`)
  }

  /** A bare `id` may be a row's number, so it joins nothing. */
  *#addMessages(record: Fields, place: string): Generator<Conversation> {
    const id = conversationIn(record)
    if (id === undefined) return yield readConversation(record, place)
    const reading = new Reading(new Set())
    readRequest(record, reading)
    if (reading.entries.length === 0) return yield readConversation(record, place)
    this.#gatherer.addMessages(id, place, reading.entries, reading.formats)
  }

  #addTraced(record: Fields, place: string): boolean {
    const runs = this.#langSmith.read(record, place)
    if (runs) return this.#addRuns(runs, place)
    for (const [format, read, contentKeys] of SPAN_ENVELOPES) {
      const spans = read(record)
      if (spans) return this.#addSpans(spans, sightBeside(record, contentKeys), place, format)
    }
    const request =
      'role' in record || 'call_id' in record ? undefined : readGatewayRecord(record, place)
    if (request) this.#addRequest(request, place)
    return request !== undefined
  }

  #addRuns(runs: Fields[], place: string): true {
    for (const run of runs)
      this.#addSpans(spansOfRun(run), sightBeside(run, LANGSMITH_KEYS), place, 'LangSmith')
    return true
  }

  #addSpans(spans: Span[], beside: Entry[], place: string, format: string): true {
    const [first] = spans
    if (first) first.beside = [...(first.beside ?? []), ...beside]
    else if (beside.length > 0)
      throw new Error('it has no span, and seems to hold a call in no form that is read')
    for (const span of spans) this.#gatherer.addSpan(span, place, format)
    return true
  }

  #addRequest(request: Span, place: string): void {
    const formats = new Set(["a gateway's requests"])
    // With neither a time nor a history, only the log gives its order.
    if (holdsNoHistory(request)) request.start ??= request.end ?? ++this.#requests
    const step = readSpan(request, {}, formats)
    if (!step.exchange) return
    const name = this.#threads.nameOf(request, step.exchange)
    this.#gatherer.addRequest(name, name === request.conversation, place, step, formats)
  }

  #addEvent(reader: SessionReader, event: Fields, place: string): void {
    const reading = new Reading(new Set([reader.format]))
    let id: string | undefined
    try {
      id = reader.read(event, reading)
    } catch (error) {
      reading.report(`${place} cannot be read (${describeError(error)})`)
    }
    if (reading.entries.length === 0) return
    // A sub-agent's file bears its parent's session id, so the file is part of the key.
    const key = `${this.#file}\n${id}`
    this.#sessionKeys.add(key)
    this.#gatherer.addEntries(key, id ?? this.#file, place, reading.entries, reading.formats)
  }
}

/** Every conversation in one value, which may be in any format that a file may be. */
export function readValue(value: unknown, place: string): Conversation[] {
  const log = new Log()
  return [...log.startFile(place), ...log.add(value, place), ...log.end()]
}
