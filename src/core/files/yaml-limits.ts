import type { Document } from 'yaml'
import { firstDuplicate, quote } from '../util/errors.js'
import { LIMITS, megabytes, TOO_DEEP } from '../util/limits.js'

type Yaml = typeof import('yaml')
export type Refuse = (offset: number, problem: string) => never

const count = (limit: number): string => limit.toLocaleString('en-US')

/** Counts tokens and open brackets before parsing, which needs far more memory. */
export function checkTokens(yaml: Yaml, text: string, refuse: Refuse): void {
  let tokens = 0
  let offset = 0
  let brackets = 0
  for (const token of new yaml.Lexer().lex(text)) {
    // The lexer also yields one-character control codes, which are not in the text.
    if (!/^[^\P{Cc}\s]$/u.test(token)) offset += token.length
    brackets += Number(token === '[' || token === '{') - Number(token === ']' || token === '}')
    if (brackets > LIMITS.nesting) refuse(offset, `${TOO_DEEP}; flatten it`)
    if (++tokens > LIMITS.yamlTokens)
      refuse(offset, `has over ${count(LIMITS.yamlTokens)} tokens; split it, or use JSON Lines`)
  }
}

interface Weight {
  size: number
  depth: number
}

/** Roughly what one value costs in memory, beside its text. */
const NODE_BYTES = 32

/** Checks keys, depth and aliases. It works out what the aliases would expand to without expanding them. */
export function checkStructure(yaml: Yaml, documents: readonly Document[], refuse: Refuse): void {
  const anchors = new Map<string, Weight | undefined>()
  let aliases = 0
  let total = 0

  function weigh(node: unknown, level: number): Weight {
    if (!yaml.isNode(node)) return { size: 0, depth: 0 }
    const at = node.range?.[0] ?? 0
    if (level > LIMITS.nesting) refuse(at, `${TOO_DEEP}; flatten it`)
    if (yaml.isMap(node)) {
      if (node.items.length > LIMITS.yamlKeys)
        refuse(at, `has a map of over ${count(LIMITS.yamlKeys)} keys; put scenarios in a list`)
      const keys = node.items.flatMap(({ key }) =>
        yaml.isScalar(key) && typeof key.value !== 'symbol' ? String(key.value) : [],
      )
      const twice = firstDuplicate(keys)
      if (twice !== undefined)
        refuse(at, `has the key ${quote(twice)} twice in one map; remove one`)
    }
    if (yaml.isAlias(node)) {
      const weight =
        anchors.get(node.source) ??
        refuse(
          at,
          `the alias *${node.source} has no finished anchor before it; put text that starts with * in quotes`,
        )
      total += weight.size
      if (++aliases > LIMITS.yamlAliases)
        refuse(at, `has over ${count(LIMITS.yamlAliases)} aliases; split the file`)
      if (total > LIMITS.scenarioFileBytes)
        refuse(at, `its aliases expand to over ${megabytes(LIMITS.scenarioFileBytes)}; use fewer`)
      return weight
    }
    if (node.anchor) anchors.set(node.anchor, undefined)
    const weight = { size: NODE_BYTES, depth: 0 }
    if (yaml.isScalar(node)) weight.size += String(node.value).length
    for (const item of yaml.isCollection(node) ? node.items : []) {
      for (const { size, depth } of (yaml.isPair(item) ? [item.key, item.value] : [item]).map(
        (child) => weigh(child, level + 1),
      )) {
        weight.size += size
        weight.depth = Math.max(weight.depth, depth + 1)
      }
    }
    if (weight.depth > LIMITS.nesting) refuse(at, `${TOO_DEEP}; flatten it`)
    if (node.anchor) anchors.set(node.anchor, weight)
    return weight
  }
  for (const { contents } of documents) weigh(contents, 0)
}
