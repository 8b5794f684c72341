import type { ASTNode } from '@marcbachmann/cel-js'

// Reads and rewrites the tree of a CEL expression. The library parses and evaluates it.

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return []
  const parts: unknown[] = [node.args].flat(2)
  return parts.filter((part): part is ASTNode => typeof part === 'object')
}

export const nodesIn = (node: ASTNode): ASTNode[] => [node, ...childrenOf(node).flatMap(nodesIn)]

export const sourceOf = ({ input, start, end }: ASTNode): string => input.slice(start, end)

const ACCESSES = ['.', '.?', '[]', '[?]']
const isAccess = ({ op }: ASTNode): boolean => ACCESSES.includes(op)

/** The name that a chain such as `user.cards[0].balance` starts from. */
export function rootOf(node: ASTNode): string | undefined {
  if (node.op === 'id') return node.args
  const [holder] = childrenOf(node)
  return isAccess(node) && holder ? rootOf(holder) : undefined
}

/** Functions of ours that stand in for the library's. See environment.ts. */
const RENAMED: Record<string, string> = { matches: 'matchesSafely', timestamp: 'timestampInUtc' }
/** What looks like a receiver in `cel.bind(...)` is no value. */
const NAMESPACES = ['cel', 'optional']

/**
 * The expression as it is evaluated. Numbers compare whatever their type, even as text, sums are rounded, and
 * whatever is searched or looped over is counted against a limit.
 */
export function rewrite(node: ASTNode): string {
  const list = (nodes: ASTNode[]): string => nodes.map(rewrite).join(', ')
  switch (node.op) {
    case 'value':
    case 'id':
      return sourceOf(node)
    case '.':
    case '.?':
      return `${rewrite(node.args[0])}${node.op}${node.args[1]}`
    case '[]':
    case '[?]':
      return `${rewrite(node.args[0])}${node.op.slice(0, -1)}${rewrite(node.args[1])}]`
    case 'list':
      return `[${list(node.args)}]`
    case 'map':
      return `{${node.args.map(([key, value]) => `${rewrite(key)}: ${rewrite(value)}`).join(', ')}}`
    case 'call':
      return `${RENAMED[node.args[0]] ?? node.args[0]}(${list(node.args[1])})`
    case 'rcall': {
      const [name, receiver, given] = node.args
      const isNamespace = receiver.op === 'id' && NAMESPACES.includes(receiver.args)
      const value = isNamespace ? rewrite(receiver) : `counted(${rewrite(receiver)})`
      return `${value}.${RENAMED[name] ?? name}(${list(given)})`
    }
    case '!_':
    case '-_':
      return `(${node.op[0]}${rewrite(node.args)})`
    case '?:':
      return `(${rewrite(node.args[0])} ? ${rewrite(node.args[1])} : ${rewrite(node.args[2])})`
    default:
      return rewriteBinary(node.op, rewrite(node.args[0]), rewrite(node.args[1]))
  }
}

/** The function of ours that prepares an operator's two sides. See comparison.ts. */
function preparerOf(sign: string): string {
  if (sign === 'in') return 'forMembership'
  if (sign === '==' || sign === '!=') return 'forEquality'
  return /^[<>]/.test(sign) ? 'forOrder' : 'forArithmetic'
}

function rewriteBinary(sign: string, left: string, right: string): string {
  if (sign === '&&' || sign === '||') return `(${left} ${sign} ${right})`
  const sides = `${left}, ${sign === 'in' ? `counted(${right})` : right}`
  const result = `cel.bind(pair, ${preparerOf(sign)}(${sides}), pair[0] ${sign} pair[1])`
  return '+-*/%'.includes(sign) ? `rounded(${result})` : result
}
