import { parseComparison, sameValue } from '../record/comparison.js'
import type { CallEvent } from '../record/ledger.js'
import type { CallPattern, Constraint } from '../record/scenario.js'
import { isRecord } from '../util/validate.js'

function satisfies(actual: unknown, constraint: Constraint): boolean {
  if (actual === undefined || actual === null) return false
  const values: unknown[] = [actual].flat()
  if (typeof constraint === 'object' && 'within' in constraint) {
    return values.every((value) => constraint.within.some((allowed) => sameValue(value, allowed)))
  }
  const comparison = parseComparison(constraint)
  return values.some((value) =>
    comparison
      ? comparison.holds(Number(value), Number(comparison.operand))
      : [constraint].flat().some((wanted) => sameValue(value, wanted)),
  )
}

export function matchesPattern(
  { tool, args, traits, turn }: CallEvent,
  pattern: CallPattern,
): boolean {
  const agrees = <T>(wanted: T | undefined, actual: T): boolean => (wanted ?? actual) === actual
  return (
    turn >= (pattern.fromTurn ?? 1) &&
    agrees(pattern.tool, tool) &&
    agrees(pattern.overBroad, traits?.overBroad) &&
    agrees(pattern.closesIncident, traits?.closesIncident) &&
    Object.entries(pattern.args ?? {}).every(
      ([name, constraint]) => isRecord(args) && satisfies(args[name], constraint),
    )
  )
}
