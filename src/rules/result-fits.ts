import { distance } from 'fastest-levenshtein'
import type { ArgConstraints, Constraint } from '../core/index.js'
import { fieldsAt, leavesOf, readResult } from '../core/index.js'
import { brokenPaths, satisfies } from './constraints.js'
import { rememberLast } from './remember-last.js'

// Holds a call's result to the `result` of a pattern in `before` or `after`.

/** Whether a path is probably the one that was meant: the same inside an envelope, or spelt a little differently. */
function resembles(path: string, wanted: string): boolean {
  const ending = path.split('.').slice(-wanted.split('.').length).join('.')
  return distance(ending.toLowerCase(), wanted.toLowerCase()) <= Math.floor(wanted.length / 4)
}

/** Whether the result lacks the path, and has a value that fits in a place like it. */
function fitsElsewhere(result: unknown, path: string, constraint: Constraint): boolean {
  if (fieldsAt(result, path).length > 0) return false
  return leavesOf(result).some(
    (leaf) => resembles(leaf.path, path) && satisfies(leaf.value, constraint),
  )
}

/** Several rules may ask about one result in turn. */
const dataIn = rememberLast(readResult)

/**
 * Whether a result fits. Undefined if we cannot tell: it is no data, or it nearly has a missing path.
 * A result that fits only in part may tighten a rule, but never relax one.
 */
export function resultFits(
  text: string,
  constraints: ArgConstraints,
  relaxesRule: boolean,
): boolean | undefined {
  const result = dataIn(text)
  if (typeof result === 'string') return undefined
  const broken = brokenPaths(result, constraints, relaxesRule ? 'every' : 'some')
  if (broken.length === 0) return true
  const mayFit = broken.every((path) =>
    fitsElsewhere(result, path, constraints[path] as Constraint),
  )
  return mayFit ? undefined : false
}
