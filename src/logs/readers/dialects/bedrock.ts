import { z } from 'zod'
import { anything, fieldsOf } from '../entry.js'
import { textOfContent } from '../payloads.js'
import type { Dialect } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// The blocks of Bedrock's Converse API, which Strands uses too.

const callSchema = z.object({ toolUseId: anything, name: z.string(), input: anything })
const resultSchema = z.object({ toolUseId: anything, content: anything })

function textOfBlock(block: unknown): string {
  const { text, json, image } = fieldsOf(block)
  return image ? '(image)' : textOfContent(text ?? json ?? block)
}

export function textOfBlocks(content: unknown): string {
  return Array.isArray(content) ? content.map(textOfBlock).join('\n') : textOfContent(content)
}

export const readBedrockBlock: Dialect = (block, reading) => {
  const { toolUse, toolResult } = block
  if (!toolUse && !toolResult) return false
  reading.passOver(block, (key) => key === 'toolUse' || key === 'toolResult')
  if (toolUse) {
    const { toolUseId, name, input } = reading.take(callSchema, toolUse)
    reading.call(toolUseId, name, input)
  }
  if (toolResult) {
    const { toolUseId, content } = reading.take(resultSchema, toolResult)
    reading.result(toolUseId, textOfBlocks(content), flaggedOutcome(fieldsOf(toolResult)))
  }
  return true
}
