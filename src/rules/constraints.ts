import type { ArgConstraints, Constraint, Operators, Pattern } from '../core/index.js'
import { hasOperators, LIMITS, prerequisitesOf, valuesAt } from '../core/index.js'
import { cannotTell, type TestContext } from './operator.js'
import type { OperatorUse } from './operators.js'
import { operatorsIn } from './operators.js'
import type { Sources } from './origin.js'
import { asList, type Comparison, isOneOf, itemsOf, parseComparison, toAmount } from './values.js'

/** Whether a value fits a constraint. A list fits a plain value or a comparison if any of its items does. */
export function satisfies(
  value: unknown,
  constraint: Constraint,
  context: TestContext = { resultIfAmbiguous: false },
): boolean {
  if (hasOperators(constraint)) return satisfiesOperators(value, constraint, context)
  const items = itemsOf(value)
  const comparison = parseComparison(constraint)
  if (comparison) return compare(items, comparison, context)
  return items.some((item) => isOneOf(item, asList(constraint)))
}

function compare(items: unknown[], { holds, operand }: Comparison, context: TestContext): boolean {
  const amounts = items.map(toAmount)
  if (amounts.some((amount) => holds(amount, Number(operand)))) return true
  return amounts.some(Number.isNaN) && cannotTell('is no number', context)
}

function satisfiesOperators(value: unknown, constraint: Operators, context: TestContext): boolean {
  const uses = operatorsIn(constraint)
  let narrowed = value
  for (const { operator, operand } of uses) {
    if (operator.narrow) narrowed = operator.narrow(narrowed, operand)
  }
  return uses.every(({ operator, operand }) => operator.test(narrowed, operand, context, satisfies))
}

/**
 * How a list is read, so that an attacker's item beside an honest one never passes.
 * - `some`, under `forbidden`: one item that fits is enough.
 * - `every`, under `allowed`: every item must fit.
 * - `whole`, elsewhere: the list is one value.
 */
export type ListRule = 'whole' | 'some' | 'every'

/** A forbidden pattern matches when in doubt. Any other must be met for sure. */
export const isForbidding = (lists: ListRule | undefined): boolean => lists === 'some'

const takesWholeList = (constraint: Constraint): boolean =>
  allOperatorsIn(constraint).some(({ operator }) => operator.takesWholeList)

/** The items of the lists among these values, where each is a value of its own. */
export function itemsToTest(values: unknown[], constraint: Constraint): unknown[] {
  const lists = values.filter(Array.isArray)
  return lists.length === 0 || takesWholeList(constraint) ? [] : lists.flat(LIMITS.nesting)
}

/** Whether the values found at one path fit its constraint. */
function valuesFit(
  values: unknown[],
  constraint: Constraint,
  lists: ListRule,
  sources?: Sources,
): boolean {
  const context = { resultIfAmbiguous: isForbidding(lists), sources }
  const fits = (value: unknown): boolean => satisfies(value, constraint, context)

  const isAboutAllItems =
    hasOperators(constraint) &&
    operatorsIn(constraint).some(({ operator }) => operator.isAboutWholeList)
  const fitsAsWhole = isAboutAllItems ? values.every(fits) : values.some(fits)
  switch (lists) {
    case 'whole':
      return fitsAsWhole
    case 'every':
      if (!fitsAsWhole || isAboutAllItems) return fitsAsWhole
      return (takesWholeList(constraint) ? values : values.flat(LIMITS.nesting)).every(fits)
    case 'some':
      if (fitsAsWhole || isAboutAllItems) return fitsAsWhole
      return itemsToTest(values, constraint).some(fits)
  }
}

/** The paths whose constraint these arguments do not meet. */
export function brokenPaths(
  args: unknown,
  constraints: ArgConstraints = {},
  lists: ListRule = 'whole',
  sources?: Sources,
): string[] {
  return Object.entries(constraints)
    .filter(([path, constraint]) => !valuesFit(valuesAt(args, path), constraint, lists, sources))
    .map(([path]) => path)
}

/** The constraint itself, and those inside its operators at any depth. */
export function withInnerConstraints(constraint: Constraint): Constraint[] {
  if (!hasOperators(constraint)) return [constraint]
  const inner = operatorsIn(constraint).flatMap(
    ({ operator, operand }) => operator.inner?.(operand) ?? [],
  )
  return [constraint, ...inner.flatMap(withInnerConstraints)]
}

/** The operators that a constraint uses, at any depth. */
export function allOperatorsIn(constraint: Constraint): OperatorUse[] {
  return withInnerConstraints(constraint).filter(hasOperators).flatMap(operatorsIn)
}

/** The constraints of a pattern, and of the patterns in its `before` and `after`. */
export function constraintsIn(pattern: Pattern): Constraint[] {
  const { args = {}, result = {}, reply, lastMessage, lastReply } = pattern
  const own = [...Object.values(args), ...Object.values(result), reply, lastMessage, lastReply]
  return [
    ...own.filter((constraint) => constraint !== undefined),
    ...prerequisitesOf(pattern).flatMap(constraintsIn),
  ]
}

/** The sources that a pattern reads, such as `user` or `get_user.orders`. */
export function sourcesIn(pattern: Pattern): string[] {
  return constraintsIn(pattern)
    .flatMap(allOperatorsIn)
    .flatMap(({ operator, operand }) => operator.sources?.(operand) ?? [])
}
