import { ZodError } from 'zod'
import { isRecord, messageOf, quote, TOO_DEEP } from '../../../core/index.js'
import type { Entry, Fields, Speaker } from '../entry.js'
import { fieldsOf, firstText, isCall, listIn, signatureOf } from '../entry.js'
import type { Dialect } from '../reading.js'
import { flaggedOutcome, Reading } from '../reading.js'
import { readAiSdkPart } from './ai-sdk.js'
import { readAnthropicBlock } from './anthropic.js'
import { readBedrockBlock } from './bedrock.js'
import { readChatCalls } from './chat.js'
import { readGeminiPart } from './gemini.js'
import { readGenAiPart } from './gen-ai.js'
import { ASIDES, KEYS_BESIDE_A_REPLY, MEDIA } from './harmless.js'
import { fromLangChain, withLangChainCalls } from './langchain.js'
import { fromMastra } from './mastra.js'
import { readPydanticMessage } from './pydantic-ai.js'
import { readResponsesItem } from './responses.js'

// Each message and each part goes to the dialect that knows its shape, so a log may mix formats.

const DIALECTS: [name: string, read: Dialect][] = [
  ['OpenTelemetry GenAI', readGenAiPart],
  ['Anthropic', readAnthropicBlock],
  ['AI SDK', readAiSdkPart],
  ['Responses', readResponsesItem],
  ['Bedrock', readBedrockBlock],
  ['Gemini', readGeminiPart],
  ['Pydantic AI', readPydanticMessage],
]

const SPEAKERS = new Map<unknown, Speaker>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
  ['ai', 'assistant'],
])
const TOOL_ROLES = new Set<unknown>(['tool', 'function', 'ipython'])
const TEXT_TYPES = new Set<unknown>([
  undefined,
  null,
  'text',
  'input_text',
  'output_text',
  'refusal',
])
const KEYS_READ = new Set(['content', 'parts', 'tool_calls', 'function_call', 'toolInvocations'])
const TEXT_KEYS = new Set(['text', 'refusal', 'content'])

export const timeOf = (fields: Fields): unknown =>
  fields.timestamp ?? fields.createdAt ?? fields.created_at ?? fields.time

function readByDialect(item: Fields, reading: Reading): boolean {
  const [name] = DIALECTS.find(([, read]) => read(item, reading)) ?? []
  if (name) reading.formats.add(name)
  return name !== undefined
}

/** A part's type, or else the key that it is told by. */
function kindOf(part: Fields): unknown {
  return (
    part.type ?? Object.keys(part).find((key) => part[key] && (MEDIA.has(key) || ASIDES.has(key)))
  )
}

function describeUnknown(item: Fields): string {
  const name = quote(item.type ?? Object.keys(item).join(', '))
  return `it holds ${name}, which is in no format that is read`
}

/** Reads a part or an item that is not text. */
function readOther(item: Fields, reading: Reading): void {
  if (readByDialect(item, reading)) return
  const kind = kindOf(item)
  // The AI SDK leaves every type that starts with "data-" to the application's own display.
  const isHarmless = MEDIA.has(kind) || ASIDES.has(kind) || String(kind).startsWith('data-')
  if (isHarmless || item.thought === true) reading.passOver(item)
  else reading.report(describeUnknown(item))
}

function textOf(part: Fields): string | undefined {
  if (!TEXT_TYPES.has(part.type) || part.thought === true) return undefined
  const text = part.text ?? part.refusal ?? (part.type === 'text' ? part.content : undefined)
  return typeof text === 'string' ? text : undefined
}

/** Texts that follow each other are joined. */
export function readContent(speaker: Speaker, content: unknown, reading: Reading): void {
  if (content === undefined || content === null) return
  if (typeof content !== 'object') return reading.say(speaker, String(content as string))
  const before = reading.entries.length
  let texts: string[] = []
  function flush(): void {
    if (texts.length > 0) reading.say(speaker, texts.join('\n'))
    texts = []
  }
  for (const given of Array.isArray(content) ? content : [content]) {
    const part = isRecord(given) ? given : { text: given as unknown }
    const text = textOf(part)
    if (text !== undefined) texts.push(text)
    // In Gemini's and Bedrock's parts, which have no type, a call may stand beside a text.
    const isOnlyText = text !== undefined && (part.type || Object.keys(part).length === 1)
    if (!isOnlyText && !MEDIA.has(kindOf(part))) flush()
    if (text === undefined) readOther(part, reading)
    else if (isOnlyText || !readByDialect(part, reading))
      reading.passOver(part, (key) => TEXT_KEYS.has(key) && part[key] === text)
  }
  flush()
  // A message that holds only a picture is still the user's latest.
  if (speaker === 'user' && reading.entries.length === before) reading.say(speaker, '')
}

/** Reads a second account of a message's calls, and keeps those that the first, from `start` on, did not have. */
function readRepeats(start: number, reading: Reading, read: () => void): void {
  const { entries } = reading
  const end = entries.length
  read()
  if (end === start || entries.length === end) return
  const first = entries.slice(start, end).filter(isCall)
  const known = new Set(first.map((call) => call.id ?? signatureOf(call)))
  const isRepeat = (entry: Entry): boolean =>
    entry.kind === 'call'
      ? known.has(entry.id ?? '') || known.has(signatureOf(entry))
      : entry.kind === 'result' && known.has(entry.id ?? '')
  const added = entries.splice(end)
  for (const entry of added) if (!isRepeat(entry)) entries.push(entry)
}

