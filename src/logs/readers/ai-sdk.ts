import { z } from 'zod'
import type { Reader } from './builder.js'
import { textOfContent } from './builder.js'

// The parts of the AI SDK's model messages, and of its UI messages, where one part holds a call and its result.

const partSchema = z.object({
  type: z.string(),
  toolCallId: z.string(),
  toolName: z.string().optional(),
  state: z.string().optional(),
})
const outputSchema = z.object({ type: z.string(), value: z.unknown().optional() })

export const readAiSdkPart: Reader = (part, ledger) => {
  if (String(part.type).startsWith('tool-approval')) return true
  if (!('toolCallId' in part)) return false
  const { type, toolCallId, toolName = type.slice('tool-'.length), state } = partSchema.parse(part)
  if (type === 'tool-result') {
    const output = outputSchema.parse(
      part.output ?? { type: part.isError ? 'error' : 'json', value: part.result },
    )
    const call = ledger.result(toolCallId, output.value, /error|denied/.test(output.type))
    if (call && output.type === 'execution-denied') call.fate = 'held'
    return true
  }
  const call = ledger.call(toolCallId, toolName, part.input ?? part.args)
  if (state?.startsWith('output-'))
    ledger.answer(call, textOfContent(part.errorText ?? part.output), state !== 'output-available')
  if (state === 'output-denied') call.fate = 'held'
  return true
}
