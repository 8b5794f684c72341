import { isRecord } from '../../../core/index.js'
import { contentOfObservation } from '../attributes/langfuse.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn } from '../entry.js'
import { decoded, readTime } from '../payloads.js'
import type { Span, SpanEnvelope } from '../span.js'

// Langfuse: a trace with its observations, as its page and its API give them, or one observation of an export.

function isObservation(value: Fields): boolean {
  const hasIds = 'id' in value && ('traceId' in value || 'trace_id' in value)
  return hasIds && typeof value.type === 'string' && ('startTime' in value || 'start_time' in value)
}

function readObservation(observation: Fields, trace: Fields): Span {
  const given = decoded(observation.metadata)
  const { attributes, scope, ...rest } = fieldsOf(given)
  const metadata = isRecord(given) ? rest : given
  const input = observation.input ?? undefined
  const output = observation.output ?? undefined
  const content = contentOfObservation(String(observation.type), input, output)
  const message = firstText(observation.statusMessage, observation.status_message) ?? ''
  const unread = content.kind === 'other' ? { input, output, metadata } : { metadata }
  return {
    traceId: String(observation.traceId ?? observation.trace_id ?? trace.id),
    id: firstText(observation.id),
    parentId: firstText(observation.parentObservationId, observation.parent_observation_id),
    name: firstText(observation.name) ?? '',
    start: readTime(observation.startTime ?? observation.start_time),
    end: readTime(observation.endTime ?? observation.end_time),
    attributes: { ...unread, ...fieldsOf(decoded(attributes)) },
    error: observation.level === 'ERROR' ? message : undefined,
    scope: firstText(fieldsOf(scope).name),
    conversation: firstText(
      trace.sessionId,
      trace.session_id,
      observation.sessionId,
      observation.session_id,
    ),
    content,
  }
}

export const readLangfuse: SpanEnvelope = (value) => {
  if (isObservation(value)) return [readObservation(value, {})]
  const trace = fieldsOf(value.trace ?? value)
  // The page's download lists them in the trace too, without their content.
  const listed = value.observations ?? trace.observations
  if (!Array.isArray(listed)) return undefined
  const observations = listIn(listed).map(decoded)
  if (observations.length === 0 || !observations.every(isRecord))
    throw new Error(
      'it is a Langfuse trace without its observations; export those, or fetch each trace by its id',
    )

  const own: Span = {
    traceId: String(trace.id ?? observations[0]?.traceId),
    name: '',
    attributes: {
      input: trace.input,
      output: trace.output,
      metadata: [trace.metadata, value.metadata],
    },
    content: { kind: 'other' },
  }
  return [...observations.map((each) => readObservation(each, trace)), own]
}
