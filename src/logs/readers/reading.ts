import type { z } from 'zod'
import { quote } from '../../core/index.js'
import type { Call, Entry, Fields, Outcome, Result, Speaker } from './entry.js'
import { fieldsOf, idOf, problem } from './entry.js'
import { isoTime, readArguments, readTime, textOfContent } from './payloads.js'
import { sightCalls, sightCallsInReply } from './sightings.js'

/** What tracers and gateways leave in place of content that they were told to hide or to cut. */
export const isHidden = (text: string): boolean =>
  text === '__REDACTED__' || text === 'redacted-by-litellm' || text.includes('_truncated skipped')

const FAILED_STATUSES = new Set<unknown>(['error', 'failed', 'failure', 'retried'])
const OPEN_STATUSES = new Set<unknown>([
  'incomplete',
  'in_progress',
  'interrupted',
  'cancelled',
  'skipped',
])
const DENIED_STATUSES = new Set<unknown>(['denied', 'declined', 'rejected'])

/** What the flags beside a result say. Formats borrow each other's, so all are read everywhere. */
export function flaggedOutcome(fields: Fields): Outcome | undefined {
  const status = fields.status ?? fields.outcome
  if (DENIED_STATUSES.has(status)) return 'denied'
  const hasFlag = fields.is_error === true || fields.isError === true || fields.success === false
  if (hasFlag || fields.error || FAILED_STATUSES.has(status)) return 'error'
  return OPEN_STATUSES.has(status) ? 'unclear' : undefined
}

/** Collects the entries that the dialects find. */
export class Reading {
  readonly entries: Entry[] = []
  /** The time of the message that is being read, as the log gives it. */
  time: unknown

  /** `formats` gets the name of each format that is met. */
  constructor(readonly formats: Set<string>) {}

  say(speaker: Speaker, text: string): void {
    this.#noteHidden(text)
    if (speaker === 'assistant') sightCallsInReply(text, this.entries)
    if (speaker !== 'user' && text.trim() === '') return
    this.entries.push({ kind: 'words', speaker, text, at: isoTime(readTime(this.time)) })
  }

  call(id: unknown, tool: string, given: unknown): Call {
    const at = isoTime(readTime(this.time))
    const call: Call = { kind: 'call', id: idOf(id), tool, at, ...readArguments(given) }
    this.entries.push(call)
    return call
  }

  /** A result with no id answers a call of its `tool`. */
  result(id: unknown, content: unknown, outcome?: Outcome, tool?: string | null): Result {
    const text = textOfContent(content)
    const result: Result = { kind: 'result', id: idOf(id), tool: tool ?? undefined, text, outcome }
    this.#noteHidden(text)
    this.entries.push(result)
    return result
  }

  /** A call that the log gives together with its result. It may be a second account of one that is known. */
  wholeCall(id: unknown, tool: string, given: unknown, content: unknown, outcome?: Outcome): void {
    this.call(id, tool, given).mayRepeat = true
    this.result(id, content, outcome, tool).mayRepeat = true
  }

  report(why: string): void {
    this.entries.push(problem(why))
  }

  /** Checks `value` against the schema, which names the keys that are read. Its other keys are passed over. */
  take<Schema extends z.ZodObject>(schema: Schema, value: unknown): z.output<Schema> {
    const taken = schema.parse(value)
    this.passOver(fieldsOf(value), (key) => Object.hasOwn(schema.shape, key))
    return taken
  }

  /** Searches the keys that are not read for calls. */
  passOver(fields: Fields, isRead: (key: string) => boolean = () => false): void {
    for (const key in fields) {
      const value = fields[key]
      const mayHoldCall =
        typeof value === 'string' ? value.includes('{') : typeof value === 'object'
      if (mayHoldCall && value && !isRead(key))
        sightCalls({ [key]: [value] }, `the key ${quote(key)}`, this.entries)
    }
  }

  #noteHidden(text: string): void {
    if (isHidden(text)) this.report('its content was hidden or cut when it was logged')
  }
}

/** Reads one part of a message, or one item of a list of messages. False if it is not of this dialect. */
export type Dialect = (item: Fields, reading: Reading) => boolean
