import { z } from 'zod'
import type { Reader } from './builder.js'

// OpenAI's Chat Completions. Its calls stand beside a message's content.

const functionSchema = z.object({ name: z.string(), arguments: z.unknown().optional() })
const callsSchema = z.array(z.object({ id: z.string().nullish(), function: functionSchema }))
const idSchema = z.string().nullish()

export const readChat: Reader = (message, ledger, role) => {
  if (role === 'tool' || role === 'function') {
    if (!('tool_call_id' in message) && Array.isArray(message.content)) return false
    ledger.result(idSchema.parse(message.tool_call_id ?? message.name), message.content)
    return true
  }
  if (message.tool_calls)
    for (const { id, function: called } of callsSchema.parse(message.tool_calls))
      ledger.call(id, called.name, called.arguments)
  if (message.function_call) {
    const called = functionSchema.parse(message.function_call)
    ledger.call(undefined, called.name, called.arguments)
  }
  return false
}
