import { unwrapResponse } from '../dialects/gemini.js'
import { decoded } from '../payloads.js'
import type { AttributeDialect, Content, Span } from '../span.js'

// Google's Agent Development Kit.

/** It writes an empty object where it has nothing, or was told to capture nothing. */
const captured = (value: unknown): unknown => (value === '{}' ? undefined : value)

function read({ attributes, name }: Span): Content | undefined {
  const args = attributes['gcp.vertex.agent.tool_call_args']
  const sent = attributes['gcp.vertex.agent.llm_request']
  // One more span sums up the calls that were made at once.
  if (attributes['gen_ai.tool.name'] === '(merged tools)' || name.endsWith('(merged)'))
    return { kind: 'other' }
  if (args !== undefined) {
    const response = captured(attributes['gcp.vertex.agent.tool_response'])
    const result = unwrapResponse(decoded(response))
    // A tool that returns nothing, as a handoff does, has had its result.
    return { kind: 'tool', args, result: result === null ? 'null' : result }
  }
  if (sent === undefined) return undefined
  const answer = attributes['gcp.vertex.agent.llm_response']
  return { kind: 'model', sent: captured(sent), answer: captured(answer) }
}

export const adk: AttributeDialect = {
  name: 'Google ADK',
  read,
  keys: /^gcp\.vertex\.agent\.(llm_re(quest|sponse)|tool_(call_args|response))$/,
}
