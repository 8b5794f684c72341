import { isRecord } from '../../../core/index.js'
import { messagesKeyOf } from '../bodies.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn, namesIn } from '../entry.js'
import { decoded } from '../payloads.js'
import type { AttributeDialect, Content, SecondAccount, Span } from '../span.js'
import { PLUMBING } from '../span.js'
import { unflatten } from './flattened.js'

// OpenInference, which Arize and Phoenix write.

const OTHER_KINDS = namesIn('CHAIN EVALUATOR GUARDRAIL PROMPT')
const PLUMBING_KINDS = namesIn('EMBEDDING RERANKER RETRIEVER')

/** Each value stands under a name for its kind, as in `message.role`. Phoenix's exports keep that name in the key. */
function inside(value: unknown, name: string): Fields {
  const fields = fieldsOf(value)
  return fieldsOf(unflatten(fields, name) ?? fields)
}

function partOf(given: unknown): unknown {
  const { tool_call: call } = fieldsOf(given)
  if (!call) return inside(given, 'message_content')
  const { id, function: called } = fieldsOf(call)
  return { type: 'tool_call', id, ...fieldsOf(called) }
}

function messageOf(given: unknown): Fields {
  const { contents, tool_calls, function_call_name, function_call_arguments_json, ...message } =
    inside(given, 'message')
  const parts = listIn(contents).map(partOf)
  return {
    ...message,
    content: parts.length > 0 ? parts : message.content,
    tool_calls: tool_calls && listIn(tool_calls).map((call) => inside(call, 'tool_call')),
    function_call: function_call_name && {
      name: function_call_name,
      arguments: function_call_arguments_json,
    },
  }
}

function messagesIn(attributes: Fields, name: string): unknown[] | undefined {
  const messages = decoded(unflatten(attributes, name))
  return Array.isArray(messages) ? messages.map(messageOf) : undefined
}

/** The messages that are spread over the attributes under `name`, which are put together only if they are needed. */
function listedUnder(name: string, attributes: Fields): SecondAccount {
  const isNameOfCall = (key: string): boolean =>
    key.endsWith('.function.name') && key.startsWith(name) && key.includes('.tool_calls.')
  const calls = Object.keys(attributes).filter(isNameOfCall).length
  return { calls, read: () => messagesIn(attributes, name) }
}

/** The provider's own request and response come first, since they have what the lists leave out, such as the flag of an error. */
function readExchange(kind: 'model' | 'agent', attributes: Fields): Content {
  const request = decoded(attributes['input.value'])
  const response = decoded(attributes['output.value'])
  const otherSent = listedUnder('llm.input_messages', attributes)
  const otherAnswer = listedUnder('llm.output_messages', attributes)
  const isWhole = isRecord(request) && messagesKeyOf(request) !== undefined
  return {
    kind,
    sent: isWhole ? request : (otherSent.read() ?? request),
    answer: isRecord(response) && kind === 'model' ? response : (otherAnswer.read() ?? response),
    otherSent,
    otherAnswer,
  }
}

function read({ attributes }: Span): Content | undefined {
  const kind = attributes['openinference.span.kind']
  if (kind === 'LLM') return readExchange('model', attributes)
  if (kind === 'AGENT') return readExchange('agent', attributes)
  if (PLUMBING_KINDS.has(kind)) return PLUMBING
  if (kind !== 'TOOL') return OTHER_KINDS.has(kind) ? { kind: 'other' } : undefined
  return {
    kind: 'tool',
    tool: firstText(attributes['tool.name'], attributes['tool_call.function.name']),
    callId: firstText(attributes['tool_call.id'], attributes['tool.id']),
    args: attributes['input.value'] ?? attributes['tool_call.function.arguments'],
    result: attributes['output.value'],
  }
}

export const openInference: AttributeDialect = {
  name: 'OpenInference',
  read,
  keys: /^((in|out)put\.value$|llm\.((in|out)put_messages|tools)|tool(_call)?\.)/,
}
