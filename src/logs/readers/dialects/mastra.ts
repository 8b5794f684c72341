import type { Fields } from '../entry.js'
import { fieldsOf } from '../entry.js'

// A message that Mastra has stored: its content is a UI message of the AI SDK.

/** The same message in the plain form, if it is Mastra's. */
export function fromMastra(message: Fields): Fields | undefined {
  const { content, ...outer } = message
  const { format, ...inner } = fieldsOf(content)
  return format === 2 || format === 3 ? { ...outer, ...inner } : undefined
}
