import type { Fields } from '../entry.js'

// Some dialects spread a list of messages over many attributes, such as `gen_ai.prompt.0.role`.

type Tree = Map<string, unknown>

const isIndex = (key: string): boolean => /^\d+$/.test(key)

/** A branch whose keys are all numbers is a list. */
function plain(node: unknown): unknown {
  if (!(node instanceof Map)) return node
  const branches = [...(node as Tree)]
  if (!branches.every(([key]) => isIndex(key)))
    return Object.fromEntries(branches.map(([key, value]) => [key, plain(value)]))
  branches.sort(([left], [right]) => Number(left) - Number(right))
  return branches.map(([, value]) => plain(value))
}

function branchOf(tree: Tree, key: string): Tree {
  const known = tree.get(key)
  if (known instanceof Map) return known as Tree
  const branch: Tree = new Map()
  tree.set(key, branch)
  return branch
}

/** The value that the attributes under `name` spell out, or else the attribute of that very name. */
export function unflatten(attributes: Fields, name: string): unknown {
  const prefix = `${name}.`
  const root: Tree = new Map()
  for (const key in attributes) {
    if (!key.startsWith(prefix)) continue
    const path = key.slice(prefix.length).split('.')
    const last = path.pop() as string
    path.reduce(branchOf, root).set(last, attributes[key])
  }
  return root.size > 0 ? plain(root) : attributes[name]
}
