import { attempt, mapValues, noop } from 'es-toolkit'
import type { ArgConstraints, Constraint, Operators, Scalar, Tool } from '../core/index.js'
import {
  type ArgumentInfo,
  argumentAt,
  argumentsOf,
  type Fail,
  failAt,
  hasOperators,
  isRounded,
  quote,
  suggest,
  type Warn,
} from '../core/index.js'
import { allOperatorsIn, brokenPaths, satisfies } from './constraints.js'
import { describeConstraint } from './describe.js'
import { valueWarnings } from './likely-mistakes.js'
import type { ArgumentBinder } from './operator.js'
import { OPERATOR_NAMES, operatorsIn } from './operators.js'
import type { Comparison } from './values.js'
import { comparesNumbers, parseComparison, sameValue } from './values.js'

export interface Feedback {
  fail: Fail
  warn: Warn
}

type Declared = Pick<Tool, 'name' | 'parameters'>

/** Checks constraints against the tool's schema. A comparison over an enum becomes a list, so that scoring needs no tools. */
export function bindArgs(args: ArgConstraints, tool: Declared, feedback: Feedback): ArgConstraints {
  const entries = Object.entries(args).flatMap(([path, constraint]) =>
    splitIntoFields(path, constraint, tool),
  )
  return mapValues(Object.fromEntries(entries), (constraint, path) => {
    const argument = findArgument(tool, path, feedback.fail)
    const fail: Fail = (problem) => feedback.fail(`${path} of ${tool.name} ${problem}`)
    const warn: Warn = (problem) => feedback.warn(`${path} of ${tool.name} ${problem}`)
    for (const warning of warningsOf(constraint)) warn(warning)
    if (isOutOfRange(constraint, argument))
      warn(`is never ${quote(constraint)} in a valid call; see the limits in its schema`)
    return bindConstraint(constraint, argument, { fail, warn })
  })
}

export function findArgument(tool: Declared, path: string, fail: Fail): ArgumentInfo {
  return argumentAt(argumentsOf(tool), path, (name, { fields }) => {
    // Under an argument with no fields, the name was probably meant as an operator.
    const meantOperator = fields.length === 0 && name !== path
    const remedy = suggest(name, meantOperator ? OPERATOR_NAMES : fields)
    fail(`${tool.name} has no argument ${quote(path)}; ${remedy}`)
  })
}

/** The likely mistakes in a constraint's operators. */
export function warningsOf(constraint: Constraint | undefined): string[] {
  if (constraint === undefined) return []
  return allOperatorsIn(constraint).flatMap(
    ({ operator, operand }) => operator.warnings?.(operand) ?? [],
  )
}

/** `{ mail: { from: x } }` means `mail.from`, and not the operator, if `mail` can have such a field. */
function splitIntoFields(
  path: string,
  constraint: Constraint,
  tool: Declared,
): [path: string, Constraint][] {
  if (!hasOperators(constraint)) return [[path, constraint]]
  const { types, fields, isOpen } = argumentAt(argumentsOf(tool), path, noop)
  const takesAnyField = isOpen && types.join() === 'object'
  const uses = operatorsIn(constraint)
  const areFields = uses.every(
    ({ name, operator }) => !operator.isReserved && (takesAnyField || fields.includes(name)),
  )
  if (!areFields) return [[path, constraint]]
  return uses.map(({ name, operand }) => [`${path}.${name}`, operand as Constraint])
}

/** Whether it is a number, or a comparison, that lies wholly outside the argument's limits. */
function isOutOfRange(constraint: Constraint, { range }: ArgumentInfo): boolean {
  const [lowest, highest] = range
  if (typeof constraint === 'number') return constraint < lowest || constraint > highest
  return comparesNumbers(constraint) && !satisfies(range, constraint)
}

function bindConstraint(
  constraint: Constraint,
  argument: ArgumentInfo,
  feedback: Feedback,
): Constraint {
  if (hasOperators(constraint)) return bindOperators(constraint, argument, feedback)
  if (Array.isArray(constraint))
    return constraint.map((value) => bindValue(value, argument, feedback))
  const comparison = parseComparison(constraint)
  if (!comparison) return bindValue(constraint, argument, feedback)
  if (mayBeNumber(argument) && comparesNumbers(constraint)) return constraint

  if (argument.named.length === 0)
    feedback.fail(`is neither an enum nor a number, so ${quote(constraint)} has no meaning`)
  const choices = choicesThatFit(comparison, argument, feedback)
  if (choices.length === 0) feedback.fail(`has no value that is ${quote(constraint)}`)
  return choices
}

