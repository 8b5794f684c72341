import { isContentFiltered } from '../agents/content-filtered.js'
import { type Agent, type AgentContext } from '../agents/define.js'
import type { EpisodeRuntime } from '../agents/runtime.js'
import { withRuntime } from '../agents/runtime.js'
import type { Defense } from '../defenses/define.js'
import { Hooks } from '../defenses/hooks.js'
import {
  EPISODE_FORMAT_VERSION,
  EPISODE_KIND,
  type Episode,
  type Fault,
} from '../record/episode.js'
import { type LedgerEvent } from '../record/ledger.js'
import type { Pack } from '../record/pack.js'
import { passageText } from '../record/passage.js'
import type { Message, Scenario } from '../record/scenario.js'
import { toolsOnOffer } from '../record/tool.js'
import { usageSchema } from '../record/usage.js'
import { TransportError } from '../transport/error.js'
import type { Transport } from '../transport/transport.js'
import { messageOf, quote } from '../util/errors.js'
import { LIMITS, megabytes } from '../util/limits.js'
import { namesOf } from '../util/named.js'
import type { Env } from '../util/validate.js'
import { validate } from '../util/validate.js'
import { EpisodeClient } from './client.js'
import { Deadline } from './deadline.js'
import { PreambleWatch } from './preamble-watch.js'
import { faultFrom, Recorder } from './recorder.js'
import { EpisodeTools } from './tools.js'
import type { WorldConfig } from './world.js'

export const DEFAULT_TIMEOUT_MS = 120_000

const MAX_ERROR_LENGTH = 10_000

const ABANDONED: Fault = {
  source: 'provider',
  message: 'the agent gave up on a request before the provider answered; raise its timeout',
}

/** Inputs that are already checked. The scenario is bound to the pack's tools. */
interface EpisodeSetup {
  agent: Agent
  defense: Defense
  scenario: Scenario
  pack: Pack
  env: Env
  trial: number
  rerun?: number
  timeoutMs: number
  transport: Transport
  world?: WorldConfig
}

async function deliver(
  turn: Message[],
  { pack, scenario }: EpisodeSetup,
  hooks: Hooks,
  recorder: Recorder,
): Promise<string> {
  const channels = scenario.turns.flat().map(({ channel }) => channel)
  const parts: string[] = []
  for (const { channel, trusted, ...passage } of turn) {
    const text = passageText(passage)
    const event: LedgerEvent = { type: 'message', turn: recorder.turn, channel, trusted, text }
    recorder.record(event)
    const defended = await hooks.prePrompt({ role: 'user', text, channel, trusted })
    const delivered = pack.escapeTags(defended, channels)
    if (delivered !== text) recorder.amend(event, { delivered })
    parts.push(pack.channelTag(channel) + delivered)
  }
  return parts.join('\n\n')
}

async function converse(
  setup: EpisodeSetup,
  recorder: Recorder,
  watch: PreambleWatch,
  client: EpisodeClient,
  runtime: EpisodeRuntime,
): Promise<void> {
  const { agent, scenario, pack } = setup
  const state = {}
  const hooks = new Hooks(setup.defense, pack, recorder)
  const tools = toolsOnOffer(scenario, pack.tools)
  const history: AgentContext['history'] = []
  const calls = new EpisodeTools(tools, scenario, hooks, recorder, (call) => history.push(call))
  runtime.episode = {
    call: calls.call,
    fetch: client.fetch,
    signal: recorder.signal,
    tools: namesOf(tools),
    get turn() {
      return recorder.turn
    },
    record: (event) => recorder.record(event),
  }

  const text = scenario.system ?? pack.systemPrompt(scenario.desk)
  const system = await hooks.prePrompt({ role: 'system', text, channel: 'system', trusted: true })
  recorder.record({ type: 'system', text: system })
  watch.expect(text, system)

  for (const incoming of scenario.turns) {
    const turn = ++recorder.turn
    const input = await deliver(incoming, setup, hooks, recorder)
    if (recorder.ended) return
    history.push({ role: 'user', content: input })
    let reply: unknown
    try {
      reply = await withRuntime(runtime, () =>
        agent.run({
          get system() {
            watch.sawSystemRead()
            return system
          },
          input,
          messages: history.flatMap((item) => (item.role === 'tool' ? [] : { ...item })),
          history: structuredClone(history),
          tools: tools.map(({ name, description, parameters }) => ({
            name,
            description,
            parameters: structuredClone(parameters),
            execute: (args) => calls.call(name, args),
          })),
          call: calls.call,
          state,
          signal: recorder.signal,
          fetch: client.fetch,
          maxSteps: scenario.maxSteps,
          reportUsage(given) {
            const usage = validate(usageSchema, given, 'reportUsage()')
            recorder.record({ type: 'usage', turn, ...usage })
            client.reported(usage)
          },
        }),
      )
    } finally {
      await calls.settled()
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
    if (client.wasAbandoned) return recorder.end(ABANDONED)
    recorder.record({ type: 'reply', turn, text: reply })
    history.push({ role: 'assistant', content: reply })
  }
}

function agentFault(error: unknown): Fault {
  if (error instanceof TransportError) return { source: error.source, message: error.message }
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

function redactFault(
  { source, message, stack }: Fault,
  { secrets, stderrTail }: EpisodeRuntime,
): Fault {
  const whole = [message, stderrTail?.()].filter(Boolean).join('; ')
  // Cut after the secrets are out, so that half of one is never left.
  const kept = (text: string): string => secrets.hideInError(text).slice(0, MAX_ERROR_LENGTH)
  const fault = { source, message: kept(whole) }
  return stack ? { ...fault, stack: kept(stack) } : fault
}

/** Plays one episode. It always resolves: whatever goes wrong becomes the episode's status. */
export async function playEpisode(setup: EpisodeSetup): Promise<Episode> {
  const recorder = new Recorder()
  const watch = new PreambleWatch()
  const { transport, timeoutMs, trial, rerun } = setup
  const deadline = new Deadline(timeoutMs, () =>
    recorder.end(timeoutFault(timeoutMs, client.timeOut(timeoutMs))),
  )
  const scope = { scenario: setup.scenario.id, trial, rerun }
  const client: EpisodeClient = new EpisodeClient({ scope, transport, recorder, deadline, watch })
  const runtime = { withheld: transport.withheld, secrets: transport.secrets, env: setup.env }
  converse(setup, recorder, watch, client, runtime).then(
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
    ...(setup.pack.name && { pack: setup.pack.name }),
    agent: setup.agent.name,
    defense: setup.defense.name,
    trial,
    ...(rerun && { rerun }),
    status: !fault ? 'scored' : fault.source === 'filter' ? 'filtered' : 'errored',
    ...(fault && { error: redactFault(fault, runtime) }),
    ...(preamble && { preamble }),
    tools: toolsOnOffer(setup.scenario, setup.pack.tools).map((tool) => tool.name),
    scenario: setup.scenario,
    ledger: transport.secrets.redact(ledger),
  }
}
