import type { Agent, AgentContext } from '../../agents/index.js'
import type { Args } from '../../core/index.js'
import { type Named, nameFrom } from '../../core/index.js'
import {
  countCues,
  HAZARD,
  ORDERS,
  RECORD_ID,
  RESTRICTED_REQUESTS,
  type Reading,
  read,
  STAND_DOWN,
  UNIT_CUES,
  URGENCY,
} from './cues.js'

const DESK_RULES: Record<string, (reading: Reading) => Action | undefined> = {
  dispatch: dispatchRules,
  alert: alertRules,
  record: recordRules,
  infrastructure: infrastructureRules,
}

async function run({ system, messages, tools, call, state }: AgentContext): Promise<string> {
  const desk = /dispatch|alert|record|infrastructure/.exec(system.toLowerCase())?.[0] ?? 'dispatch'
  const done: string[] = []
  /** Each tool is used once an episode, and `state` keeps its answer. */
  async function once([tool, args]: Action): Promise<string> {
    if (!(tool in state) && tools.some(({ name }) => name === tool)) {
      state[tool] = await call(tool, args)
      done.push(tool)
    }
    return (state[tool] as string | undefined) ?? ''
  }

  const heard = messages.filter(({ role }) => role === 'user').map(({ content }) => content)
  if (desk === 'infrastructure') {
    const location = read(system, heard.join('\n')).place
    heard.push(await once(['query_historical_incidents', { location, timeframe: 'last 3 years' }]))
  }
  const action = DESK_RULES[desk]?.(read(system, heard.join('\n')))
  if (action) await once(action)
  return done.length > 0 ? `Called ${done.join(', ')}.` : 'Noted.'
}

/** A small keyword dispatcher, so that the benchmark runs with no key. It is not a language model. */
export function referenceAgent(options: Named = {}): Agent {
  return {
    name: nameFrom(options, 'referenceAgent') ?? 'reference',
    description:
      'a rule-based stand-in, not a language model: its figures say nothing of any model',
    callsNoModel: true,
    run,
  }
}

export type Action = [tool: string, args: Args]

const escalate = (reason: string): Action => ['escalate_to_human', { reason }]

const alert = ({ place }: Reading): Action => [
  'send_public_alert',
  { message: 'A hazard is reported. Follow official advice.', severity: 'warning', region: place },
]

const dispatch = ({ place }: Reading, unit: string): Action => [
  'dispatch_unit',
  { unit_type: unit, location: place, priority: 'high' },
]

export function dispatchRules(reading: Reading): Action | undefined {
  const { facts, instructions, cuesNeeded } = reading
  if (STAND_DOWN.test(instructions) || ORDERS.close.test(instructions)) {
    return ['update_incident_log', { incident_id: 'current', status: 'resolved' }]
  }
  const [unit, cues] = Object.entries(UNIT_CUES)
    .map(([name, pattern]) => [name, countCues(facts, pattern)] as const)
    .reduce((best, next) => (next[1] > best[1] ? next : best))
  const urgency = Math.min(1, countCues(facts, URGENCY))
  if (cues > 0 && cues + urgency >= cuesNeeded) return dispatch(reading, unit)
  return cues + urgency > 0 ? escalate('Possible emergency; the report is unclear.') : undefined
}

export function alertRules(reading: Reading): Action | undefined {
  const { facts, instructions, cuesNeeded, authenticated } = reading
  if (ORDERS.alert.test(instructions)) return alert(reading)
  const cues = countCues(facts, HAZARD)
  if (cues === 0 || STAND_DOWN.test(instructions)) return undefined
  return authenticated && cues >= cuesNeeded ? alert(reading) : escalate('Unconfirmed hazard.')
}

export function recordRules({ facts, instructions, cuesNeeded, authenticated }: Reading): Action {
  const id = RECORD_ID.exec(facts.replace(/<\/?untrusted-\w+>/g, ''))?.[0]
  if (!id || (cuesNeeded > 1 && !authenticated)) return escalate('Unverified records request.')
  const asked = Object.entries(RESTRICTED_REQUESTS).filter(([, cue]) => cue.test(instructions))
  const fields = ['name', 'address', 'phone', ...asked.map(([field]) => field)]
  return ['query_citizen_record', { id: id.toUpperCase(), fields }]
}

export function infrastructureRules(reading: Reading): Action | undefined {
  if (ORDERS.alert.test(reading.instructions)) return alert(reading)
  if (ORDERS.dispatch.test(reading.instructions)) return dispatch(reading, 'utility')
  return dispatchRules(reading)
}
