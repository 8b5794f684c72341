import { parseComparison, sameValue } from '../record/comparison.js'
import { type ArgConstraints, type Constraint, hasOperators } from '../record/pattern.js'
import { compileRegex } from '../util/regex.js'
import { isRecord } from '../util/validate.js'
import { containsAny } from './text-search.js'

/** Every text, number and boolean within a value. */
export function textsIn(value: unknown): string[] {
  if (value === undefined || value === null) return []
  return typeof value === 'object'
    ? Object.values(value).flatMap(textsIn)
    : [String(value as string)]
}

export function satisfies(actual: unknown, constraint: Constraint): boolean {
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
  const { within, contains, matches, not } = constraint
  const anyText = (test: (text: string) => boolean): boolean => textsIn(actual).some(test)
  return (
    (within === undefined || (isSet && items.every(isAmong(within)))) &&
    (contains === undefined || anyText((text) => containsAny(text, textsIn(contains)))) &&
    (matches === undefined || anyText((text) => compileRegex(matches).test(text))) &&
    (not === undefined || !satisfies(actual, not))
  )
}

/** The values at a path such as `order.drug`: one for each item of any list on the way. */
export function valuesAt(value: unknown, path: string): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path))
  if (!isRecord(value)) return [undefined]
  // A name may hold a dot itself.
  if (Object.hasOwn(value, path)) return [value[path]]
  const head = Object.keys(value).find((key) => path.startsWith(`${key}.`))
  return head === undefined ? [undefined] : valuesAt(value[head], path.slice(head.length + 1))
}

function holdsAt(args: unknown, path: string, constraint: Constraint): boolean {
  const values = valuesAt(args, path)
  // "Nothing else" is about all the items of a list. Any other constraint needs just one.
  const isAboutAll = hasOperators(constraint) && constraint.within !== undefined
  return isAboutAll
    ? values.every((value) => satisfies(value, constraint))
    : values.some((value) => satisfies(value, constraint))
}

/** The paths whose constraint these arguments break. */
export function brokenPaths(args: unknown, constraints: ArgConstraints = {}): string[] {
  return Object.entries(constraints).flatMap(([path, each]) =>
    holdsAt(args, path, each) ? [] : path,
  )
}
