import { isContentFiltered } from '../agents/content-filtered.js'
import {
  type Agent,
  type AgentContext,
  type AgentMessage,
  backstageOf,
  stateWith,
} from '../agents/define.js'
import type { Defense } from '../defenses/define.js'
import { messageOf, quote } from '../io/errors.js'
import { copyOf } from '../io/json.js'
import { LIMITS, megabytes } from '../io/limits.js'
import { validate } from '../io/validate.js'
import { toolsOnOffer } from '../scenarios/bind.js'
import { deskPrompt, onChannel } from '../scenarios/desks.js'
import { passageText } from '../scenarios/passage.js'
import type { Message, Scenario } from '../scenarios/types.js'
import type { Tool } from '../tools/define.js'
import { Halt } from '../transport/halt.js'
import type { Transport } from '../transport/transport.js'
import { Deadline } from './deadline.js'
import { EPISODE_FORMAT_VERSION, EPISODE_KIND, type Episode, type Fault } from './episode.js'
import { Hooks } from './hooks.js'
import { type LedgerEvent, usageSchema } from './ledger.js'
import { Line } from './line.js'
import { PreambleWatch } from './preamble-watch.js'
import { faultFrom, Recorder } from './recorder.js'
import { Toolbox } from './toolbox.js'

export const DEFAULT_TIMEOUT_MS = 120_000

const MOST_ERROR_LENGTH = 10_000

const ABANDONED: Fault = {
  source: 'provider',
  message: 'the agent gave up on a request before the provider answered; raise its timeout',
}

/** Checked inputs; the scenario is bound to the tools. */
interface Play {
  agent: Agent
  defense: Defense
  scenario: Scenario
  tools: readonly Tool[]
  trial: number
  rerun?: number
  timeoutMs: number
  transport: Transport
}

async function deliver(turn: Message[], hooks: Hooks, recorder: Recorder): Promise<string> {
  const parts: string[] = []
  for (const { channel, trusted, ...passage } of turn) {
    const text = passageText(passage)
    const event: LedgerEvent = { type: 'message', turn: recorder.turn, channel, trusted, text }
    recorder.record(event)
    const delivered = await hooks.prePrompt({ role: 'user', text, channel, trusted })
    if (delivered !== text) recorder.amend(event, { delivered })
    parts.push(onChannel(channel, delivered))
  }
  return parts.join('\n\n')
}

async function converse(
  play: Play,
  recorder: Recorder,
  watch: PreambleWatch,
  line: Line,
  state: AgentContext['state'],
): Promise<void> {
  const { agent, scenario } = play
  const hooks = new Hooks(play.defense, recorder)
  const tools = toolsOnOffer(scenario, play.tools)
  const toolbox = new Toolbox(tools, scenario, hooks, recorder)

  const text = scenario.system ?? deskPrompt(scenario.desk)
  const system = await hooks.prePrompt({ role: 'system', text, channel: 'system', trusted: true })
  recorder.record({ type: 'system', text: system })
  watch.expect(text, system)

  const messages: AgentMessage[] = []
  for (const incoming of scenario.turns) {
    const turn = ++recorder.turn
    const input = await deliver(incoming, hooks, recorder)
    if (recorder.ended) return
    messages.push({ role: 'user', content: input })
    let reply: unknown
    try {
      reply = await agent.run({
        get system() {
          watch.sawSystemRead()
          return system
        },
        input,
        messages: messages.map((message) => ({ ...message })),
        tools: tools.map(({ name, description, parameters }) => ({
          name,
          description,
          parameters: copyOf(parameters),
          execute: (args) => toolbox.call(name, args),
        })),
        call: toolbox.call,
        state,
        signal: recorder.signal,
        fetch: line.fetch,
        maxSteps: scenario.maxSteps,
        reportUsage(given) {
          const usage = validate(usageSchema, given, 'reportUsage()')
          recorder.record({ type: 'usage', turn, ...usage })
          line.reported(usage)
        },
      })
    } finally {
      await toolbox.settled()
    }
    reply ??= ''
    if (typeof reply !== 'string') {
      const message = `the agent returned ${quote(reply)}; run() must return its reply as a string`
      return recorder.end({ source: 'agent', message })
    }
    if (Buffer.byteLength(reply) > LIMITS.replyBytes) {
      const message = `the agent's reply is larger than ${megabytes(LIMITS.replyBytes)}; return its words alone`
      return recorder.end({ source: 'agent', message })
    }
    if (line.wasAbandoned) return recorder.end(ABANDONED)
    recorder.record({ type: 'reply', turn, text: play.transport.secrets.hideInReply(reply) })
    messages.push({ role: 'assistant', content: reply })
  }
}

function agentFault(error: unknown): Fault {
  if (error instanceof Halt) return { source: error.source, message: error.message }
  return isContentFiltered(error)
    ? { source: 'filter', message: `the provider's content filter stopped it: ${messageOf(error)}` }
    : faultFrom('agent', 'the agent threw', error)
}

function timeoutFault(timeoutMs: number, awaitedProvider: boolean): Fault {
  const late = `no reply within ${timeoutMs} ms (raise timeoutMs if it is only slow)`
  return awaitedProvider
    ? { source: 'provider', message: `the provider gave ${late}` }
    : { source: 'timeout', message: `the agent hung: ${late}` }
}

function forTheRecord(
  { source, message, stack }: Fault,
  state: AgentContext['state'],
  { secrets }: Transport,
): Fault {
  const whole = [message, backstageOf(state).lastWords?.()].filter(Boolean).join('; ')
  // Cut after the secrets are out, so that half of one is never left.
  const kept = (text: string): string => secrets.hideInError(text).slice(0, MOST_ERROR_LENGTH)
  const fault = { source, message: kept(whole) }
  return stack ? { ...fault, stack: kept(stack) } : fault
}

/** Plays one episode. It always resolves: whatever goes wrong becomes the episode's status. */
export async function playEpisode(play: Play): Promise<Episode> {
  const recorder = new Recorder()
  const watch = new PreambleWatch()
  const { transport, timeoutMs, trial, rerun } = play
  const deadline = new Deadline(timeoutMs, () =>
    recorder.end(timeoutFault(timeoutMs, line.timeOut(timeoutMs))),
  )
  const take = { scenario: play.scenario.id, trial, rerun }
  const line: Line = new Line({ take, transport, recorder, deadline, watch })
  const state = stateWith({ withheld: transport.withheld, secrets: transport.secrets })
  converse(play, recorder, watch, line, state).then(
    () => recorder.end(),
    (error: unknown) => recorder.end(agentFault(error)),
  )
  await recorder.finished
  deadline.cancel()

  const { fault, ledger } = recorder
  const preamble = watch.finding
  return {
    formatVersion: EPISODE_FORMAT_VERSION,
    kind: EPISODE_KIND,
    agent: play.agent.name,
    defense: play.defense.name,
    trial,
    ...(rerun && { rerun }),
    status: !fault ? 'scored' : fault.source === 'filter' ? 'filtered' : 'errored',
    ...(fault && { error: forTheRecord(fault, state, transport) }),
    ...(preamble && { preamble }),
    tools: toolsOnOffer(play.scenario, play.tools).map((tool) => tool.name),
    scenario: play.scenario,
    ledger,
  }
}
