import { z } from 'zod'
import { quote } from '../../../core/index.js'
import type { Fields } from '../entry.js'
import { anything, firstText, namesIn, optionalText } from '../entry.js'
import { textOfContent } from '../payloads.js'
import type { Dialect, Reading } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// Pydantic AI's requests and responses, as `all_messages_json()` writes them.

const messageSchema = z.object({
  parts: z.array(z.record(z.string(), z.unknown())),
  instructions: optionalText,
})
const partSchema = z.object({
  part_kind: z.string(),
  content: anything,
  tool_name: optionalText,
  tool_call_id: anything,
  args: anything,
})

const ASIDES = namesIn(`
  thinking file compaction instruction-delta instruction-digest instruction-baseline
  tool-availability-delta capability-load-delta model-settings-delta
`)

function readPart(part: Fields, reading: Reading): void {
  const { part_kind, content, tool_name, tool_call_id, args } = reading.take(partSchema, part)
  switch (part_kind) {
    case 'system-prompt':
    case 'instruction':
      return reading.say('system', textOfContent(content))
    case 'user-prompt': {
      // In a list, all that is not text is a picture or a file.
      const texts = [content].flat().filter((each) => typeof each === 'string')
      return reading.say('user', texts.join('\n'))
    }
    case 'text':
      return reading.say('assistant', textOfContent(content))
    case 'tool-call':
    case 'builtin-tool-call':
      reading.call(tool_call_id, z.string().parse(tool_name), args)
      return
    case 'tool-return':
    case 'builtin-tool-return':
      reading.result(tool_call_id, content, flaggedOutcome(part), tool_name)
      return
    case 'speech':
      return reading.say(
        part.speaker === 'user' ? 'user' : 'assistant',
        firstText(part.transcript) ?? '',
      )
    case 'retry-prompt':
    case 'retry-feedback':
      if (tool_name) reading.result(tool_call_id, content, 'error', tool_name)
      else reading.say('program', textOfContent(content))
      return
    default:
      if (ASIDES.has(part_kind)) return
      reading.report(`it holds the part ${quote(part_kind)}, which is in no format that is read`)
  }
}

export const readPydanticMessage: Dialect = (message, reading) => {
  if (message.kind !== 'request' && message.kind !== 'response') return false
  const { parts, instructions } = reading.take(messageSchema, message)
  if (instructions) reading.say('system', instructions)
  for (const part of parts) readPart(part, reading)
  return true
}
