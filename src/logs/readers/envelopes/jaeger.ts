import { z } from 'zod'
import type { Fields } from '../entry.js'
import { anything, firstText, optionalText } from '../entry.js'
import { readTime } from '../payloads.js'
import type { SpanEnvelope } from '../span.js'

// A span in the JSON that Jaeger's page and its API give.

const tagsSchema = z
  .array(z.object({ key: z.string(), value: anything }))
  .nullish()
  .transform(
    (tags): Fields => Object.fromEntries((tags ?? []).map(({ key, value }) => [key, value])),
  )

const spanSchema = z.object({
  traceID: z.string(),
  spanID: z.string(),
  parentSpanID: optionalText,
  operationName: z.string(),
  references: z.array(z.object({ spanID: z.string() })).nullish(),
  /** Both are in microseconds. */
  startTime: z.number().default(0),
  duration: z.number().default(0),
  tags: tagsSchema,
  logs: z.array(z.object({ fields: tagsSchema })).nullish(),
})

export const readJaeger: SpanEnvelope = (value) => {
  if (!('operationName' in value && 'spanID' in value)) return undefined
  const { tags, logs, startTime, duration, ...span } = spanSchema.parse(value)
  const isError = String(tags.error) === 'true' || tags['otel.status_code'] === 'ERROR'
  const dropped = [tags['otel.dropped_attributes_count'], tags['otel.dropped_events_count']]
  return [
    {
      traceId: span.traceID,
      id: span.spanID,
      parentId: firstText(span.references?.[0]?.spanID, span.parentSpanID),
      name: span.operationName,
      start: readTime(startTime),
      end: readTime(startTime + duration),
      attributes: tags,
      events: logs?.map(({ fields }) => ({ name: String(fields.event), attributes: fields })),
      error: isError ? (firstText(tags['otel.status_description']) ?? '') : undefined,
      scope: firstText(tags['otel.scope.name'], tags['otel.library.name']),
      isCut: dropped.some((count) => Number(count) > 0),
    },
  ]
}
