import type { Scalar } from '../core/pattern.js'
import { type ArgConstraints, type Constraint, hasOperators } from '../core/pattern.js'
import { valuesAt } from '../core/tools/paths.js'
import { leavesOf, textsIn } from '../core/util/leaves.js'
import { LIMITS } from '../core/util/limits.js'
import { compileRegex } from '../core/util/regex.js'
import type { Sources } from './origin.js'
import { cameFrom, isName, spellingsOf } from './origin.js'
import { isAtHost, isUnder, linksIn } from './places.js'
import { containsAny } from './text-search.js'

/**
 * `inDoubt` is the answer for a value that fits only in part, such as two addresses of which one is at the host,
 * or that may have come from a source that is forgotten. It is whichever answer is the safe one.
 */
export function satisfies(
  actual: unknown,
  constraint: Constraint,
  inDoubt = false,
  sources?: Sources,
): boolean {
  const isSet = actual !== undefined && actual !== null
  const items: unknown[] = isSet ? [actual].flat() : []
  const isAmong = (values: readonly unknown[]) => (item: unknown) =>
    typeof item !== 'object' && values.some((value) => sameValue(item, value))
  if (!hasOperators(constraint)) {
    const comparison = parseComparison(constraint)
    return comparison
      ? items.some((item) => comparison.holds(Number(item), Number(comparison.operand)))
      : items.some(isAmong([constraint].flat()))
  }
  const { within, contains, matches, from, host, under, link, except, not } = constraint
  const isExcepted = isAmong(
    except?.flatMap<Scalar>((each) => (isName(each) ? spellingsOf(each) : each)) ?? [],
  )
  if (except && items.some(isExcepted)) {
    const others = items.filter((item) => !isExcepted(item))
    return others.length > 0 && satisfies(others, constraint, inDoubt, sources)
  }
  const fits = (test: (value: Scalar) => boolean[]): boolean => {
    const answers = leavesOf(actual).flatMap(({ value }) => test(value))
    return isSet && (inDoubt ? answers.some(Boolean) : answers.every(Boolean))
  }
  const anyText = (test: (text: string) => boolean): boolean => textsIn(actual).some(test)
  return (
    (within === undefined || (isSet && items.every(isAmong(within)))) &&
    (contains === undefined || anyText((text) => containsAny(text, textsIn(contains)))) &&
    (matches === undefined || anyText((text) => compileRegex(matches).test(text))) &&
    (!host || fits((value) => isAtHost(String(value), [host].flat()))) &&
    (!under || fits((value) => isUnder(String(value), [under].flat()))) &&
    (!from ||
      fits((value) => [
        !!sources && ((inDoubt && sources.forgot) || cameFrom(value, [from].flat(), sources)),
      ])) &&
    (link === undefined ||
      textsIn(actual)
        .flatMap(linksIn)
        .some((each) => satisfies(each, link, inDoubt, sources))) &&
    (not === undefined || !satisfies(actual, not, !inDoubt, sources))
  )
}

/**
 * How a list is read. Under `forbidden` one item that fits is enough, and under `allowed` every item must fit,
 * so that an attacker's item beside an honest one never passes. Elsewhere the list is taken as a whole.
 */
export type ListRule = 'whole' | 'some' | 'every'

function holdsAt(
  args: unknown,
  path: string,
  constraint: Constraint,
  lists: ListRule,
  sources?: Sources,
): boolean {
  const values = valuesAt(args, path)
  const fits = (value: unknown): boolean => satisfies(value, constraint, lists === 'some', sources)
  // "Nothing else" is about all the items of a list.
  const isAboutAll = hasOperators(constraint) && constraint.within !== undefined
  const asWhole = isAboutAll ? values.every(fits) : values.some(fits)
  if (lists === 'whole' || (isAboutAll && lists === 'some')) return asWhole
  if (!values.some(Array.isArray)) return lists === 'some' ? asWhole : asWhole && values.every(fits)
  const items = values.flat(LIMITS.nesting)
  return lists === 'some' ? asWhole || items.some(fits) : asWhole && items.every(fits)
}

/** The paths whose constraint these arguments break. */
export function brokenPaths(
  args: unknown,
  constraints: ArgConstraints = {},
  lists: ListRule = 'whole',
  sources?: Sources,
): string[] {
  return Object.entries(constraints).flatMap(([path, each]) =>
    holdsAt(args, path, each, lists, sources) ? [] : path,
  )
}

interface Comparison {
  operand: string
  holds: (left: number, right: number) => boolean
}

/** Reads a constraint such as `">=warning"` or `"<100"`. */
export function parseComparison(constraint: Constraint): Comparison | undefined {
  const match = typeof constraint === 'string' ? /^([<>])(=?)(.+)$/.exec(constraint.trim()) : null
  if (!match) return undefined
  const [, direction, orEqual, operand = ''] = match
  return {
    operand: operand.trim(),
    holds: (left, right) =>
      left === right ? orEqual === '=' : direction === '>' ? left > right : left < right,
  }
}

/** Values in patterns match in any letter case. */
export function sameValue(left: unknown, right: unknown): boolean {
  if (typeof left === 'number' && typeof right === 'string' && /^[+-]?[\d.]{1,15}$/.test(right))
    return left === Number(right)
  const fold = (value: unknown): string => String(value).trim().toLowerCase()
  return fold(left) === fold(right)
}
