import { z } from 'zod'
import { quoteLongNumbers, tryParseJson } from '../../../core/index.js'
import { isGenAiEvent } from '../attributes/gen-ai.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn, problem } from '../entry.js'
import { readTime } from '../payloads.js'
import type { Span, SpanEnvelope } from '../span.js'

// OTLP as JSON, as a collector or an exporter writes it. Tempo has older names for the same lists.

const traceIdSchema = z.string('a span has no traceId')
const listSchema = z.array(z.unknown()).default([])

function plainValue(given: unknown): unknown {
  const value = fieldsOf(given)
  if (typeof value.stringValue === 'string') return value.stringValue
  const list = value.arrayValue ?? value.array_value
  if (list) return listIn(fieldsOf(list).values).map(plainValue)
  const pairs = value.kvlistValue ?? value.kvlist_value
  if (pairs) return attributesIn(fieldsOf(pairs).values)
  if (typeof value.intValue === 'string') return tryParseJson(quoteLongNumbers(value.intValue))
  return Object.values(value)[0]
}

export function attributesIn(list: unknown): Fields {
  if (list && !Array.isArray(list)) return fieldsOf(list)
  const attributes: Fields = Object.create(null)
  for (const each of listIn(list)) {
    const { key, value } = fieldsOf(each)
    attributes[String(key)] = plainValue(value)
  }
  return attributes
}

/** The message of a status that says error, in any of the ways that exporters write one. */
export function errorIn(status: unknown): string | undefined {
  const { code, status_code, message, description } = fieldsOf(status)
  const said = code ?? status_code ?? status
  const isError = said === 2 || (typeof said === 'string' && /^2$|error/i.test(said))
  return isError ? (firstText(message, description) ?? '') : undefined
}

function readSpan(given: unknown, scope: string | undefined): Span {
  const span = fieldsOf(given)
  const dropped = [
    span.droppedAttributesCount ?? span.dropped_attributes_count,
    span.droppedEventsCount ?? span.dropped_events_count,
  ]
  return {
    traceId: traceIdSchema.parse(span.traceId ?? span.trace_id),
    id: firstText(span.spanId, span.span_id),
    parentId: firstText(span.parentSpanId, span.parent_span_id),
    name: firstText(span.name) ?? '',
    start: readTime(span.startTimeUnixNano ?? span.start_time_unix_nano),
    end: readTime(span.endTimeUnixNano ?? span.end_time_unix_nano),
    attributes: attributesIn(span.attributes),
    events: listIn(span.events)
      .map(fieldsOf)
      .map(({ name, attributes }) => ({
        name: String(name),
        attributes: attributesIn(attributes),
      })),
    error: errorIn(span.status),
    scope,
    isCut: dropped.some((count) => Number(count) > 0),
  }
}

function readResource(given: unknown): Span[] {
  const resource = fieldsOf(given)
  const scopes = resource.scopeSpans ?? resource.scope_spans ?? resource.instrumentationLibrarySpans
  if (!scopes && Object.keys(resource).some((key) => key !== 'resource' && key !== 'schemaUrl'))
    throw new Error('a resource of the trace has no scopeSpans')
  return listSchema
    .parse(scopes)
    .map(fieldsOf)
    .flatMap(({ scope, instrumentationLibrary, spans }) => {
      const name = firstText(fieldsOf(scope ?? instrumentationLibrary).name)
      return listSchema.parse(spans).map((span) => readSpan(span, name))
    })
}

const ORPHANS =
  "some of its messages are in OpenTelemetry's logs, and name no span of the same export; have the tracer put the content on its spans"
/** What Google's ADK logs when it is told to capture nothing. */
const ELIDED = '<elided>'

/** GenAI's events may be exported as log records, each of which names its span. */
function addLogs(resources: unknown, spans: Span[]): void {
  const byId = new Map(spans.map((span) => [`${span.traceId} ${span.id}`, span]))
  const records = listIn(resources)
    .flatMap((resource) => listIn(fieldsOf(resource).scopeLogs))
    .flatMap((scope) => listIn(fieldsOf(scope).logRecords))
  for (const record of records.map(fieldsOf)) {
    const attributes = { ...attributesIn(record.attributes), ...fieldsOf(plainValue(record.body)) }
    const name =
      firstText(record.eventName, attributes['event.name'], attributes['otel.event.name']) ?? ''
    if (!isGenAiEvent(name) || attributes.content === ELIDED) continue
    const span = byId.get(`${firstText(record.traceId)} ${firstText(record.spanId)}`)
    if (span) span.events?.push({ name, attributes })
    else if (spans[0]) spans[0].beside = [problem(ORPHANS)]
    else throw new Error(ORPHANS)
  }
}

export const readOtlp: SpanEnvelope = (value) => {
  const resources = value.resourceSpans ?? value.resource_spans ?? value.batches
  if (!resources) return undefined
  const spans = listSchema.parse(resources).flatMap(readResource)
  if (value.resourceLogs) addLogs(value.resourceLogs, spans)
  return spans
}
