import { omit } from 'es-toolkit'
import type { Fields } from '../entry.js'
import { fieldsOf, listIn } from '../entry.js'

// LangChain's messages: as objects, as `JSON.stringify` writes them, and as they are stored.

const ROLES = new Map([
  ['human', 'user'],
  ['ai', 'assistant'],
  ['system', 'system'],
  ['tool', 'tool'],
  ['function', 'function'],
])

function roleOf(message: Fields, fields: Fields): unknown {
  const kind = message.lc ? listIn(message.id).at(-1) : message.type
  if (typeof kind !== 'string') return undefined
  const name = kind.replace(/Message(Chunk)?$/, '').toLowerCase()
  return name === 'chat' || name === 'generic' ? fields.role : ROLES.get(name)
}

/** The same message in the plain form, if it is LangChain's. */
export function fromLangChain(message: Fields): Fields | undefined {
  const { kwargs, data, ...outer } = omit(message, ['lc_kwargs'])
  const fields = fieldsOf(kwargs ?? data ?? outer)
  const role = roleOf(message, fields)
  return role && 'content' in fields ? { ...outer, ...fields, role } : undefined
}

/** Older versions keep a message's calls only in the provider's form. Newer ones keep those that did not parse apart. */
export function withLangChainCalls(message: Fields): Fields {
  const { tool_calls, invalid_tool_calls, additional_kwargs } = message
  if (!invalid_tool_calls && !additional_kwargs) return message
  const calls = [...listIn(tool_calls), ...listIn(invalid_tool_calls)]
  if (calls.length > 0) return { ...message, tool_calls: calls }
  const provided = fieldsOf(additional_kwargs)
  return {
    ...message,
    tool_calls: provided.tool_calls ?? tool_calls,
    function_call: provided.function_call ?? message.function_call,
  }
}
