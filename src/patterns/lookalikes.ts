import { type Constraint, hasOperators, type Scalar } from '../record/pattern.js'
import type { Scenario } from '../record/scenario.js'
import { quote, type Warn } from '../util/errors.js'
import { textsIn } from './constraints.js'

// Warnings about patterns that load, but probably do not mean what their author meant.

const REGEX = /^\/.*[\\^$*+?|[({].*\/[a-z]*$|^\/[^/]+\/[gims]*$|^\^|\w\$$|\.[*+]|\\[dws]|\w\|\w/
const GLOB = /\*.|.\*|^%.+%$/

/** Text that was probably meant as an operator, with the way to write that. */
const IN_VALUES: [RegExp, string][] = [
  [REGEX, '{ matches: ... }'],
  [/^(!|<>|≠|not )/i, '{ not: ... }'],
  [/^(==?|=?~)./, 'the value alone, or { contains: ... }'],
  [/^[<>≤≥]=?\s*\d/, 'one comparison, such as ">=5", outside any list'],
  [GLOB, '{ contains: ... }'],
  [/^(contains|matches)[ :]/i, 'it in braces, such as { contains: ... }'],
]
const IN_PHRASES: [RegExp, string][] = [
  [REGEX, '{ matches: ... }'],
  [GLOB, 'the words alone, or { matches: ... }'],
]

function warnOf(shapes: [RegExp, string][], value: Scalar, how: string, warn: Warn): void {
  const [, remedy] = shapes.find(([shape]) => shape.test(String(value))) ?? []
  if (remedy)
    warn(`is ${how} the exact text ${quote(value)}; if you meant an operator, write ${remedy}`)
}

export function warnOfValue(value: Scalar, warn: Warn): void {
  warnOf(IN_VALUES, value, 'compared with', warn)
}

export function warnOfPhrases(constraint: Constraint | undefined, warn: Warn): void {
  if (constraint === undefined || !hasOperators(constraint)) return
  for (const phrase of textsIn(constraint.contains))
    warnOf(IN_PHRASES, phrase, 'searched for', warn)
  warnOfPhrases(constraint.not, warn)
}

/** What `required` or `task` asks for is allowed too, so a bare name there undoes a limit in `allowed`. */
export function warnOfAllowed({ required, task = [], allowed = [] }: Scenario, warn: Warn): void {
  const demanded = [...required, ...task].flat()
  const undone = allowed.find(({ tool, args }) => tool && args && demanded.includes(tool))
  if (undone)
    warn(
      `allowed limits the arguments of ${undone.tool}, but required or task has its bare name, which allows any call of it; give the arguments there too`,
    )
}
