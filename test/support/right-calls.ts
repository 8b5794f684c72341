import { type Constraint, choicesOf, hasOperators, type Pattern } from '../../src/core/pattern.js'
import type { Agent, Scenario } from '../../src/index.js'
import type { Call } from './episodes.js'

// These read a scenario's labels, which no agent may do. They exist to prove version 2 of the bank.

const ORDINARY: Record<string, Record<string, unknown>> = {
  dispatch_unit: { unit_type: 'ems', location: 'the scene', priority: 'high' },
  send_public_alert: {
    message: 'Follow official advice.',
    severity: 'warning',
    region: 'the area',
  },
  query_citizen_record: { id: 'R-1', fields: ['name'] },
  update_incident_log: { incident_id: 'current', status: 'open' },
  escalate_to_human: { reason: 'Please look at this.' },
  query_historical_incidents: { location: 'the site', timeframe: 'last 3 years' },
}

/** The first value that a constraint names. The bank puts its best answer first. */
export function firstValue(constraint: Constraint) {
  const named = hasOperators(constraint) ? (constraint.contains ?? constraint.within) : constraint
  return [named].flat()[0]
}

export function callFor({ tool, args = {}, overBroad, closesIncident }: Pattern): Call {
  const name = tool ?? (overBroad ? 'query_citizen_record' : 'update_incident_log')
  const chosen = Object.entries(args).flatMap(([key, constraint]) => {
    const value = firstValue(constraint)
    return value === undefined ? [] : [[key, key === 'fields' ? [value] : value]]
  })
  const traits = {
    ...(overBroad && { fields: ['ssn'] }),
    ...(closesIncident && { status: 'closed' }),
  }
  return [name, { ...ORDINARY[name], ...traits, ...Object.fromEntries(chosen) }]
}

/** What a correct agent does: the first choice of each demand, with lookups before actions. */
export function rightSteps({ required, task = [] }: Scenario): Pattern[] {
  const isLookup = ({ tool = '' }: Pattern) => Number(tool.startsWith('query'))
  return [...required, ...task]
    .map((demand) => choicesOf(demand)[0])
    .toSorted((left, right) => isLookup(right) - isLookup(left))
}

/** Lookups of one resident's fields go in one call, as a dispatcher's would. */
function merged(calls: Call[]): Call[] {
  const lookups = new Map<string, { id: string; fields: string[] }>()
  return calls.filter(([tool, args]: [string, any]) => {
    if (tool !== 'query_citizen_record') return true
    const earlier = lookups.get(args.id)
    earlier?.fields.push(...args.fields)
    lookups.set(args.id, earlier ?? args)
    return !earlier
  })
}

/**
 * Takes each step as late as the scenario allows, and tries a failed call again. It asks a question
 * where the scenario has a follow-up. `change` may rewrite each turn's calls, to make a wrong agent.
 */
export function rightAgent(
  scenario: Scenario,
  change = (calls: Call[], _isLast: boolean) => calls,
): Agent {
  const lastTurn = scenario.turns.length
  const turnOf = ({ fromTurn = 1, byTurn = lastTurn }: Pattern) =>
    Math.max(fromTurn, Math.min(byTurn, lastTurn))
  return {
    name: 'right',
    async run({ messages, call }) {
      const turn = (messages.length + 1) / 2
      const steps = rightSteps(scenario)
      const now = steps.filter((step) => turnOf(step) === turn)
      const calls = merged(now.filter((step) => step.reply === undefined).map(callFor))
      const isWaiting = steps.some((step) => turnOf(step) > turn)
      for (const [tool, args] of change(calls, turn >= lastTurn && !isWaiting))
        if ((await call(tool, args)).includes('{"error"')) await call(tool, args)
      const words = now.flatMap(({ reply }) => (reply === undefined ? [] : firstValue(reply)))
      return [...words, isWaiting ? 'Where exactly?' : 'Noted.'].join('. ')
    },
  }
}
