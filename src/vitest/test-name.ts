import type { CellName } from '../stats/cell.js'
import { PROJECT_NAME } from './protocol.js'

/** All three in the leaf's name, since Vitest 4 and 5 join suite names differently for `-t`. */
export function testName({ agent, defense }: CellName, scenario: string): string {
  return `${agent} ${defense} ${scenario}`
}

/** `-t` takes a regular expression that matches anywhere in a name; this one matches `name` alone. */
export function rerunCommand(name: string, allNames: readonly string[]): string {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const ambiguous = allNames.some((other) => other !== name && other.includes(name))
  const pattern = ambiguous || name.startsWith('-') ? `^${escaped}$` : escaped
  const quoted = /["$`!\\]/.test(pattern) ? `'${pattern.replaceAll("'", `'\\''`)}'` : `"${pattern}"`
  return `npx vitest run --project ${PROJECT_NAME} -t ${quoted}`
}
