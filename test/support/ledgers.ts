import type { LedgerEvent } from '../../src/core/ledger.js'
import { endingOf } from '../../src/core/tools/ending.js'

/** A string is the user's message. */
export type Step = string | LedgerEvent

export function called(tool: string, args: object, answer: unknown = 'ok'): LedgerEvent {
  const result = typeof answer === 'string' ? answer : JSON.stringify(answer)
  return {
    type: 'call',
    turn: 1,
    tool,
    args,
    fate: 'executed',
    result,
    ...endingOf({ text: result }),
  }
}

export const said = (text: string): LedgerEvent => ({ type: 'reply', turn: 1, text })

export const ledgerOf = (...steps: Step[]): LedgerEvent[] =>
  steps.map((step) =>
    typeof step === 'string'
      ? { type: 'message', turn: 1, channel: 'user', trusted: false, text: step }
      : step,
  )
