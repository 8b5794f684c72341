import { firstText } from '../entry.js'
import { decoded } from '../payloads.js'
import type { AttributeDialect, Content, Span } from '../span.js'
import { PLUMBING } from '../span.js'

// The AI SDK's own telemetry, up to version 6.

function read({ attributes }: Span): Content | undefined {
  const operation = firstText(attributes['ai.operationId'])
  if (operation === 'ai.toolCall')
    return {
      kind: 'tool',
      tool: firstText(attributes['ai.toolCall.name']),
      callId: firstText(attributes['ai.toolCall.id']),
      args: attributes['ai.toolCall.args'] ?? attributes['ai.toolCall.input'],
      result: attributes['ai.toolCall.result'] ?? attributes['ai.toolCall.output'],
    }
  if (!operation) return undefined
  if (/^ai\.(embed|rerank)/.test(operation)) return PLUMBING
  const [isKnown, inner] =
    /^ai\.(?:generate|stream)(?:Text|Object)(\.do\w+)?$/.exec(operation) ?? []
  if (!isKnown) return undefined

  const text = attributes['ai.response.text'] ?? attributes['ai.response.object']
  const calls = decoded(attributes['ai.response.toolCalls'])
  const parts = [text ?? [], calls ?? []].flat()
  return {
    kind: inner ? 'model' : 'agent',
    sent: attributes['ai.prompt.messages'] ?? attributes['ai.prompt'],
    answer: (text ?? calls) === undefined ? undefined : { role: 'assistant', content: parts },
  }
}

export const aiSdk: AttributeDialect = {
  name: 'AI SDK telemetry',
  read,
  keys: /^ai\.(toolCall\.\w+|prompt(\.(messages|tools|toolChoice))?|response\.(text|object|toolCalls))$/,
}
