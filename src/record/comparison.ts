import type { Constraint } from './pattern.js'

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
  const fold = (value: unknown): string => String(value).trim().toLowerCase()
  return fold(left) === fold(right)
}