const isFilled = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && Object.keys(value).length > 0

function readSpoken(speaker: Speaker, message: Fields, reading: Reading): void {
  const { parts, content, toolInvocations } = message
  const start = reading.entries.length
  const readInvocations = (): void => {
    for (const each of listIn(toolInvocations)) readOther(fieldsOf(each), reading)
  }
  // Beside `parts`, the other keys repeat them. Without, the calls came before the text.
  if (isFilled(parts)) {
    readContent(speaker, parts, reading)
    readRepeats(start, reading, readInvocations)
    if (content) reading.passOver({ content })
  } else {
    readInvocations()
    readContent(speaker, content ?? parts ?? firstText(message.refusal, message.text), reading)
  }
  if (message.tool_calls && !message.additional_kwargs) reading.formats.add('Chat Completions')
  readRepeats(start, reading, () => readChatCalls(withLangChainCalls(message), reading))
  if (speaker !== 'assistant') return

  const transcript = firstText(fieldsOf(message.audio).transcript)
  if (transcript) reading.say(speaker, transcript)
  for (const key in message)
    if (!KEYS_READ.has(key) && !KEYS_BESIDE_A_REPLY.has(key) && isFilled(message[key]))
      reading.report(
        `a reply has the unknown key ${quote(key)}; move it under "metadata" if it holds no call`,
      )
}

function readToolMessage(message: Fields, reading: Reading): void {
  const { content, parts } = message
  const id = message.tool_call_id ?? message.toolCallId ?? message.tool_use_id
  const hasResultParts = listIn(content).some((part) =>
    /tool.?(result|call|approval)/i.test(kindOfResult(part)),
  )
  // Langfuse lists the tools on offer as messages.
  const isDefinition =
    id === undefined && isRecord(content) && ('function' in content || 'input_schema' in content)
  if (isDefinition) reading.passOver({ content })
  else if (parts || (id === undefined && hasResultParts))
    readContent('program', parts ?? content, reading)
  else {
    const outcome = flaggedOutcome(message)
    const tool = firstText(message.name, message.tool_name)
    reading.result(id ?? (tool ? undefined : message.id), content ?? message.error, outcome, tool)
  }
  // Some logs repeat the call beside its result.
  reading.passOver(message, (key) => key === 'content' || key === 'parts' || key === 'artifact')
}

const kindOfResult = (part: unknown): string =>
  firstText(fieldsOf(part).type) ?? Object.keys(fieldsOf(part)).join()

function inPlainForm(given: Fields, reading: Reading): Fields {
  const langChain = given.type !== undefined && !given.role ? fromLangChain(given) : undefined
  if (langChain) reading.formats.add('LangChain')
  const mastra = isRecord(given.content) ? fromMastra(given) : undefined
  if (mastra) reading.formats.add('Mastra')
  return langChain ?? mastra ?? given
}

function readMessage(given: unknown, reading: Reading): void {
  if (!isRecord(given)) return reading.report(`it holds ${quote(given)} in place of a message`)
  const message = inPlainForm(given, reading)
  const { role, content } = message
  reading.time = timeOf(message) ?? reading.time
  const speaker = SPEAKERS.get(typeof role === 'string' ? role.toLowerCase() : role)

  // OpenInference gives Anthropic's results the role "user".
  if (TOOL_ROLES.has(role) || (speaker === 'user' && message.tool_call_id))
    readToolMessage(message, reading)
  else if (speaker) {
    readSpoken(speaker, message, reading)
    reading.passOver(message, (key) => KEYS_READ.has(key))
  } else if (typeof role === 'string') {
    // Langfuse gives a result its tool's name as the role. Any other role then answers no call.
    reading.result(message.tool_call_id, content, flaggedOutcome(message), role)
    reading.passOver(message, (key) => key === 'content')
  } else if (isRecord(content) && 'parts' in content) {
    // An event of an ADK session, or one of Gemini's candidates.
    readMessage({ role: 'model', ...content }, reading)
    reading.passOver(message, (key) => key === 'content')
  } else if (message.parts && !message.kind) readMessage({ ...message, role: 'user' }, reading)
  else readOther(message, reading)
}

export function describeError(error: unknown): string {
  if (error instanceof RangeError) return `it ${TOO_DEEP}`
  const [issue] = error instanceof ZodError ? error.issues : []
  return issue ? `${issue.path.join('.')}: ${issue.message}`.replace(/^: /, '') : messageOf(error)
}

/** A message that cannot be read is reported, and the others are still read. */
export function readMessages(messages: readonly unknown[], reading: Reading): void {
  messages.forEach((message, index) => {
    try {
      readMessage(message, reading)
    } catch (error) {
      reading.report(`message ${index + 1} cannot be read (${describeError(error)})`)
    }
  })
}

/** Whether a value by itself is a message, as on one line of a log. */
export function isMessage(value: Fields): boolean {
  if (typeof value.role === 'string' || fromLangChain(value)) return true
  if (ASIDES.has(value.type) || Array.isArray(fieldsOf(value.content).parts)) return true
  const reading = new Reading(new Set())
  readMessages([value], reading)
  return reading.formats.size > 0
}
