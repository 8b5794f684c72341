import { isRecord } from '../../../core/index.js'
import { isMessage, readMessages, timeOf } from '../dialects/read.js'
import type { Fields } from '../entry.js'
import { idOf } from '../entry.js'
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

const conversationKeyIn = (line: Fields): string | undefined =>
  ID_KEYS.find((key) => idOf(line[key]))

export const namesConversation = (line: unknown): boolean =>
  isRecord(line) && conversationKeyIn(line) !== undefined

export const messageLines: SessionReader = {
  format: 'a message on each line',
  recognises: (line) => isMessage(line) || (isRecord(line.message) && isMessage(line.message)),
  read(line, reading) {
    const isWrapped = isRecord(line.message) && !line.role
    reading.time = timeOf(line)
    readMessages([isWrapped ? line.message : line], reading)
    if (isWrapped) reading.passOver(line, (key) => key === 'message')
    return idOf(line[conversationKeyIn(line) ?? ''])
  },
}
