import { isRecord } from '../../../core/index.js'
import { isMessage, readMessages, timeOf } from '../dialects/read.js'
import { fieldsOf, idOf } from '../entry.js'
import type { SessionReader } from './session.js'

// One message on each line, by itself or under `message`. A line may name its conversation.

const ID_KEYS = [
  'conversation_id',
  'conversationId',
  'session_id',
  'sessionId',
  'thread_id',
  'threadId',
  'chat_id',
  'chatId',
]

export function conversationIn(line: unknown): string | undefined {
  const fields = fieldsOf(line)
  return ID_KEYS.map((key) => idOf(fields[key])).find(Boolean)
}

export const messageLines: SessionReader = {
  format: 'a message on each line',
  recognises: (line) => isMessage(line) || (isRecord(line.message) && isMessage(line.message)),
  read(line, reading) {
    const isWrapped = isRecord(line.message) && !line.role
    reading.time = timeOf(line)
    readMessages([isWrapped ? line.message : line], reading)
    if (isWrapped) reading.passOver(line, (key) => key === 'message')
    return conversationIn(line)
  },
}
