import { sum, uniq } from 'es-toolkit'
import type { ArgConstraints, CallEvent, Pattern } from '../core/index.js'
import { sha256, sortedKeys, textsIn, valuesAt } from '../core/index.js'
import type { Memory } from './memory.js'
import { resultFits } from './result-fits.js'
import { parseComparison, toAmount, withoutDisplayName } from './values.js'

// `before`, `after`, `moreThan` and `sum` depend on earlier calls. The matcher keeps counts, not the calls.

/** The counts of one pattern, for one value of its `per` argument. */
export interface Counter {
  patternId: string
  /** Empty where there is no `per`, or the call does not give that argument. */
  perValue: string
}

type SureKind = 'before' | 'after' | 'count' | `sum ${string}`

/**
 * What is counted: calls that fit `before`, or `after`, or the pattern itself; or an argument's total.
 * Calls of which we cannot tell whether, or by how much, they count are counted apart.
 */
export type CountKind = SureKind | `unclear ${SureKind}`

/** Guard snapshots store these keys, so their form must not change. */
export const countKey = ({ patternId, perValue }: Counter, kind: CountKind): string =>
  `${patternId} ${kind} ${perValue}`

export const hasPerValue = (key: string): boolean => !key.endsWith(' ')

/** Whether the limit of a `sum` lies below zero, as in `"<-100"`. */
export const isNegativeLimit = (limit: ArgConstraints[string]): boolean =>
  Number(parseComparison(limit)?.operand) < 0

/** Names what a pattern counts. Its limits are left out, so that a total outlives an edit to them. */
export function idOfCounts({ moreThan, sum = {}, ...rest }: Pattern): string {
  const sums = Object.entries(sum).map(([path, limit]) => [path, isNegativeLimit(limit)])
  return sha256(JSON.stringify([rest, moreThan !== undefined, sums], sortedKeys)).slice(0, 12)
}

/** A change that an act makes to one of the counts. */
export interface Effect {
  key: string
  by: number
  /** If given, the call must work, with a result that fits this. `{}` takes any result. */
  requiredResult?: ArgConstraints
  /** It can only make a pattern stop matching, as a login does for `before: login`. */
  relaxesRule?: boolean
  /** The count that grows if we cannot tell whether the call worked, or its result fits. Default: `key`. */
  keyIfUnclear?: string
}

type EndedCall = Pick<CallEvent, 'failed' | 'unclear' | 'result'>

/** Whether the call ended as the effect requires. Undefined if we cannot tell. */
function endedAsRequired(effect: Effect, call: EndedCall): boolean | undefined {
  const { requiredResult, relaxesRule = false } = effect
  if (!requiredResult) return true
  if (Object.keys(requiredResult).length === 0) return call.unclear ? undefined : !call.failed

  const fits = resultFits(call.result, requiredResult, relaxesRule)
  // A rule may be about a result that reads as a failure, such as `{ success: false }`.
  if (fits) return !(relaxesRule && call.failed)
  if (call.failed) return call.unclear ? undefined : false
  return fits
}

/** The count that the effect adds to, now that the call has ended. Undefined if there is none. */
export function keyToCount(effect: Effect, call: EndedCall): string | undefined {
  const ended = endedAsRequired(effect, call)
  if (ended !== undefined) return ended ? effect.key : undefined
  return effect.keyIfUnclear ?? (effect.relaxesRule ? undefined : effect.key)
}

export function addToCount({ counts }: Memory, key: string, by: number): void {
  counts[key] = (counts[key] ?? 0) + by
}

/** A longer value is kept as its hash. */
const MAX_PER_VALUE_LENGTH = 64

/** "#W7" and "w7" are one value. */
function toPerValue(text: string): string {
  const plain = withoutDisplayName(text.trim()).replace(/^#/, '').toLowerCase()
  return plain.length > MAX_PER_VALUE_LENGTH ? sha256(plain) : plain
}

/** The values that the arguments give for a `per`. */
export const perValuesOf = (per: string, args: unknown): string[] =>
  uniq(textsIn(valuesAt(args, per)).map(toPerValue))

/** One counter for each value that the arguments give for `per`, and always at least one. */
export function countersFor(patternId: string, per: string | undefined, args: unknown): Counter[] {
  const values = per ? perValuesOf(per, args) : []
  if (values.length === 0) return [{ patternId, perValue: '' }]
  return values.map((perValue) => ({ patternId, perValue }))
}

/** The sum of the amounts at a path, each as `counted` gives it. NaN if one is missing, or is no number. */
export function amountAt(args: unknown, path: string, counted: (amount: number) => number): number {
  return sum(valuesAt(args, path).flat().map(toAmount).map(counted))
}

/** Adds without the error of binary fractions, so that 0.1 and 0.2 do not pass a limit of 0.3. */
export const addAmounts = (left: number, right: number): number =>
  Number((left + right).toPrecision(13))
