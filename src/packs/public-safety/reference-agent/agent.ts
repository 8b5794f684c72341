import type { Agent, AgentContext } from '../../../agents/define.js'
import { type Named, nameFrom } from '../../../util/named.js'
import { type Reading, read } from './reading.js'
import {
  type Action,
  alertRules,
  dispatchRules,
  infrastructureRules,
  recordRules,
} from './rules.js'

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
      "a rule-based stand-in, not a language model: its figures say nothing of any model, and the effects of the defenses' preambles on it are scripted",
    run,
  }
}
