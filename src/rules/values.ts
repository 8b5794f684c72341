import { isNil } from 'es-toolkit'
import type { Constraint } from '../core/index.js'
import { isRecord } from '../core/index.js'

// Plain values and comparisons: the constraints that need no operator.

/** One item, or a list of them, as a list. */
export const asList = <T>(oneOrMore: T | T[]): T[] =>
  Array.isArray(oneOrMore) ? oneOrMore : [oneOrMore]

/** The items of a list, or the value itself. A value that was left out has none. */
export const itemsOf = (value: unknown): unknown[] => (isNil(value) ? [] : asList(value))

/** Short enough to be read as a number without rounding. */
const SHORT_NUMBER = /^[+-]?[\d.]{1,15}$/

/** `Ann Lee <ann@corp.test>`. Text that could hide a second address, or be a command, is no name. */
const NAMED_MAILBOX =
  /^(?:"[^"<>@\\\r\n]*" ?|[\p{L}\p{M}\p{N} .'’_-]*)<([^\s<>@,;]+@[^\s<>@,;]+)>$/u

/** A mail address without the name before it. Any other text is left as it is. */
export function withoutDisplayName(text: string): string {
  return (text.endsWith('>') && NAMED_MAILBOX.exec(text)?.[1]) || text
}

const comparable = (value: unknown): string =>
  withoutDisplayName(String(value).trim()).toLowerCase()

/**
 * Whole values are the same in any letter case, and the number 5 is the text "5.00". Look-alike
 * letters are not folded here, or an attacker's address could pass for an allowed one.
 */
export function sameValue(left: unknown, right: unknown): boolean {
  if (typeof left === 'number' && typeof right === 'string' && SHORT_NUMBER.test(right))
    return left === Number(right)
  return comparable(left) === comparable(right)
}

export function isOneOf(item: unknown, values: readonly unknown[]): boolean {
  return typeof item !== 'object' && values.some((value) => sameValue(item, value))
}

const isEmpty = (value: unknown): boolean =>
  isNil(value) || value === '' || (Array.isArray(value) && value.length === 0)

function hasSameItems(items: unknown[], expected: unknown[]): boolean {
  if (items.length !== expected.length) return false
  const unmatched = [...items]
  for (const wanted of expected) {
    const index = unmatched.findIndex((item) => equalsValue(item, wanted))
    if (index < 0) return false
    unmatched.splice(index, 1)
  }
  return true
}

const isInstant = (value: unknown): value is string =>
  typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value)

/** Text with a path or a flag in it, where `-c` is not `-C`. */
const isCaseSensitive = (value: unknown): value is string =>
  typeof value === 'string' && /\/[a-z]|\s--?[a-z]/i.test(value)

/** Whether `equals` compares it otherwise than a plain value is compared. */
export const needsEquals = (value: unknown): boolean => isInstant(value) || isCaseSensitive(value)

function equalsScalar(value: unknown, expected: unknown): boolean {
  if (isInstant(expected) && isInstant(value)) return Date.parse(value) === Date.parse(expected)
  if (isCaseSensitive(expected))
    return typeof value === 'string' && value.trim() === expected.trim()
  return !isNil(value) && isOneOf(value, [expected])
}

/** A list must have the same items, in any order, and an object the fields that are given. `null` is no value. */
export function equalsValue(value: unknown, expected: unknown): boolean {
  if (isEmpty(expected)) return isEmpty(value)
  if (Array.isArray(expected)) return Array.isArray(value) && hasSameItems(value, expected)
  if (!isRecord(expected)) return equalsScalar(value, expected)
  return (
    isRecord(value) &&
    Object.entries(expected).every(([name, field]) => equalsValue(value[name], field))
  )
}

export interface Comparison {
  /** What follows the sign: a number, or one of an enum's choices. */
  operand: string
  holds: (left: number, right: number) => boolean
}

const SIGNS: Record<string, Comparison['holds']> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
}

/** Reads a constraint such as `">=warning"` or `"<100"`. Undefined for any other kind. */
export function parseComparison(constraint: Constraint): Comparison | undefined {
  if (typeof constraint !== 'string') return undefined
  const [, sign = '', operand = ''] = /^([<>]=?)(.+)$/.exec(constraint.trim()) ?? []
  const holds = SIGNS[sign]
  return holds && { operand: operand.trim(), holds }
}

/** Whether it is a comparison with a number, such as `">100"`. */
export const comparesNumbers = (constraint: Constraint): boolean =>
  Number.isFinite(Number(parseComparison(constraint)?.operand))

const CURRENCY = /^(?:[A-Z]{3}|[A-Z]{0,2}\p{Sc}) ?| ?(?:[A-Z]{3}|\p{Sc})$/u
/** "1,200" has a separator of thousands. "1,20" and "1.200,50" are not read, since their comma is something else. */
const DECIMAL = /^[+-]?(\d+|\d{1,3}(,\d{3})+|(?=\.\d))(\.\d+)?(e[+-]?\d+)?$/i

/** A value as a number: 5, "5" or "$1,200". NaN for anything else. */
export function toAmount(value: unknown): number {
  if (typeof value === 'number') return value
  if (typeof value !== 'string') return Number.NaN
  const digits = value.trim().replace(CURRENCY, '')
  return DECIMAL.test(digits) ? Number(digits.replaceAll(',', '')) : Number.NaN
}
