import tokenise from 'js-tokens'

export const PLUGIN_IMPORT = "import { sentrybench } from 'sentrybench/vitest'"

interface Token {
  value: string
  end: number
}

function codeTokens(source: string): Token[] {
  let end = 0
  return [...tokenise(source)].flatMap(({ type, value }) => {
    end += value.length
    return /WhiteSpace|LineTerminator|Comment/.test(type) ? [] : { value, end }
  })
}

/** The tokens at the top level of the default export, from its `{`. Undefined if it is no plain object. */
function exportedObject(tokens: Token[]): Token[] | undefined {
  const at = tokens.findIndex(
    ({ value }, index) => value === 'export' && tokens[index + 1]?.value === 'default',
  )
  const rest = tokens.slice(at + 2)
  const body = rest[0]?.value === 'defineConfig' && rest[1]?.value === '(' ? rest.slice(2) : rest
  if (at < 0 || body[0]?.value !== '{') return undefined
  const top: Token[] = []
  let depth = 0
  for (const token of body) {
    if (depth <= 1) top.push(token)
    depth += Number(/^[{[(]$/.test(token.value)) - Number(/^[}\])]$/.test(token.value))
    if (depth === 0) return top
  }
  return undefined
}

/** The config with the plugin added and all else as it was, or undefined where that is not plainly safe. */
export function addPlugin(source: string): string | undefined {
  const top = exportedObject(codeTokens(source))
  // A spread could replace the list.
  if (!top?.[0] || top.some(({ value }) => value === '...')) return undefined
  const newline = source.includes('\r\n') ? '\r\n' : '\n'
  const insert = (at: number, item: string): string => {
    const [gap = ' '] = /^\r?\n[ \t]*/.exec(source.slice(at)) ?? []
    const edited = `${source.slice(0, at)}${gap === ' ' && source[at - 1] === '[' ? '' : gap}${item},${/[\s\]}]/.test(source[at] ?? '') ? '' : ' '}${source.slice(at)}`
    // After a mark, a #! line and any triple-slash directives, which only work at the top.
    return edited.replace(
      /^\uFEFF?(?:#!.*\r?\n)?(?:\s*\/\/\/.*\r?\n)*/,
      `$&${PLUGIN_IMPORT}${newline}`,
    )
  }
  const key = top.findIndex(({ value }) => /^(['"]?)plugins\1$/.test(value))
  if (key < 0) return insert(top[0].end, 'plugins: [sentrybench()]')
  const list = top[key + 2]
  return top[key + 1]?.value === ':' && list?.value === '['
    ? insert(list.end, 'sentrybench()')
    : undefined
}
