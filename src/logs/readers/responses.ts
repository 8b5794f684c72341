import { z } from 'zod'
import type { Reader } from './builder.js'
import { textOfContent } from './builder.js'

// The items of OpenAI's Responses, and of its Agents SDK, which spells some keys otherwise.

const id = z.string().nullish()
const callSchema = z.object({ call_id: id, callId: id, id, name: z.string() })
const resultSchema = z.object({ call_id: id, callId: id })

export const readResponsesItem: Reader = (item, ledger) => {
  const { type } = item
  if (type === 'function_call' || type === 'custom_tool_call' || type === 'mcp_call') {
    const call = callSchema.parse(item)
    const made = ledger.call(
      call.call_id ?? call.callId ?? call.id,
      call.name,
      item.arguments ?? { input: item.input },
    )
    if (type === 'mcp_call')
      ledger.answer(made, textOfContent(item.error ?? item.output), Boolean(item.error))
    return true
  }
  if (
    type !== 'function_call_output' &&
    type !== 'custom_tool_call_output' &&
    type !== 'function_call_result'
  )
    return false
  const { call_id, callId } = resultSchema.parse(item)
  ledger.result(call_id ?? callId, item.output)
  return true
}
