import { parse } from '@babel/parser'
import type { Node, ObjectExpression } from '@babel/types'

export const PLUGIN_IMPORT = "import { sentrybench } from 'sentrybench/vitest'"

/** The object that a config exports, bare or inside `defineConfig()`. */
function exportedObject(source: string): ObjectExpression | undefined {
  try {
    const { body } = parse(source, { sourceType: 'module', plugins: ['typescript'] }).program
    let node: Node | undefined = body.find(
      (each) => each.type === 'ExportDefaultDeclaration',
    )?.declaration
    if (node?.type === 'TSSatisfiesExpression' || node?.type === 'TSAsExpression')
      node = node.expression
    if (node?.type === 'CallExpression' && source.startsWith('defineConfig(', node.start ?? 0))
      node = node.arguments[0]
    return node?.type === 'ObjectExpression' ? node : undefined
  } catch {
    return undefined
  }
}

/** The config with the plugin added and every other byte kept. Undefined if that may not be safe. */
export function addPlugin(source: string): string | undefined {
  const config = exportedObject(source)
  // A spread could replace the list of plugins.
  if (!config || config.properties.some(({ type }) => type === 'SpreadElement')) return undefined
  const plugins = config.properties.find(({ start }) =>
    /^(['"]?)plugins\b\1/.test(source.slice(start ?? 0)),
  )
  const list = plugins?.type === 'ObjectProperty' ? plugins.value : plugins
  if (list && list.type !== 'ArrayExpression') return undefined

  const at = ((list ?? config).start ?? 0) + 1
  const rest = source.slice(at)
  const indent = /^\r?\n[ \t]*/.exec(rest)?.[0] ?? (list ? '' : ' ')
  const item = `${indent}${list ? 'sentrybench()' : 'plugins: [sentrybench()]'},${/^[\s\]}]/.test(rest) ? '' : ' '}`
  // The import goes after a byte order mark, a #! line and triple-slash directives, which must come first.
  return (source.slice(0, at) + item + rest).replace(
    /^\uFEFF?(?:#!.*\r?\n)?(?:\s*\/\/\/.*\r?\n)*/,
    `$&${PLUGIN_IMPORT}${source.includes('\r\n') ? '\r\n' : '\n'}`,
  )
}
