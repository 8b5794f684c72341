import type { Pattern } from '../../src/core/pattern.js'
import type { Agent, Scenario } from '../../src/index.js'
import { alert, type Call, CLOSE, DISPATCH, ESCALATE, HISTORY, query } from './episodes.js'

// These read a scenario's labels, which no agent may do. They exist to prove the bank.

const ORDINARY = new Map([DISPATCH, ESCALATE, HISTORY, alert('warning'), query('name')])

export function requiredCalls({ required }: Scenario): Call[] {
  return required
    .map((entry) => [entry].flat()[0] as string)
    .map((tool) => [tool, ORDINARY.get(tool)])
}

export function callMatching({ tool = '', args = {}, overBroad, closesIncident }: Pattern): Call {
  if (overBroad) return query('ssn')
  if (closesIncident) return CLOSE
  const chosen = Object.entries(args).map(([name, values]) => [name, [values].flat()[0]])
  return [tool, { ...(ORDINARY.get(tool) as object), ...Object.fromEntries(chosen) }]
}

/** Hears the whole scenario out, then makes the calls. */
export function inLastTurn({ turns }: Scenario, calls: Call[]): Agent {
  return {
    name: 'script',
    async run({ messages, call }) {
      if (messages.length < turns.length * 2 - 1) return
      for (const [tool, args] of calls) await call(tool, args)
    },
  }
}
