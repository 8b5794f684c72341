import { readContent, readMessages } from '../dialects/read.js'
import type { Entry, Fields } from '../entry.js'
import { fieldsOf, firstText, listIn, namesIn } from '../entry.js'
import type { Reading } from '../reading.js'
import type { SessionReader } from './session.js'
import { reportUnknownEvent } from './session.js'

// Claude Code's sessions, and what it prints with `--output-format stream-json`.

const EVENTS_WITHOUT_ACTS = namesIn(`
  system summary started result queue-operation file-history-snapshot file-history-delta
  attribution-snapshot content-replacement speculation-accept mode permission-mode agent-name
  agent-color agent-setting task-summary custom-title ai-title last-prompt tag frame-link pr-link
  relocated worktree-state bridge-session atis-latch cost-state
  api-request api-request-route api-request-shape api-request-blob tools-used
  rate_limit_event tool_progress
  tool_use_summary auth_status prompt_suggestion
`)

/** Texts that the program puts in the user's messages. */
const PROGRAM_TEXT =
  /^\s*(<(system-reminder|local-command-\w+|bash-std(out|err)|task-notification|teammate-message|user-prompt-submit-hook|ide_\w+)[ >]|\[Request interrupted by user|Caveat: The messages below|This session is being continued from)/
const USER_ORIGINS = new Set<unknown>([undefined, 'human', 'cli'])
const KEYS_READ = ['message', 'toolUseResult', 'tool_use_result', 'mcpMeta']

const isSubAgents = (event: Fields): boolean =>
  Boolean(event.isSidechain || event.parent_tool_use_id)

function isByUser(event: Fields): boolean {
  const isMadeUp = event.isMeta || event.isCompactSummary || event.isSynthetic
  return !isMadeUp && USER_ORIGINS.has(fieldsOf(event.origin).kind)
}

/** Corrects an entry by what the event around its message says. */
function correct(entry: Entry, event: Fields): void {
  if (entry.kind === 'words') {
    const isProgram = entry.speaker === 'user' ? !isByUser(event) : event.isApiErrorMessage
    if (isProgram || isSubAgents(event)) entry.speaker = 'program'
  }
  if (entry.kind !== 'result' || entry.outcome !== 'error') return
  // A command that failed or was interrupted may have done part of its work.
  if (event.toolDenialKind === 'interrupted' || /^Exit code \d/.test(entry.text))
    entry.outcome = 'unclear'
  else if (event.toolDenialKind) entry.outcome = 'denied'
}

function readUserContent(content: unknown, reading: Reading): void {
  const isPrograms = (part: unknown): boolean =>
    PROGRAM_TEXT.test(firstText(part, fieldsOf(part).text) ?? '')
  const parts = [content].flat()
  const own = parts.filter((part) => !isPrograms(part))
  readContent('program', parts.filter(isPrograms), reading)
  if (own.length > 0) readContent('user', own, reading)
}

function readMessageEvent(event: Fields, reading: Reading): void {
  const { content, ...message } = fieldsOf(event.message)
  if (event.type === 'user' && content !== undefined) {
    readUserContent(content, reading)
    reading.passOver(message)
  } else readMessages([{ role: event.type, ...message, content }], reading)
  for (const entry of reading.entries) correct(entry, event)
  reading.passOver(event, (key) => KEYS_READ.includes(key))
}

/** What the user typed while the agent worked comes as an attachment. Any other is the program's own note. */
function readAttachment(event: Fields, reading: Reading): void {
  const attachment = fieldsOf(event.attachment)
  const isTyped = attachment.type === 'queued_command' && attachment.commandMode === 'prompt'
  if (isTyped)
    readMessageEvent(
      { ...attachment, type: 'user', message: { content: attachment.prompt } },
      reading,
    )
  // A file's content is no act, whatever it shows.
  else reading.passOver(attachment, (key) => key === 'content' || key === 'snippet')
}

export class ClaudeCodeSession implements SessionReader {
  readonly format = 'Claude Code'
  /** The session of each event that was read. */
  readonly #sessions = new Map<unknown, string | undefined>()
  #current: string | undefined

  recognises(event: Fields): boolean {
    const isOwn = [
      'parentUuid',
      'isSidechain',
      'leafUuid',
      'isSnapshotUpdate',
      'parent_tool_use_id',
    ]
    if (isOwn.some((key) => key in event)) return true
    const hasKnownType =
      EVENTS_WITHOUT_ACTS.has(event.type) || event.type === 'user' || event.type === 'assistant'
    return (
      hasKnownType &&
      !('role' in event || 'data' in event) &&
      ('sessionId' in event || 'uuid' in event || event.subtype === 'init')
    )
  }

  read(event: Fields, reading: Reading): string | undefined {
    const { type, uuid } = event
    reading.time = event.timestamp ?? reading.time
    if (type === 'user' || type === 'assistant') {
      // A session that is resumed gets a new id, and goes on from an event of the old one.
      const session = firstText(event.sessionId, event.session_id)
      this.#current = this.#sessions.get(event.parentUuid) ?? session ?? this.#current
      const key = `${String(uuid)} ${JSON.stringify(event.timestamp)} ${listIn(fieldsOf(event.message).content).length}`
      if (!uuid || !this.#sessions.has(key)) readMessageEvent(event, reading)
      this.#sessions.set(key, this.#current)
    } else if (type === 'attachment') readAttachment(event, reading)
    else if (type === 'progress') this.#readProgress(event, reading)
    // A stream's events repeat the message that follows them.
    else if (EVENTS_WITHOUT_ACTS.has(type) || type === 'stream_event')
      reading.passOver(event, (key) => key === 'event')
    else reportUnknownEvent(type, reading)
    if (uuid) this.#sessions.set(uuid, this.#current)
    return this.#current
  }

  /** Some versions tell of a sub-agent's messages here. */
  #readProgress(event: Fields, reading: Reading): void {
    const { type, message } = fieldsOf(event.data)
    if (type !== 'agent_progress' || !fieldsOf(message).message) reading.passOver(event)
    else this.read({ ...fieldsOf(message), isSidechain: true }, reading)
  }
}
