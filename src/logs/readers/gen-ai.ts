import { z } from 'zod'
import type { Reader } from './builder.js'

// The parts of a message in OpenTelemetry's GenAI attributes.

const idSchema = z.string().nullish()

export const readGenAiPart: Reader = (part, ledger) => {
  const type = String(part.type).replace(/^server_/, '')
  if (type === 'tool_call')
    ledger.call(idSchema.parse(part.id), z.string().parse(part.name), part.arguments ?? part.args)
  if (type === 'tool_call_response')
    ledger.result(idSchema.parse(part.id), part.response ?? part.result)
  return /^tool_(call|approval)/.test(type)
}
