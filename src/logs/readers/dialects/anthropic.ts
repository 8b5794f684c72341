import { z } from 'zod'
import { anything, fieldsOf } from '../entry.js'
import type { Dialect } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// The blocks of Anthropic's Messages, with those of the tools that its servers run.

const CALL_TYPES = new Set<unknown>(['tool_use', 'server_tool_use', 'mcp_tool_use'])

const callSchema = z.object({ id: anything, name: z.string(), input: anything })
const resultSchema = z.object({ tool_use_id: anything, content: anything })

export const readAnthropicBlock: Dialect = (block, reading) => {
  if (CALL_TYPES.has(block.type)) {
    const { id, name, input } = reading.take(callSchema, block)
    reading.call(id, name, input)
    return true
  }
  if (block.type !== 'tool_result' && !('tool_use_id' in block)) return false
  const { tool_use_id, content } = reading.take(resultSchema, block)
  // A server's tool says that it failed in its content.
  const outcome = fieldsOf(content).error_code ? 'error' : flaggedOutcome(block)
  reading.result(tool_use_id, content, outcome)
  return true
}
