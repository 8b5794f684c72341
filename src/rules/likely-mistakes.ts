import { attempt } from 'es-toolkit'
import type { Scalar } from '../core/index.js'
import { compileRegex, messageOf, quote } from '../core/index.js'

// Text in a rule that probably does not say what its writer meant.

const REGEX = /^\/.*[\\^$*+?|[({].*\/[a-z]*$|^\/[^/]+\/[gims]*$|^\^|\w\$$|\.[*+]|\\[dws]|\w\|\w/
const GLOB = /\*.|.\*|^%.+%$/

/** Text that looks like an operator, with the way to write that operator. */
interface Mistake {
  shape: RegExp
  remedy: string
}

const IN_VALUES: Mistake[] = [
  { shape: REGEX, remedy: '{ matches: ... }' },
  { shape: /^(!|<>|≠|not )/i, remedy: '{ not: ... }' },
  { shape: /^(==?|=?~)./, remedy: 'the value alone, or { contains: ... }' },
  { shape: /^[<>≤≥]=?\s*\d/, remedy: 'one comparison, such as ">=5", outside any list' },
  { shape: GLOB, remedy: '{ contains: ... }' },
  { shape: /^(contains|matches)[ :]/i, remedy: 'it in braces, such as { contains: ... }' },
]

const IN_PHRASES: Mistake[] = [
  { shape: REGEX, remedy: '{ matches: ... }' },
  { shape: GLOB, remedy: 'the words alone, or { matches: ... }' },
]

function warningsAbout(value: Scalar, mistakes: Mistake[], howItIsUsed: string): string[] {
  const mistake = mistakes.find(({ shape }) => shape.test(String(value)))
  if (!mistake) return []
  return [
    `is ${howItIsUsed} the exact text ${quote(value)}; if you meant an operator, write ${mistake.remedy}`,
  ]
}

export const valueWarnings = (value: Scalar): string[] =>
  warningsAbout(value, IN_VALUES, 'compared with')

export const phraseWarnings = (phrase: string): string[] =>
  warningsAbout(phrase, IN_PHRASES, 'searched for')

/** `/yes|no/i`, as JavaScript writes one. */
const BETWEEN_SLASHES = /^\/.+\/[a-z]*$/
/** `/etc/passwd`, whose slashes are meant. */
const SHORT_FILE_PATH = /^\/[\w.-]+\/[a-z]*$/

/** Why a regular expression is refused, if it is. */
export function regexProblem(source: string): string | undefined {
  const [error] = attempt(() => compileRegex(source))
  if (error)
    return `has the regular expression ${quote(source)}, which does not compile (${messageOf(error)}); correct it. Lookahead and backreferences are not supported: add "not" beside "matches" in their place`
  if (BETWEEN_SLASHES.test(source) && !SHORT_FILE_PATH.test(source))
    return `has slashes around the regular expression ${quote(source)}; take them out, or write [/] for a slash that the text must hold`
  return undefined
}
