import type { AttributeDialect, Content, Span } from '../span.js'
import { PLUMBING } from '../span.js'

// Langfuse's observations, which its SDKs also write as attributes.

const OTHER_TYPES = new Set(['agent', 'chain', 'evaluator', 'guardrail'])

export function contentOfObservation(type: string, input: unknown, output: unknown): Content {
  const kind = type.toLowerCase()
  if (kind === 'generation') return { kind: 'model', sent: input, answer: output }
  if (kind === 'embedding' || kind === 'retriever') return PLUMBING
  if (OTHER_TYPES.has(kind)) return { kind: 'other' }
  return { kind: kind === 'tool' ? 'tool' : 'step', args: input, result: output }
}

function read({ attributes }: Span): Content | undefined {
  const type = attributes['langfuse.observation.type']
  if (typeof type !== 'string') return undefined
  const input = attributes['langfuse.observation.input']
  return contentOfObservation(type, input, attributes['langfuse.observation.output'])
}

export const langfuse: AttributeDialect = {
  name: 'Langfuse',
  read,
  keys: /^langfuse\.observation\.(in|out)put$/,
}
