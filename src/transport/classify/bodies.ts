import { createParser } from 'eventsource-parser'
import { tryParseJson } from '../../util/json.js'
import { isRecord } from '../../util/validate.js'
import { jsonOf, type Reply, textOf } from '../reply.js'
import { awsEvents } from './event-stream.js'

export type Body = Record<string, unknown>

/** The JSON in a reply: one body, or the events of a stream. Empty when there is none. */
export function bodiesOf(reply: Reply): Body[] {
  const whole = jsonOf(reply)
  if (whole !== undefined) return [whole].flat().filter(isRecord)
  const type = reply.headers.get('content-type') ?? ''
  if (type.includes('amazon.eventstream')) return awsEvents(reply.body).filter(isRecord)
  const text = textOf(reply)
  if (type.includes('ndjson')) {
    return text.split('\n').map(tryParseJson).filter(isRecord)
  }
  const events: unknown[] = []
  createParser({ onEvent: ({ data }) => events.push(tryParseJson(data)) }).feed(`${text}\n\n`)
  return events.filter(isRecord).flatMap((event): Body[] => {
    if (!isRecord(event.response)) return [event]
    // A Responses stream carries the whole response in its first events too, still in progress.
    return ['in_progress', 'queued'].includes(String(event.response.status)) ? [] : [event.response]
  })
}
