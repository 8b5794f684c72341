import { isMessage, readContent, readMessages } from '../dialects/read.js'
import type { Entry, Fields } from '../entry.js'
import { fieldsOf, firstText, listIn, namesIn } from '../entry.js'
import type { Reading } from '../reading.js'
import { readCodexEvent } from './codex-events.js'
import type { SessionReader } from './session.js'
import { reportUnknownEvent } from './session.js'

// Codex's rollouts, and what `codex exec --json` prints.

const LINES_WITHOUT_ACTS = namesIn(`
  session_meta turn_context world_state compacted token_usage_record inter_agent_communication
  inter_agent_communication_metadata thread.started turn.started turn.completed turn.failed error
`)

const HEADER_KEYS = namesIn('id timestamp instructions git')

/** Texts that the program sends as the user's: a block in a tag such as `<environment_context>`, or a project's notes. */
const PROGRAM_TEXT =
  /^\s*(<([a-z]+(_[a-z]+)+|skill|permissions instructions)[ >]|# AGENTS\.md instructions)/
/** A command's result starts with a few lines on how it went. */
const BAD_EXIT =
  /^(?:[^\n]{0,80}\n){0,3}(Exit code:|Process exited with code) -?[1-9]|"metadata":\{"exit_code":-?[1-9]\d*,[^{]*\}\}$/
const REJECTED = /^(\w+ failed[^\n]{0,2000}?)?Rejected\(\\?"|^(exec command|patch) rejected[: ]/

function correct(entry: Entry): void {
  if (entry.kind === 'call' || entry.kind === 'result') entry.mayRepeat = true
  if (entry.kind !== 'result') return
  if (REJECTED.test(entry.text)) entry.outcome = 'denied'
  else if (BAD_EXIT.test(entry.text) || entry.text.startsWith('aborted')) entry.outcome = 'unclear'
}

export class CodexSession implements SessionReader {
  readonly format = 'Codex'
  #id: string | undefined
  #forkedFrom: unknown
  /** Another agent writes this one's messages. */
  #isSubAgent = false

  recognises(line: Fields): boolean {
    if (line.type === 'response_item' || line.type === 'event_msg' || 'record_type' in line)
      return true
    if (line.type === 'thread.started' || line.type === 'item.completed') return true
    // The oldest rollouts start with a header that has no type.
    const isHeader =
      'instructions' in line && Object.keys(line).every((key) => HEADER_KEYS.has(key))
    return isHeader || (LINES_WITHOUT_ACTS.has(line.type) && 'payload' in line)
  }

  read(line: Fields, reading: Reading): string | undefined {
    const { type } = line
    const payload = fieldsOf(line.payload)
    reading.time = line.timestamp
    if (type === 'session_meta' || type === 'thread.started') this.#start(payload, line)

    if (type === 'response_item') this.#readItem(payload, reading)
    else if (type === 'event_msg') readCodexEvent(payload, reading)
    else if (String(type).startsWith('item.')) readCodexEvent(line, reading)
    else if (isMessage(line)) this.#readItem(line, reading)
    else if (LINES_WITHOUT_ACTS.has(type) || (!type && this.recognises(line)))
      reading.passOver(line)
    else reportUnknownEvent(type, reading)
    if (line.payload) reading.passOver(line, (key) => key === 'payload')
    return this.#id
  }

  /** A fork repeats the header of the session that it came from, which starts nothing. */
  #start(header: Fields, line: Fields): void {
    const id = firstText(header.id, line.thread_id)
    if (id !== undefined && id === this.#forkedFrom) return
    this.#id = id
    this.#forkedFrom = header.forked_from_id
    this.#isSubAgent = Boolean(fieldsOf(header.source).subagent)
  }

  #readItem(item: Fields, reading: Reading): void {
    if (item.type === 'agent_message') readContent('program', item.content, reading)
    else if (item.role === 'user') this.#readUserMessage(item, reading)
    else readMessages([item], reading)
    reading.entries.forEach(correct)
  }

  #readUserMessage({ content, ...rest }: Fields, reading: Reading): void {
    const isPrograms = (part: unknown): boolean =>
      this.#isSubAgent || PROGRAM_TEXT.test(firstText(fieldsOf(part).text) ?? '')
    const parts = Array.isArray(content) ? listIn(content) : [content]
    const own = parts.filter((part) => !isPrograms(part))
    readContent('program', parts.filter(isPrograms), reading)
    if (own.length > 0) readContent('user', own, reading)
    reading.passOver(rest)
  }
}
