import type { IgnoredParts } from './ignore.js'

/** Numbers the ids in a conversation, in the order in which they first appear. */
export type IdNumbers = Map<string, number>

const CALL_ID_FIELDS = new Set([
  'call_id',
  'tool_call_id',
  'tool_use_id',
  'toolCallId',
  'toolUseId',
])

/** These hold a call's arguments or its result, where an `id` is data. */
const DATA_FIELDS = ['args', 'arguments', 'input', 'json', 'output', 'response']

/** A message or a call that is written out here. A bare id points to something that the provider holds. */
function isWrittenOut(item: object): boolean {
  if ('function' in item || ('role' in item && 'content' in item)) return true
  return 'name' in item && DATA_FIELDS.some((field) => field in item)
}

function numberOf(item: object, field: string, id: string, ids: IdNumbers): number | undefined {
  if (field !== 'id' && !CALL_ID_FIELDS.has(field)) return undefined
  if (!isWrittenOut(item)) return field === 'id' ? undefined : ids.get(id)
  if (!ids.has(id)) ids.set(id, ids.size)
  return ids.get(id)
}

/**
 * JSON as text that is the same whatever the order of its keys. With `ids`, it is also the same whatever
 * ids a framework made up for messages and calls, as long as each result still answers the same call.
 */
export function canonical(value: unknown, ignored: IgnoredParts, ids?: IdNumbers): string {
  if (typeof value === 'string') {
    const text = ignored.removeFromText(value)
    // The length marks where the text ends, which is quicker than escaping it.
    return `${text.length}"${text}`
  }
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item, ignored, ids)).join()}]`
  let text = '{'
  for (const field of Object.keys(value).sort()) {
    const item: unknown = value[field as keyof object]
    const number = ids && typeof item === 'string' ? numberOf(value, field, item, ids) : undefined
    const inner = ids && !DATA_FIELDS.includes(field) ? ids : undefined
    text += `${field.length}"${field}:${number === undefined ? canonical(item, ignored, inner) : `#${number}`},`
  }
  return `${text}}`
}
