import { isRecord } from '../../../core/index.js'
import { textOfBlocks } from '../dialects/bedrock.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn, namesIn } from '../entry.js'
import { decoded } from '../payloads.js'
import type { AttributeDialect, Content, ExchangeContent, RunContent, Span } from '../span.js'
import { PLUMBING } from '../span.js'

// OpenTelemetry's GenAI conventions, with the events of their earlier versions and what Pydantic AI adds.

const KINDS = new Map<unknown, Content['kind']>([
  ['chat', 'model'],
  ['generate_content', 'model'],
  ['text_completion', 'model'],
  ['execute_tool', 'tool'],
  ['invoke_agent', 'agent'],
  ['invoke_workflow', 'agent'],
  ['agent_step', 'other'],
  ['execute_event_loop_cycle', 'other'],
])

const PLUMBING_OPERATIONS = namesIn('create_agent embeddings rerank retrieval')

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/
const DETAILS_EVENT = 'gen_ai.client.inference.operation.details'

export const isGenAiEvent = (name: string): boolean =>
  MESSAGE_EVENT.test(name) || name === 'gen_ai.choice' || name === DETAILS_EVENT

/** Pydantic AI once wrote its events into one attribute. */
function eventsOf({ events = [], attributes }: Span): NonNullable<Span['events']> {
  const listed = listIn(decoded(attributes.events ?? attributes.all_messages_events)).map(fieldsOf)
  const named = listed.map((each) => ({ name: String(each['event.name']), attributes: each }))
  return [...events, ...named]
}

/** Strands writes a message's blocks as JSON. Any other text stays text. */
function contentIn(value: unknown): unknown {
  const blocks = decoded(value)
  return Array.isArray(blocks) && blocks.every(isRecord) ? blocks : value
}

/** Google's ADK gives one of Gemini's whole messages as the content. */
function messageIn(event: Fields, role: string): unknown {
  const { content } = event
  return fieldsOf(content).parts ? content : { ...event, role, content: contentIn(content) }
}

function answerIn(choice: Fields): unknown {
  if (fieldsOf(choice.content).parts) return choice.content
  const message = decoded(choice.message)
  if (isRecord(message) && ('content' in message || 'tool_calls' in message))
    return { ...message, role: 'assistant' }
  return { role: 'assistant', content: contentIn(choice.message ?? choice.content) }
}

function exchangeInEvents(span: Span): Pick<ExchangeContent, 'sent' | 'answer'> {
  const sent: unknown[] = []
  const answer: unknown[] = []
  for (const { name, attributes } of eventsOf(span)) {
    const role = MESSAGE_EVENT.exec(name)?.[1]
    if (role) sent.push(messageIn(attributes, role))
    if (name === 'gen_ai.choice') answer.push(answerIn(attributes))
  }
  return {
    sent: sent.length > 0 ? sent : undefined,
    answer: answer.length > 0 ? answer : undefined,
  }
}

function runInEvents(span: Span): Pick<RunContent, 'args' | 'result'> {
  const inEvent = (name: string): Fields | undefined =>
    span.events?.find((event) => event.name === name)?.attributes
  const result = inEvent('gen_ai.choice')?.message
  return {
    args: inEvent('gen_ai.tool.message')?.content,
    result: result === undefined ? undefined : textOfBlocks(contentIn(result)),
  }
}

function readRun(span: Span, attributes: Fields): RunContent {
  const inEvents = runInEvents(span)
  return {
    kind: 'tool',
    tool: firstText(attributes['gen_ai.tool.name'], attributes['mcp.tool.name']),
    callId: firstText(attributes['gen_ai.tool.call.id']),
    args: attributes['gen_ai.tool.call.arguments'] ?? attributes.tool_arguments ?? inEvents.args,
    result: attributes['gen_ai.tool.call.result'] ?? attributes.tool_response ?? inEvents.result,
  }
}

function kindOf(attributes: Fields): Content['kind'] | undefined {
  const kind = KINDS.get(attributes['gen_ai.operation.name'])
  if (kind) return kind
  if (attributes['gen_ai.tool.name'] || attributes['mcp.method.name'] === 'tools/call')
    return 'tool'
  if (attributes['pydantic_ai.all_messages'] || attributes.all_messages_events) return 'agent'
  return attributes['gen_ai.input.messages'] || attributes['gen_ai.output.messages']
    ? 'model'
    : undefined
}

function read(span: Span): Content | undefined {
  const details = span.events?.filter(({ name }) => name === DETAILS_EVENT) ?? []
  const attributes: Fields =
    details.length > 0
      ? Object.assign({}, ...details.map((event) => event.attributes), span.attributes)
      : span.attributes
  if (PLUMBING_OPERATIONS.has(attributes['gen_ai.operation.name'])) return PLUMBING
  const kind = kindOf(attributes)
  if (kind === 'tool') return readRun(span, attributes)
  if (kind !== 'model' && kind !== 'agent') return kind && { kind: 'other' }
  const sent = attributes['gen_ai.input.messages'] ?? attributes['pydantic_ai.all_messages']
  const answer = attributes['gen_ai.output.messages']
  const system = decoded(attributes['gen_ai.system_instructions'])
  return { kind, system, ...((sent ?? answer) ? { sent, answer } : exchangeInEvents(span)) }
}

export const genAi: AttributeDialect = {
  name: 'OpenTelemetry GenAI',
  read,
  keys: /^(gen_ai\.((in|out)put\.messages|system_instructions|tool\.(name|definitions|call\.\w+))|tool_(arguments|response)|(all_messages_)?events|pydantic_ai\.all_messages|model_request_parameters)$/,
}
