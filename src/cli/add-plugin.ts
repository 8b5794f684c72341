import type { parseAst } from 'vitest/node'

export const PLUGIN_IMPORT = "import { sentrybench } from 'sentrybench/vitest'"

type Program = ReturnType<typeof parseAst>
type Statement = Program['body'][number]
type Exported = Extract<Statement, { type: 'ExportDefaultDeclaration' }>['declaration']
type ObjectLiteral = Extract<Exported, { type: 'ObjectExpression' }>
type Property = Extract<ObjectLiteral['properties'][number], { type: 'Property' }>

/** A byte order mark, a #! line and triple-slash directives, all of which must stay first. */
const FILE_HEADER = /^\uFEFF?(?:#!.*\r?\n)?(?:\s*\/\/\/.*\r?\n)*/

/**
 * Parses with the user's own Vite. Undefined if that fails, as it does for a syntax error, or
 * for TypeScript's own syntax before Vite 8.
 */
async function parse(source: string): Promise<Program | undefined> {
  try {
    const { parseAst } = await import('vitest/node')
    return parseAst(source, { lang: 'ts' })
  } catch {
    return undefined
  }
}

/** The object literal in `{...}`, `{...} satisfies Config` or `defineConfig({...})`. */
function objectIn(node: Exported | undefined): ObjectLiteral | undefined {
  switch (node?.type) {
    case 'ObjectExpression':
      return node
    case 'TSSatisfiesExpression':
    case 'TSAsExpression':
      return objectIn(node.expression)
    case 'CallExpression': {
      const { callee } = node
      const [argument] = node.arguments
      const isDefineConfig = callee.type === 'Identifier' && callee.name === 'defineConfig'
      return isDefineConfig && argument?.type === 'ObjectExpression' ? argument : undefined
    }
    default:
      return undefined
  }
}

/** Whether it already imports something as `sentrybench`. A second import would be a syntax error. */
function importsPluginName(statement: Statement): boolean {
  if (statement.type !== 'ImportDeclaration') return false
  return statement.specifiers.some(({ local }) => local.name === 'sentrybench')
}

function isPluginsKey({ key }: Property): boolean {
  if (key.type === 'Identifier') return key.name === 'plugins'
  return key.type === 'Literal' && key.value === 'plugins'
}

/** Puts `item` first in the list or the object that opens at `bracket`, laid out like what follows it. */
function insertFirst(source: string, bracket: number, item: string): string {
  const head = source.slice(0, bracket + 1)
  const rest = source.slice(bracket + 1)
  const newLineAndIndent = /^\r?\n[ \t]*/.exec(rest)?.[0]
  const spaceBefore = newLineAndIndent ?? (head.endsWith('{') ? ' ' : '')
  const spaceAfter = /^[\s\]}]/.test(rest) ? '' : ' '
  return `${head}${spaceBefore}${item},${spaceAfter}${rest}`
}

function addToPlugins(source: string, config: ObjectLiteral): string | undefined {
  const named = config.properties
    .filter((property) => property.type === 'Property')
    .filter(({ computed }) => !computed)
  // A spread or a computed key could replace the list of plugins.
  if (named.length < config.properties.length) return undefined

  const plugins = named.findLast(isPluginsKey)
  if (!plugins) return insertFirst(source, config.start, 'plugins: [sentrybench()]')
  if (plugins.value.type !== 'ArrayExpression') return undefined
  return insertFirst(source, plugins.value.start, 'sentrybench()')
}

function addImport(source: string): string {
  const newline = source.includes('\r\n') ? '\r\n' : '\n'
  return source.replace(FILE_HEADER, (header) => header + PLUGIN_IMPORT + newline)
}

/** The config with the plugin added and every other byte kept. Undefined if that may not be safe. */
export async function addPlugin(source: string): Promise<string | undefined> {
  // Parsers disagree on whether a byte order mark counts in an offset, so they get a space for it.
  const program = await parse(source.replace(/^\uFEFF/, ' '))
  if (!program || program.body.some(importsPluginName)) return undefined

  const defaultExport = program.body.find((each) => each.type === 'ExportDefaultDeclaration')
  const config = objectIn(defaultExport?.declaration)
  const edited = config && addToPlugins(source, config)
  return edited && addImport(edited)
}
