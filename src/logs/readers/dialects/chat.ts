import { z } from 'zod'
import { isRecord } from '../../../core/index.js'
import type { Fields } from '../entry.js'
import { anything, optionalText } from '../entry.js'
import { decoded } from '../payloads.js'
import type { Reading } from '../reading.js'

// OpenAI's Chat Completions. Its calls stand beside a message's content.
// LangChain and several tracers use the same key, with the name and the arguments one level higher.

const callSchema = z.object({
  id: anything,
  function: anything,
  custom: z.object({ name: z.string(), input: anything }).nullish(),
  name: optionalText,
  args: anything,
  arguments: anything,
})
const functionSchema = z.object({ name: z.string(), arguments: anything })

function readCall(given: unknown, reading: Reading): void {
  const call = reading.take(callSchema, decoded(given))
  if (call.custom) {
    reading.call(call.id, call.custom.name, { input: call.custom.input })
    return
  }
  const flat = { name: call.function ?? call.name, arguments: call.args ?? call.arguments }
  const called = reading.take(functionSchema, isRecord(call.function) ? call.function : flat)
  reading.call(call.id, called.name, called.arguments)
}

export function readChatCalls({ tool_calls, function_call }: Fields, reading: Reading): void {
  const calls = decoded(tool_calls || [])
  for (const call of Array.isArray(calls) ? calls : [calls]) readCall(call, reading)
  if (function_call) readCall(function_call, reading)
}
