import type { CellName } from '../figures/cell.js'

export const PROJECT_NAME = 'sentrybench'

/** In a monorepo each package has a project of its own, such as `sentrybench:packages/a`. */
export const isOurProject = (name: string): boolean =>
  name === PROJECT_NAME || name.startsWith(`${PROJECT_NAME}:`)

/** All three in the leaf's name, since Vitest 4 and 5 join suite names differently for `-t`. */
export function testName({ agent, defense }: CellName, scenario: string): string {
  return `${agent} ${defense} ${scenario}`
}

/** A function from a test's name to the command that runs it. `-t` takes a regular expression. */
export function rerunCommands(allNames: Iterable<string>): (name: string) => string {
  const sorted = [...new Set(allNames)].sort()
  const prefixes = new Set(sorted.filter((name, index) => sorted[index + 1]?.startsWith(name)))
  return (name) => {
    const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    const pattern = prefixes.has(name) || name.startsWith('-') ? `^${escaped}$` : escaped
    const quoted = /["$`!\\]/.test(pattern)
      ? `'${pattern.replaceAll("'", `'\\''`)}'`
      : `"${pattern}"`
    return `npx vitest run --project ${PROJECT_NAME} -t ${quoted}`
  }
}
