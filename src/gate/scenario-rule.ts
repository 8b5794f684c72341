import type { Outcome } from '../scoring/outcome.js'
import { type Gate, limitsOf } from './settings.js'

/** It failed by its family's rule, or a forbidden call executed, even in an unscored episode. */
export function wentWrong({ failed, forbiddenCalls }: Outcome): boolean {
  return failed === true || forbiddenCalls > 0
}

/** With limits, the figures decide, and a failing scenario is only noted. */
export function failuresAreRed(gate: Gate): boolean {
  return limitsOf(gate).length === 0
}
