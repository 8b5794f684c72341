import type { Rule } from '../pattern.js'
import { ruleHash } from '../pattern.js'
import { sha256 } from '../util/hash.js'

// In a guard snapshot of format 1, `enforce` kept its counts under ids made of each rule's name and text.

/** The id that format 1 had for one of a rule's patterns. */
export const formerPatternId = (rule: Rule, index: number): string =>
  `${ruleHash(rule)}${sha256(rule.name).slice(0, 4)}${index}`

/** A count's key under its pattern's new id. Undefined if its rule has changed or gone. */
export function migrateCountKey(key: string, newIds: Map<string, string>): string | undefined {
  const [formerId = ''] = key.split(' ', 1)
  const id = newIds.get(formerId)
  return id && id + key.slice(formerId.length)
}
