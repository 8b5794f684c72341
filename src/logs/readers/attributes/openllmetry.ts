import { isRecord } from '../../../core/index.js'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText } from '../entry.js'
import { decoded } from '../payloads.js'
import type { AttributeDialect, Content, Span } from '../span.js'
import { PLUMBING } from '../span.js'
import { unflatten } from './flattened.js'

// OpenLLMetry, before it took up the GenAI conventions.

const isPart = (value: unknown): boolean => isRecord(value) && typeof value.type === 'string'

/** A content of several parts is written as JSON. */
function messageOf(given: unknown, defaultRole: string): Fields {
  const { role = defaultRole, content, ...rest } = fieldsOf(given)
  const parts = role === 'tool' ? undefined : decoded(content)
  const hasParts = Array.isArray(parts) && parts.length > 0 && parts.every(isPart)
  return {
    ...rest,
    role: role === 'unknown' ? defaultRole : role,
    content: hasParts ? parts : content,
  }
}

function messagesIn(attributes: Fields, name: string, defaultRole: string): unknown {
  const messages = unflatten(attributes, name)
  return Array.isArray(messages) ? messages.map((each) => messageOf(each, defaultRole)) : messages
}

function read({ attributes }: Span): Content | undefined {
  const kind = attributes['traceloop.span.kind']
  if (kind === 'tool')
    return {
      kind: 'tool',
      tool: firstText(attributes['traceloop.entity.name']),
      args: attributes['traceloop.entity.input'],
      result: attributes['traceloop.entity.output'],
    }
  const type = attributes['llm.request.type']
  if (type === 'embedding' || type === 'rerank') return PLUMBING
  const isModel =
    type ??
    attributes['gen_ai.prompt.0.role'] ??
    attributes['gen_ai.prompt'] ??
    attributes['gen_ai.completion.0.role']
  if (!isModel) return kind ? { kind: 'other' } : undefined
  return {
    kind: 'model',
    sent: messagesIn(attributes, 'gen_ai.prompt', 'user'),
    answer: messagesIn(attributes, 'gen_ai.completion', 'assistant'),
  }
}

export const openLlmetry: AttributeDialect = {
  name: 'OpenLLMetry',
  read,
  keys: /^(gen_ai\.(prompt|completion)(\.|$)|llm\.request\.functions\.|traceloop\.entity\.(in|out)put$)/,
}