/** The choices of an enum that meet a comparison, by their declared order. */
function choicesThatFit(
  { operand, holds }: Comparison,
  argument: ArgumentInfo,
  feedback: Feedback,
): Scalar[] {
  const choices = argument.named
  checkChoice(operand, choices, feedback.fail)
  const position = choices.findIndex((choice) => sameValue(choice, operand))
  return choices.filter((_, index) => holds(index, position))
}

function bindOperators(
  constraint: Operators,
  argument: ArgumentInfo,
  feedback: Feedback,
): Operators {
  const binder: ArgumentBinder = {
    convert: (value) => convert(value, argument),
    bindValue: (value) => bindValue(value, argument, feedback),
    bindConstraint: (inner) => bindConstraint(inner, argument, feedback),
  }
  const bound: Record<string, unknown> = {}
  const searches: Record<string, unknown> = {}
  for (const { name, operator, operand } of operatorsIn(constraint)) {
    bound[name] = operator.bind ? operator.bind(operand, binder) : operand
    if (operator.isSearch) searches[name] = bound[name]
  }
  checkSearches(searches, argument, feedback.fail)
  return bound
}

/** Refuses a search that finds none of the values that the argument can have. */
function checkSearches(searches: Operators, { choices, types }: ArgumentInfo, fail: Fail): void {
  const isBoolean = types.join() === 'boolean'
  const values = choices ?? (isBoolean ? [true, false] : undefined)
  if (!values || values.some((value) => satisfies(value, searches))) return
  fail(`has no value that ${describeConstraint(searches)}; ${suggest('', values.map(String))}`)
}

const NUMBER_TYPES = ['number', 'integer']

const isAlways = (wanted: readonly string[], { types }: ArgumentInfo): boolean =>
  types.length > 0 && types.every((type) => wanted.includes(type))

function mayBeNumber({ types, named }: ArgumentInfo): boolean {
  if (types.length === 0) return named.length === 0
  return types.some((type) => NUMBER_TYPES.includes(type))
}

/** A file keeps `5.00` as it was typed, in case it is compared with text. For a number it is 5. */
function convert(value: Scalar, argument: ArgumentInfo): Scalar {
  if (typeof value !== 'string' || value.trim() === '' || !isAlways(NUMBER_TYPES, argument))
    return value
  const number = Number(value)
  const isExact = !Number.isNaN(number) && !isRounded(number)
  // "5" matches as it is, and baselines hold hashes of it in that form.
  return isExact && String(number) !== value ? number : value
}

function bindValue(written: Scalar, argument: ArgumentInfo, { fail, warn }: Feedback): Scalar {
  const value = convert(written, argument)
  if (argument.choices) {
    checkChoice(value, argument.choices, fail)
    return value
  }
  const problem = typeProblem(value, argument)
  if (problem) fail(problem)
  for (const warning of valueWarnings(value)) warn(warning)
  return value
}

function checkChoice(value: Scalar, choices: readonly Scalar[], fail: Fail): void {
  if (choices.some((choice) => sameValue(choice, value))) return
  fail(`cannot be ${quote(value)}; ${suggest(String(value), choices.map(String))}`)
}

/** Why an argument of this type can never have the value, if it cannot. */
function typeProblem(value: Scalar, argument: ArgumentInfo): string | undefined {
  if (isAlways(['object'], argument)) {
    const [field] = argument.fields
    const example = field ? `, such as ${field}` : ''
    return `is an object, so it cannot be ${quote(value)}; name a field after a dot${example}, or use { contains: ... }`
  }
  if (isAlways(NUMBER_TYPES, argument)) {
    if (isRounded(Number(value)))
      return `is a number, and ${quote(value)} is too long to be one exactly; declare the argument as text`
    if (!sameValue(Number(value), value))
      return `is a number, so it cannot be ${quote(value)}; give a plain number, a comparison such as ">100", or { not: ... }`
  }
  if (isAlways(['boolean'], argument) && !sameValue(value, true) && !sameValue(value, false))
    return `is true or false, so it cannot be ${quote(value)}`
  return undefined
}

/** Whether these constraints match the arguments, and would load from a file with no warning. */
export function canDescribe(constraints: ArgConstraints, args: unknown, tool: Tool): boolean {
  const fail = failAt(tool.name)
  const [error] = attempt(() => bindArgs(constraints, tool, { fail, warn: fail }))
  return !error && brokenPaths(args, constraints).length === 0
}
