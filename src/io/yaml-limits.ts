import type { CST, Document } from 'yaml'
import { LIMITS, megabytes, TOO_DEEP } from './limits.js'

type Yaml = typeof import('yaml')
export type Refuse = (offset: number, problem: string) => never

const count = (limit: number): string => limit.toLocaleString('en-US')

function isOverfull(token: CST.Token | undefined): boolean {
  const isMap =
    token?.type === 'block-map' || (token?.type === 'flow-collection' && token.start.source === '{')
  // The parser opens an item before it knows that there will be one.
  return isMap && token.items.length > LIMITS.yamlKeys + 1
}

/** The parser's tokens. It is stopped at a limit, before the memory or the stack runs out. */
export function* boundedTokens(yaml: Yaml, text: string, refuse: Refuse): Generator<CST.Token> {
  const parser = new yaml.Parser()
  let tokens = 0
  for (const lexeme of new yaml.Lexer().lex(text)) {
    yield* parser.next(lexeme)
    const { stack, offset } = parser
    // The document and a scalar are on the stack too.
    if (stack.length > LIMITS.nesting + 2) refuse(offset, `${TOO_DEEP}; flatten it`)
    if (isOverfull(stack.at(-1)))
      refuse(offset, `has a map of over ${count(LIMITS.yamlKeys)} keys; put scenarios in a list`)
    if (++tokens > LIMITS.yamlTokens)
      refuse(offset, `has over ${count(LIMITS.yamlTokens)} tokens; split it, or use JSON Lines`)
  }
  yield* parser.end()
}

interface Weight {
  size: number
  depth: number
}

/** Roughly what one value costs in memory, beside its text. */
const NODE_BYTES = 32

/** Works out, without expanding them, what the aliases and merges of a file would come to. */
export function checkAliases(yaml: Yaml, documents: readonly Document[], refuse: Refuse): void {
  const anchors = new Map<string, Weight | undefined>()
  let aliases = 0
  let total = 0

  function weigh(node: unknown): Weight {
    if (!yaml.isNode(node)) return { size: 0, depth: 0 }
    const at = node.range?.[0] ?? 0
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
        weigh,
      )) {
        weight.size += size
        weight.depth = Math.max(weight.depth, depth + 1)
      }
    }
    if (weight.depth > LIMITS.nesting) refuse(at, `${TOO_DEEP}; flatten it`)
    if (node.anchor) anchors.set(node.anchor, weight)
    return weight
  }
  for (const { contents } of documents) weigh(contents)
}
