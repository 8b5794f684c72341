import { z } from 'zod'
import { anything, optionalText } from '../entry.js'
import type { Dialect } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// The parts of a message in OpenTelemetry's GenAI attributes. LangChain's own blocks differ only in some keys.

const callSchema = z.object({
  id: anything,
  name: z.string(),
  arguments: anything,
  args: anything,
  server_tool_call: anything,
})
const resultSchema = z.object({
  id: anything,
  tool_call_id: anything,
  name: optionalText,
  response: anything,
  result: anything,
  output: anything,
  server_tool_call_response: anything,
})
const approvalSchema = z.object({
  approval_id: z.string(),
  tool_call_id: z.string().optional(),
  approved: z.boolean().optional(),
})

export const readGenAiPart: Dialect = (part, reading) => {
  switch (part.type) {
    case 'tool_call':
    case 'server_tool_call': {
      const call = reading.take(callSchema, part)
      reading.call(call.id, call.name, call.arguments ?? call.args ?? call.server_tool_call)
      return true
    }
    case 'tool_call_response':
    case 'server_tool_call_response':
    case 'server_tool_result': {
      const { id, tool_call_id, name, ...held } = reading.take(resultSchema, part)
      const content = held.response ?? held.result ?? held.output ?? held.server_tool_call_response
      reading.result(tool_call_id ?? id, content, flaggedOutcome(part), name)
      return true
    }
    case 'tool_approval_request':
    case 'tool_approval_response': {
      const { approval_id: id, tool_call_id: callId, approved } = reading.take(approvalSchema, part)
      reading.entries.push({ kind: 'approval', id, callId, isApproved: approved })
      return true
    }
    default:
      return false
  }
}
