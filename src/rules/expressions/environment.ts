import type { Environment } from '@marcbachmann/cel-js'
import { once, sum } from 'es-toolkit'
import onDemand from '#on-demand'
import { compileRegex, isRecord, quote } from '../../core/index.js'
import { toAmount } from '../values.js'
import { forArithmetic, forEquality, forMembership, forOrder, isNumber } from './comparison.js'
import { timestampInUtc } from './time.js'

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
    .registerFunction('forMembership(dyn, dyn): list<dyn>', forMembership)
    .registerFunction('forOrder(dyn, dyn): list<dyn>', forOrder)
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
