import { compact, isString } from 'es-toolkit'
import { set } from 'es-toolkit/compat'
import { z } from 'zod'
import { isRecord, quoteLongNumbers, tryParseJson, validate } from '../../core/index.js'
import { LedgerBuilder } from './builder.js'
import { readMessages } from './messages.js'

// Reads the spans of OTLP JSON, with the GenAI or the OpenInference attributes.

const attributeSchema = z.object({ key: z.string(), value: z.unknown().optional() })
const spanSchema = z.object({
  traceId: z.string(),
  endTimeUnixNano: z.coerce.number().default(0),
  attributes: z.array(attributeSchema).default([]),
  status: z.object({ code: z.unknown().optional(), message: z.string().optional() }).optional(),
})
const exportSchema = z.object({
  resourceSpans: z.array(
    z.object({
      scopeSpans: z.array(z.object({ spans: z.array(spanSchema).default([]) })).default([]),
    }),
  ),
})

export interface Span {
  traceId: string
  /** The conversation or session that it names, if any. */
  conversation?: string
  end: number
  /** A model's span: all that it was sent, and its answer. */
  history?: LedgerBuilder
  /** A tool's span. */
  call?: { id?: string; tool: string; args: unknown; result: unknown; isError: boolean }
  hasNoContent?: boolean
}

type Attributes = Record<string, unknown>

function plain(value: unknown): unknown {
  const { arrayValue, kvlistValue, intValue, ...rest } = Object(value) as Record<
    string,
    { values?: unknown[] }
  >
  if (arrayValue) return (arrayValue.values ?? []).map(plain)
  if (kvlistValue) return attributesOf(kvlistValue.values ?? [])
  return intValue === undefined
    ? Object.values(rest)[0]
    : tryParseJson(quoteLongNumbers(String(intValue as string)))
}

const attributesOf = (list: unknown[]): Attributes =>
  Object.fromEntries(list.map((each) => [Object(each).key, plain(Object(each).value)]))

const parsed = (value: unknown): unknown =>
  typeof value === 'string' ? (tryParseJson(quoteLongNumbers(value)) ?? value) : value

/** OpenInference flattens Chat Completions messages into keys such as `llm.input_messages.0.message.role`. */
function openInferenceMessages(attributes: Attributes): unknown[] {
  const sides: { input?: unknown[]; output?: unknown[] } = {}
  for (const [key, value] of Object.entries(attributes)) {
    const [, side, rest] =
      /^llm\.(input|output)_messages(\.\d{1,4}\.[a-z_.]+(?:\d{1,3}\.[a-z_.]+)?)$/.exec(key) ?? []
    const path = rest
      ?.replace(/\.(message|message_content|tool_call)(?=\.)/g, '')
      .replace('.contents', '.content')
    if (path) set(sides, side + path, value)
  }
  return sides.input ? compact([...sides.input, ...(sides.output ?? [])]) : []
}

function readSpan({
  traceId,
  endTimeUnixNano: end,
  attributes: list,
  status,
}: z.output<typeof spanSchema>): Span {
  const attributes = attributesOf(list)
  const text = (...keys: string[]): string | undefined =>
    keys.map((key) => attributes[key]).find(isString)
  const span = { traceId, end, conversation: text('gen_ai.conversation.id', 'session.id') }
  const kind = text('gen_ai.operation.name', 'openinference.span.kind') ?? ''
  const isHidden = Object.values(attributes).includes('__REDACTED__')
  if (kind === 'execute_tool' || kind === 'TOOL') {
    const isError = /^2$|ERROR/.test(String(status?.code))
    const call = {
      id: text('gen_ai.tool.call.id', 'tool_call.id', 'tool.id'),
      tool: text('gen_ai.tool.name', 'tool.name') ?? '',
      args: attributes['gen_ai.tool.call.arguments'] ?? attributes['input.value'],
      result:
        attributes['gen_ai.tool.call.result'] ??
        attributes['output.value'] ??
        (isError ? (status?.message ?? '') : undefined),
      isError,
    }
    return { ...span, call, hasNoContent: isHidden }
  }
  if (!/^(chat|generate_content|text_completion|LLM)$/.test(kind)) return span
  const [input, output] = [
    attributes['gen_ai.input.messages'],
    attributes['gen_ai.output.messages'],
  ].map(parsed)
  const messages = input ? [input, output ?? []].flat() : openInferenceMessages(attributes)
  const history = readMessages(messages, parsed(attributes['gen_ai.system_instructions']))
  return { ...span, history, hasNoContent: isHidden || messages.length === 0 }
}

export const isTraceExport = (value: unknown): boolean =>
  isRecord(value) && 'resourceSpans' in value

export const readSpans = (value: unknown, place: string): Span[] =>
  validate(exportSchema, value, place).resourceSpans.flatMap(({ scopeSpans }) =>
    scopeSpans.flatMap(({ spans }) => spans.map(readSpan)),
  )
