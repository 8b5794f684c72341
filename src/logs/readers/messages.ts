import { messagesKeyOf, readRequest } from './bodies.js'
import type { Conversation } from './builder.js'
import { buildLedger, unread } from './builder.js'
import { fieldsOf, idOf } from './entry.js'
import { describeValue } from './looks-like.js'
import { Reading } from './reading.js'

/** Reads one conversation that is whole in itself: a list of messages, or an object that holds one. */
export function readConversation(value: unknown, place: string): Conversation {
  const isConversation = Array.isArray(value) || messagesKeyOf(fieldsOf(value)) !== undefined
  if (!isConversation) return unread(place, describeValue(value))
  const reading = new Reading(new Set())
  readRequest(value, reading)
  const formats = [...reading.formats]
  return {
    name: idOf(fieldsOf(value).id) ?? place,
    place,
    ...buildLedger(reading.entries),
    formats,
  }
}
