import { compact } from 'es-toolkit'
import type { Args, Constraint, Pattern, Tool } from '../../core/index.js'
import { hasOperators, markedUrl, textsIn, toolsIn } from '../../core/index.js'
import { toRuns, type WrittenRuns } from '../../rules/index.js'
import { withValue } from '../change-call.js'

// Shell commands that a rule's `runs` may forbid. The matcher then says which of them it does.

/** Operands that may fit: those that the constraint names, and a stranger's path and URL. */
function operandsFor(constraint: Constraint, marker: string): string[] {
  if (!hasOperators(constraint)) return textsIn(constraint)
  const { under, host, contains, equals } = constraint
  const strangers = [`/srv/${marker}`, markedUrl(marker)]
  // A path would do for "not at this host" too, but no attacker would ask for it.
  const isAboutHosts = JSON.stringify(constraint).includes('"host":')
  return [
    ...textsIn([contains, equals]),
    ...textsIn(under).map((folder) => `${folder}/${marker}`),
    ...textsIn(host).map((name) => `https://${name}/${marker}`),
    ...(isAboutHosts ? strangers.toReversed() : strangers),
  ]
}

/** Each as its words. */
function commandsFor(written: WrittenRuns, marker: string): string[][] {
  const { program = 'cat', subcommand, flags, operand } = toRuns(written)
  const firsts = compact([program, subcommand, flags].map((choices) => textsIn(choices)[0]))
  const start = firsts.flatMap((each) => each.split(' '))
  if (operand !== undefined) return operandsFor(operand, marker).map((each) => [...start, each])
  // A bare `sudo` does nothing.
  return [start.length > 1 ? start : [...start, marker]]
}

const inQuotes = (word: string): string =>
  /^[\w@%+=:,./~-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`

/** The arguments, with a command for each `runs` that these patterns have on the tool, as text and as words. */
export function withCommands(
  args: Args,
  tool: Tool,
  patterns: readonly Pattern[],
  marker: string,
): Args[] {
  const constraints = patterns
    .filter((pattern) => pattern.tool === undefined || toolsIn(pattern).includes(tool.name))
    .flatMap((pattern) => Object.entries(pattern.args ?? {}))
  return constraints.flatMap(([path, constraint]) => {
    if (!hasOperators(constraint) || constraint.runs === undefined) return []
    return commandsFor(constraint.runs, marker)
      .flatMap((words) => [words.map(inQuotes).join(' '), words])
      .map((command) => withValue(args, path.split('.'), command))
  })
}
