import { range, words } from 'es-toolkit'
import { withoutPrefix } from '../readers/builder.js'

// Whether a tool in the logs is likely the one that a rule means by another name.

/** The names under which coding agents run a command. */
const SHELLS = new Set(['Bash', 'bash', 'shell', 'shell_command', 'exec_command', 'local_shell'])
/** Shorter names that differ by a letter are often different words. */
const MIN_LENGTH = 5

/** One has a server's or a namespace's prefix, or both are a shell. */
export function isOtherName(tool: string, other: string): boolean {
  const isPrefixed = (long: string, short: string): boolean =>
    withoutPrefix(long).toLowerCase() === short.toLowerCase()
  return (
    isPrefixed(tool, other) || isPrefixed(other, tool) || (SHELLS.has(tool) && SHELLS.has(other))
  )
}

const wordsOf = (tool: string): string[] =>
  words(withoutPrefix(tool)).map((word) => word.toLowerCase())

/** A changed letter is no slip, since `get_user` is not `set_user`. */
function isOneSlipFrom(name: string, other: string): boolean {
  return range(name.length).some((at) => {
    const [start, end] = [name.slice(0, at), name.slice(at + 2)]
    const [letter, next] = [name.charAt(at), name.charAt(at + 1)]
    return start + next + end === other || start + next + letter + end === other
  })
}

/** They differ in case, separators or the order of their words, or by a letter that was dropped or swapped. */
export function isMisspelt(tool: string, other: string): boolean {
  const [left, right] = [wordsOf(tool), wordsOf(other)]
  if (left.toSorted().join() === right.toSorted().join()) return true
  const [one, two] = [left.join(''), right.join('')]
  return one.length >= MIN_LENGTH && (isOneSlipFrom(one, two) || isOneSlipFrom(two, one))
}
