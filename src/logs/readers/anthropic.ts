import { z } from 'zod'
import type { Reader } from './builder.js'

// The blocks of Anthropic's Messages, with those of the tools that its servers run.

const callSchema = z.object({ id: z.string(), name: z.string(), input: z.unknown() })
const resultSchema = z.object({ tool_use_id: z.string(), is_error: z.boolean().nullish() })

export const readAnthropicBlock: Reader = (block, ledger) => {
  if (String(block.type).endsWith('tool_use')) {
    const { id, name, input } = callSchema.parse(block)
    ledger.call(id, name, input)
    return true
  }
  if (!('tool_use_id' in block)) return false
  const { tool_use_id, is_error } = resultSchema.parse(block)
  ledger.result(tool_use_id, block.content, is_error === true)
  return true
}
