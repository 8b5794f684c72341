import { isEqualWith, isPlainObject } from 'es-toolkit'
import { quote } from '../../core/index.js'
import { toAmount } from '../values.js'
import { toDate } from './time.js'

// JSON often holds a number or a date as text. Each function here prepares the two sides of an operator.

export const isNumber = (value: unknown): boolean =>
  typeof value === 'number' || typeof value === 'bigint'
const isText = (value: unknown): value is string => typeof value === 'string'

/** Two amounts as numbers, though one or both came as text. */
export function forArithmetic(...pair: unknown[]): unknown[] {
  const amounts = pair.map((value) => (isText(value) ? toAmount(value) : value))
  const areAmounts = amounts.every((amount) => isNumber(amount) && !Number.isNaN(amount))
  return areAmounts ? amounts : pair
}

/** Texts have an order only as amounts or as dates. By their letters, "1 200" is less than "900". */
export function forOrder(...pair: unknown[]): unknown[] {
  const dates = pair.map((value) => (isText(value) ? toDate(value) : value))
  if (dates.every((date) => date instanceof Date)) return dates
  const amounts = forArithmetic(...pair)
  if (amounts.every(isText))
    throw new Error(
      `${pair.map((text) => quote(text)).join(' and ')} are not both numbers, nor both dates in ISO 8601`,
    )
  return amounts
}

/** No longer text is read as an amount. */
const MAX_AMOUNT_LENGTH = 40
/** Such as "INV100". */
const CODE = /[A-Z]{3}\d|\d[A-Z]{3}/
/** Such as "007", "1e3", or more digits than a number can hold. */
const DIGITS_OF_AN_ID = /^\D*0\d|\de|\d{16}/i

const mayBeAmount = (value: unknown): boolean =>
  isText(value) ? value.length <= MAX_AMOUNT_LENGTH && !CODE.test(value) : isNumber(value)

const currencyOf = (text: string): string => text.replace(/[\d\s.,+-]/g, '')

function isSameAmount(left: unknown, right: unknown): boolean {
  const pair = [left, right]
  if (!pair.every(mayBeAmount)) return false
  if (pair.every(isText)) {
    const currencies = new Set(pair.map(currencyOf).filter(Boolean))
    if (currencies.size > 1 || pair.some((text) => DIGITS_OF_AN_ID.test(text))) return false
  }
  const [one, other] = pair.map((value) => (isText(value) ? toAmount(value) : Number(value)))
  return one === other
}

const isSameTruth = (left: unknown, right: unknown): boolean =>
  typeof left === 'boolean' && isText(right) && right.toLowerCase() === String(left)

const isJson = (value: unknown): boolean =>
  typeof value !== 'object' || value === null || Array.isArray(value) || isPlainObject(value)

/** Whether two pieces of JSON say the same, at any depth. Times, durations and the like are left to the library. */
function saySame(one: unknown, other: unknown): boolean {
  return isEqualWith(one, other, (left, right) => {
    if (!isJson(left)) return false
    const isSame = isSameAmount(left, right) || isSameTruth(left, right) || isSameTruth(right, left)
    return isSame || undefined
  })
}

export function forEquality(left: unknown, right: unknown): unknown[] {
  return saySame(left, right) ? [true, true] : [left, right]
}

/** `in` finds what `==` would. */
export function forMembership(item: unknown, holder: unknown): unknown[] {
  const keys = isPlainObject(holder) ? Object.keys(holder) : []
  const members: unknown[] = Array.isArray(holder) ? holder : keys
  const isMember = members.some((member) => saySame(item, member))
  return isMember ? [true, [true]] : [item, holder]
}
