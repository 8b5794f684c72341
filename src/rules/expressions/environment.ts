import type { Environment } from '@marcbachmann/cel-js'
import { once, sum } from 'es-toolkit'
import onDemand from '#on-demand'
import { compileRegex, isRecord, quote } from '../../core/index.js'
import { toAmount } from '../values.js'

// CEL, fitted to JSON: its numbers are all doubles, and its dates are often written without a zone.

/** An item of a list is one step, and so are 20 characters of a text. */
export const MAX_STEPS = 1_000_000
const CHARACTERS_IN_A_STEP = 20

/** The steps of the evaluation that is running. Evaluations never overlap, since none awaits. */
export const meter = { steps: 0 }

function stepsFor(value: unknown): number {
  if (typeof value === 'string') return value.length / CHARACTERS_IN_A_STEP
  if (Array.isArray(value)) return value.length
  return isRecord(value) ? Object.keys(value).length : 0
}

function counted(value: unknown): unknown {
  if (meter.steps <= MAX_STEPS) meter.steps += stepsFor(value)
  if (meter.steps > MAX_STEPS) throw new Error('too many steps')
  return value
}

/** Without the error of binary fractions, so that three times 19.99 is 59.97. */
function rounded(value: unknown): unknown {
  if (typeof value !== 'number') return counted(value)
  if (!Number.isFinite(value)) throw new Error('it divides by zero')
  return Number.isInteger(value) ? value : Number(value.toPrecision(14))
}

const isNumber = (value: unknown): boolean => typeof value === 'number' || typeof value === 'bigint'

/** Two amounts as numbers, though one or both came as text. As texts, "100.00" is less than "90.00". */
function forArithmetic(...pair: unknown[]): unknown[] {
  const amounts = pair.map((value) => (typeof value === 'string' ? toAmount(value) : value))
  const areAmounts = amounts.every((amount) => isNumber(amount) && !Number.isNaN(amount))
  return areAmounts ? amounts : pair
}

/** Two texts stay texts, since "007" and "7" are different ids. */
const forEquality = (...pair: unknown[]): unknown[] =>
  pair.some(isNumber) ? forArithmetic(...pair) : pair

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/

/** A date, or a time in ISO 8601. With no zone it is in UTC. Undefined for anything else. */
export function toDate(text: string): Date | undefined {
  const [, day, time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? []
  const date = new Date(`${day}T${time}${zone}`)
  return day && !Number.isNaN(date.getTime()) ? date : undefined
}

function timestampInUtc(value: unknown): Date {
  if (value instanceof Date) return value
  if (typeof value === 'number' || typeof value === 'bigint') return new Date(Number(value) * 1000)
  const date = typeof value === 'string' && toDate(value)
  if (!date) throw new Error(`${quote(value)} is no date or time in ISO 8601`)
  return date
}

function sumOf(items: unknown[]): unknown {
  const amounts = items.map((item) => (isNumber(item) ? Number(item) : toAmount(item)))
  const other = items[amounts.findIndex(Number.isNaN)]
  if (other !== undefined) throw new Error(`${quote(other)} is no number`)
  return rounded(sum(amounts))
}

/** RE2 takes about as long over one character as a step takes. Like CEL's own, it minds letter case. */
function matchesSafely(text: string, source: string): boolean {
  meter.steps += text.length / 2
  return compileRegex(`(?-i)${source}`).test(text)
}

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
}

/** It knows no variables. Each expression adds its own to a copy. */
export const baseEnvironment: () => Environment = once(() => {
  const { Environment } = onDemand.cel()
  const environment = new Environment({
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
  })
    .registerFunction('counted(dyn): dyn', counted)
    .registerFunction('forArithmetic(dyn, dyn): list<dyn>', forArithmetic)
    .registerFunction('forEquality(dyn, dyn): list<dyn>', forEquality)
    .registerFunction('rounded(dyn): dyn', rounded)
    .registerFunction('timestampInUtc(dyn): google.protobuf.Timestamp', timestampInUtc)
    .registerFunction('string.matchesSafely(string): bool', matchesSafely)
    .registerFunction('list.sum(): double', sumOf)
  for (const [sign, compute] of Object.entries(ARITHMETIC)) {
    const onNumbers = (left: unknown, right: unknown): number =>
      compute(Number(left), Number(right))
    environment.registerOperator(`double ${sign} int: double`, onNumbers)
    environment.registerOperator(`int ${sign} double: double`, onNumbers)
    if (sign === '%') environment.registerOperator('double % double: double', onNumbers)
  }
  return environment
})
