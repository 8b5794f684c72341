import { z } from 'zod'
import { LedgerBuilder } from './builder.js'

// LangChain's messages: as objects, as `JSON.stringify` writes them, and as they are stored.

const ROLES = new Map(
  Object.entries({ human: 'user', ai: 'assistant', system: 'system', tool: 'tool' }),
)

const fieldsSchema = z.object({
  content: z.unknown().optional(),
  tool_calls: z
    .array(z.object({ id: z.string().nullish(), name: z.string(), args: z.unknown() }))
    .default([]),
  tool_call_id: z.string().nullish(),
  status: z.string().nullish(),
})

/** `readContent` is given the message's role and content. */
export function readLangChain(
  message: Record<string, unknown>,
  ledger: LedgerBuilder,
  readContent: (role: string, content: unknown) => void,
): boolean {
  const kind = message.lc && Array.isArray(message.id) ? message.id.at(-1) : message.type
  const role =
    typeof kind === 'string' && ROLES.get(kind.replace(/Message(Chunk)?$/, '').toLowerCase())
  if (!role) return false
  const { content, tool_calls, tool_call_id, status } = fieldsSchema.parse(
    message.kwargs ?? message.data ?? message,
  )
  // The content may repeat the calls, in the provider's own form.
  const isCall = (part: unknown): boolean =>
    tool_calls.length > 0 && /tool_use|_call$/.test(Object(part).type)
  if (role === 'tool') ledger.result(tool_call_id, content, status === 'error')
  else readContent(role, Array.isArray(content) ? content.filter((part) => !isCall(part)) : content)
  for (const { id, name, args } of tool_calls) ledger.call(id, name, args)
  return true
}
