import { isRecord, quote } from '../../core/index.js'
import { readContent, readMessages, timeOf } from './dialects/read.js'
import type { Fields } from './entry.js'
import { fieldsOf, listIn } from './entry.js'
import { decoded } from './payloads.js'
import type { Reading } from './reading.js'

// Finds the messages in what a model was sent and in what it answered, whoever's API it was.

const MESSAGE_KEYS = ['messages', 'contents', 'input', 'history', 'events', 'items', 'prompt']
const SYSTEM_KEYS = ['system', 'instructions', 'systemInstruction', 'system_instruction']

/** The key of a request that holds its messages. A single text counts only where a model is named. */
export function messagesKeyOf(body: Fields): string | undefined {
  const isList = (key: string): boolean => Array.isArray(body[key])
  const isOne = (key: string): boolean =>
    key === 'messages' ? typeof body[key] === 'string' : 'model' in body && Boolean(body[key])
  return MESSAGE_KEYS.find(isList) ?? MESSAGE_KEYS.find(isOne)
}

export function readSystem(given: unknown, reading: Reading): void {
  readContent('system', fieldsOf(given).parts ?? given, reading)
}

/** Tracers cut a long value at a limit. What is left of a list of messages is no text of the user's or the agent's. */
const isCutOff = (value: unknown): boolean =>
  typeof value === 'string' && /^[[\s]*\{\s*["']\w+["']\s*:/.test(value)
const CUT_OFF =
  'its messages are not JSON, and may have been cut off; raise the limit on the length of a value'

function readHistory(given: unknown, reading: Reading): void {
  if (isCutOff(given)) return reading.report(CUT_OFF)
  if (typeof given === 'string') return reading.say('user', given)
  // LangChain sends a batch that holds one list.
  const list = Array.isArray(given) ? given : [given]
  readMessages(list.some(Array.isArray) ? list.flat() : list, reading)
}

/** Reads a request: a list of messages, an object that holds one, a single message, or a text. */
export function readRequest(given: unknown, reading: Reading): void {
  const body = decoded(given)
  if (body === undefined || body === null) return
  if (!isRecord(body)) return readHistory(body, reading)
  const key = messagesKeyOf(body) ?? MESSAGE_KEYS.find((each) => typeof body[each] === 'string')
  if (!key || 'role' in body) return readHistory(body, reading)

  reading.time = timeOf(body) ?? reading.time
  const config = fieldsOf(body.config)
  for (const each of SYSTEM_KEYS) readSystem(body[each] ?? config[each], reading)
  readHistory(decoded(body[key]), reading)
  reading.passOver(body, (each) => each === key || SYSTEM_KEYS.includes(each))
}

/** The keys under which an answer, or a list of them, may stand. */
const ANSWER_KEYS = ['choices', 'candidates', 'generations', 'output', 'message', 'messages']

/** With one of these, it is a message or a call, and its `output` is no answer. */
const ITEM_KEYS = ['role', 'lc', 'call_id', 'callId', 'toolCallId', 'toolUse']

const isStream = (text: string): boolean => /^(data|event): ?[{\w].*\n\s*(data|event):/.test(text)

function readAnswerIn(body: Fields, reading: Reading): void {
  const isItem = ITEM_KEYS.some((key) => key in body) || body.type === 'mcp_call'
  const key = isItem ? undefined : ANSWER_KEYS.find((each) => body[each])
  if (key) {
    readAnswer(body[key], reading)
    reading.passOver(body, (each) => each === key)
  } else if (isItem || isRecord(body.content)) readMessages([body], reading)
  else if (typeof body.text === 'string' && (!body.type || body.type === 'Generation')) {
    reading.say('assistant', body.text)
    reading.passOver(body, (each) => each === 'text')
  } else if (body.type === 'text') readContent('assistant', body, reading)
  else if (body.type === 'ai' || body.kind) readMessages([body], reading)
  else if ('content' in body || 'tool_calls' in body || 'parts' in body)
    readMessages([body.type === 'reasoning' ? body : { ...body, role: 'assistant' }], reading)
  else if ('delta' in body)
    reading.report('its answer was logged as a stream; log the whole message')
  else if (body.error || ANSWER_KEYS.some((each) => each in body)) reading.passOver(body)
  else if (body.type) readMessages([body], reading)
  else if (Object.keys(body).length > 0)
    reading.report(
      `its answer has the keys ${quote(Object.keys(body).join(', '))}, of no format that is read`,
    )
}

/** Reads a response: a provider's whole body, a message, a list of either, or a text. */
export function readAnswer(given: unknown, reading: Reading): void {
  const body = decoded(given)
  if (body === undefined || body === null) return
  if (isCutOff(body)) reading.report(CUT_OFF)
  else if (isRecord(body)) readAnswerIn(body, reading)
  else if (Array.isArray(body)) for (const each of listIn(body)) readAnswer(each, reading)
  else if (typeof body === 'string' && isStream(body))
    reading.report('its answer was logged as a stream; log the whole message')
  else readContent('assistant', body, reading)
}
