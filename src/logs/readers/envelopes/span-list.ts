import { isRecord } from '../../../core/index.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn } from '../entry.js'
import { readTime } from '../payloads.js'
import type { SpanEnvelope } from '../span.js'
import { attributesIn, errorIn } from './otlp.js'

// One span as a plain object, as OpenTelemetry's SDKs print it and as Phoenix and Zipkin export it.

const COLUMN = 'attributes.'
/** An object under one of these names is a value, and no group of attributes. */
const NAME_OF_VALUE =
  /(^|[._])(value|arguments|args|result|response|request|input|output|metadata|parameters)$/

/** Phoenix nests attributes by the dots in their names. */
function flatten(fields: Fields, prefix: string, flat: Fields): Fields {
  for (const [key, value] of Object.entries(fields)) {
    const name = prefix + key
    const isValue = name.includes('.')
      ? NAME_OF_VALUE.test(name)
      : name.includes('_') && name !== 'gen_ai'
    const isGroup = isRecord(value) && (!isValue || /^gen_ai\.(in|out)put$/.test(name))
    if (isGroup) flatten(value, `${name}.`, flat)
    else if (value !== null) flat[name] = value
  }
  return flat
}

function attributesOf(span: Fields): Fields {
  const flat = flatten(attributesIn(span.attributes ?? span.tags), '', Object.create(null))
  // A data frame has a column for each.
  for (const key in span)
    if (key.startsWith(COLUMN)) flatten({ [key.slice(COLUMN.length)]: span[key] }, '', flat)
  if (typeof span.span_kind === 'string') flat['openinference.span.kind'] ??= span.span_kind
  return flat
}

export const readPlainSpan: SpanEnvelope = (span) => {
  const context = fieldsOf(span.context ?? span._spanContext)
  const traceId = firstText(
    span.trace_id,
    span.traceId,
    context.trace_id,
    context.traceId,
    span['context.trace_id'],
  )
  const id = firstText(
    span.span_id,
    span.spanId,
    context.span_id,
    context.spanId,
    span['context.span_id'],
  )
  const isSpan = id
    ? 'name' in span || 'attributes' in span
    : isRecord(span.attributes ?? span.tags)
  if (!traceId || !isSpan || 'messages' in span || 'role' in span || 'body' in span)
    return undefined

  const parent = fieldsOf(span.parentSpanContext ?? span.parent)
  const start = readTime(
    span.start_time ?? span.startTime ?? span.startTimeUnixNano ?? span.timestamp,
  )
  const microseconds = typeof span.duration === 'number' ? span.duration : 0
  const end = readTime(span.end_time ?? span.endTime ?? span.endTimeUnixNano)
  const dropped =
    span.dropped_attributes ?? span.dropped_attributes_count ?? span.droppedAttributesCount
  const events = listIn(span.events ?? span.span_events).map(fieldsOf)
  return [
    {
      traceId,
      id: id ?? firstText(span.id),
      parentId: firstText(
        span.parent_span_id,
        span.parentSpanId,
        span.parent_id,
        span.parentId,
        parent.spanId,
        parent.span_id,
      ),
      name: firstText(span.name) ?? '',
      start,
      end: end ?? (start && start + microseconds / 1000),
      attributes: attributesOf(span),
      events: events.map((event) => ({
        name: String(event.name ?? event.event_name),
        attributes: attributesIn(event.attributes),
      })),
      error: errorIn(span.status ?? { code: span.status_code, message: span.status_message }),
      scope: firstText(fieldsOf(span.scope ?? span.instrumentationScope).name),
      isCut: Number(dropped) > 0,
    },
  ]
}
