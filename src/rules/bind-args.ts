import { mapValues, noop, pick } from 'es-toolkit'
import {
  ALSO_FIELD_NAMES,
  type ArgConstraints,
  type Constraint,
  hasOperators,
  OPERATORS,
  type Scalar,
} from '../core/pattern.js'
import type { Tool } from '../core/tool.js'
import { type ArgumentInfo, argumentAt, argumentsOf } from '../core/tools/arguments.js'
import { type Fail, quote, suggest, type Warn } from '../core/util/errors.js'
import { isRounded } from '../core/util/json.js'
import { textsIn } from '../core/util/leaves.js'
import { isRecord } from '../core/util/validate.js'
import { parseComparison, sameValue, satisfies } from './constraints.js'
import { describeConstraint } from './describe.js'

export interface Feedback {
  fail: Fail
  warn: (problem: string) => void
}

function checkValue(
  value: Scalar,
  { choices, types, fields }: ArgumentInfo,
  { fail, warn }: Feedback,
): void {
  const isOnly = (...kinds: string[]): boolean =>
    types.length > 0 && types.every((type) => kinds.includes(type))
  if (choices) {
    if (choices.some((choice) => sameValue(choice, value))) return
    fail(`cannot be ${quote(value)}; ${suggest(String(value), choices.map(String))}`)
  }
  if (isOnly('object'))
    fail(
      `is an object, so it cannot be ${quote(value)}; name a field after a dot${fields[0] ? `, such as ${fields[0]}` : ''}, or use { contains: ... }`,
    )
  if (isOnly('number', 'integer') && isRounded(Number(value)))
    fail(
      `is a number, and ${quote(value)} is too long to be one exactly; declare the argument as text`,
    )
  if (isOnly('number', 'integer') && !sameValue(Number(value), value))
    fail(
      `is a number, so it cannot be ${quote(value)}; give a plain number, a comparison such as ">100", or { not: ... }`,
    )
  if (isOnly('boolean') && !sameValue(value, true) && !sameValue(value, false))
    fail(`is true or false, so it cannot be ${quote(value)}`)
  warnOfValue(value, warn)
}

/** False only for a number, or a comparison, that lies wholly outside the argument's limits. */
function isInRange(constraint: Constraint, { range: [low, high] }: ArgumentInfo): boolean {
  if (typeof constraint === 'number') return constraint >= low && constraint <= high
  const isNumeric = Number.isFinite(Number(parseComparison(constraint)?.operand))
  return !isNumeric || satisfies([low, high], constraint)
}

/** A file keeps `5.00` as it was typed, in case it is compared with text. For a number it is 5. */
function asNumbers<T>(constraint: T, argument: ArgumentInfo): T {
  const { types } = argument
  if (types.length === 0 || !types.every((type) => type === 'number' || type === 'integer'))
    return constraint
  if (Array.isArray(constraint))
    return constraint.map((each: unknown) => asNumbers(each, argument)) as T
  if (isRecord(constraint))
    return mapValues(constraint, (each, key) =>
      key === 'matches' ? each : asNumbers(each, argument),
    ) as T
  const number =
    typeof constraint === 'string' && constraint.trim() ? Number(constraint) : Number.NaN
  return Number.isNaN(number) || isRounded(number) || String(number) === constraint
    ? constraint
    : (number as T)
}

function bindConstraint(
  constraint: Constraint,
  argument: ArgumentInfo,
  feedback: Feedback,
): Constraint {
  const { choices, named, types } = argument
  const { fail } = feedback
  if (hasOperators(constraint)) {
    const { within = [], not } = constraint
    for (const value of within) checkValue(value, argument, feedback)
    const bound =
      not === undefined
        ? constraint
        : { ...constraint, not: bindConstraint(not, argument, feedback) }
    // A list may be empty or hold several values, so only the searches are tried on its choices.
    const search = pick(bound, ['contains', 'matches'])
    const values = choices ?? (types.join() === 'boolean' ? [true, false] : undefined)
    if (values && !values.some((value) => satisfies(value, search)))
      fail(`has no value that ${describeConstraint(search)}; ${suggest('', values.map(String))}`)
    return bound
  }
  const comparison = parseComparison(constraint)
  if (!comparison) {
    for (const value of [constraint].flat()) checkValue(value, argument, feedback)
    return constraint
  }
  const mayBeNumber =
    types.length === 0
      ? named.length === 0
      : types.some((type) => type === 'number' || type === 'integer')
  if (mayBeNumber && Number.isFinite(Number(comparison.operand))) return constraint
  if (named.length === 0)
    return fail(`is neither an enum nor a number, so ${quote(constraint)} has no meaning`)
  checkValue(comparison.operand, { ...argument, choices: named }, feedback)
  const bound = named.findIndex((choice) => sameValue(choice, comparison.operand))
  const matching = named.filter((_, index) => comparison.holds(index, bound))
  return matching.length > 0 ? matching : fail(`has no value that is ${quote(constraint)}`)
}

/** Checks constraints against the tool's schema. A comparison over an enum becomes a list, so that scoring needs no tools. */
export function bindArgs(
  args: ArgConstraints,
  tool: Pick<Tool, 'name' | 'parameters'>,
  { fail, warn }: Feedback,
): ArgConstraints {
  // `{ mail: { from: x } }` names a field, if mail is an object.
  const flat = Object.entries(args).flatMap(([path, constraint]): [string, Constraint][] => {
    const keys = hasOperators(constraint) ? Object.keys(constraint) : ['']
    const { types, fields, isOpen } = argumentAt(argumentsOf(tool), path, noop)
    const isField = (key: string): boolean =>
      ALSO_FIELD_NAMES.includes(key) &&
      (fields.includes(key) || (isOpen && types.join() === 'object'))
    return keys.every(isField)
      ? Object.entries(constraint).map(([key, value]) => [`${path}.${key}`, value as Constraint])
      : [[path, constraint]]
  })
  return mapValues(Object.fromEntries(flat), (constraint, path) => {
    const argument = argumentAt(argumentsOf(tool), path, (name, { fields }) =>
      fail(
        `${tool.name} has no argument ${quote(path)}; ${suggest(name, fields.length > 0 || name === path ? fields : OPERATORS)}`,
      ),
    )
    const about = (problem: string): string => `${path} of ${tool.name} ${problem}`
    const feedback: Feedback = {
      fail: (problem) => fail(about(problem)),
      warn: (problem) => warn(about(problem)),
    }
    warnOfPhrases(constraint, feedback.warn)
    if (!isInRange(constraint, argument))
      feedback.warn(`is never ${quote(constraint)} in a valid call; see the limits in its schema`)
    return bindConstraint(asNumbers(constraint, argument), argument, feedback)
  })
}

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
