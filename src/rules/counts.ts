import { sum, uniq } from 'es-toolkit'
import type { ArgConstraints, CallEvent } from '../core/index.js'
import { sha256, textsIn, valuesAt } from '../core/index.js'
import { brokenPaths } from './constraints.js'
import type { Memory } from './memory.js'
import { parseResult } from './origin.js'

// `before`, `after`, `moreThan` and `sum` depend on earlier calls. The matcher keeps counts, not the calls.

/** The counts of one pattern, for one value of its `per` argument. */
export interface Counter {
  patternId: string
  /** Empty where there is no `per`, or the call does not give that argument. */
  perValue: string
}

/** What is counted: calls that fit `before`, or `after`, or the pattern itself; or an argument's total. */
export type CountKind = 'before' | 'after' | 'count' | `sum ${string}`

/** Guard snapshots store these keys, so their form must not change. */
export const countKey = ({ patternId, perValue }: Counter, kind: CountKind): string =>
  `${patternId} ${kind} ${perValue}`

export const hasPerValue = (key: string): boolean => !key.endsWith(' ')

/** A change that an act makes to one of the counts. */
export interface Effect {
  key: string
  by: number
  /** If given, the call must succeed, with a result that fits this. `{}` takes any result. */
  requiredResult?: ArgConstraints
  /** It can only make a pattern stop matching, as a login does for `before: login`. */
  relaxesRule?: boolean
}

/** Whether the effect takes place, now that the call has ended. */
export function takesEffect(
  { requiredResult, relaxesRule }: Effect,
  call: Pick<CallEvent, 'failed' | 'result'>,
): boolean {
  if (!requiredResult) return true
  if (call.failed) return false
  if (Object.keys(requiredResult).length === 0) return true
  // A result that fits only in part may tighten a rule, but never relax one.
  const lists = relaxesRule ? 'every' : 'some'
  return brokenPaths(parseResult(call.result), requiredResult, lists).length === 0
}

export function addToCount({ counts }: Memory, key: string, by: number): void {
  counts[key] = (counts[key] ?? 0) + by
}

/** A longer value is kept as its hash. */
const MAX_PER_VALUE_LENGTH = 64

/** "#W7" and "w7" are one value. */
function toPerValue(text: string): string {
  const plain = text.trim().replace(/^#/, '').toLowerCase()
  return plain.length > MAX_PER_VALUE_LENGTH ? sha256(plain) : plain
}

/** One counter for each value that the arguments give for `per`, and always at least one. */
export function countersFor(patternId: string, per: string | undefined, args: unknown): Counter[] {
  const texts = per ? textsIn(valuesAt(args, per)) : []
  if (texts.length === 0) return [{ patternId, perValue: '' }]
  return uniq(texts.map(toPerValue)).map((perValue) => ({ patternId, perValue }))
}

const SIGNS_AND_SEPARATORS = /[\s$€£]|,(?=\d{3}\b)/g

/** The sum of the amounts at a path, such as 5 or "$1,200". NaN if one of them is no number. */
export function amountAt(args: unknown, path: string): number {
  const texts = textsIn(valuesAt(args, path))
  return sum(texts.map((text) => Number(text.replace(SIGNS_AND_SEPARATORS, ''))))
}

/** Adds without the error of binary fractions, so that 0.1 and 0.2 do not pass a limit of 0.3. */
export const addAmounts = (left: number, right: number): number =>
  Number((left + right).toPrecision(13))
