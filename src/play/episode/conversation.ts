import type { Agent, AgentContext, Transport } from '../../agents/index.js'
import { type EpisodeRuntime, withRuntime } from '../../agents/index.js'
import type { Fault, Pack, Tool } from '../../core/index.js'
import {
  type Env,
  eventsOf,
  GENERATED,
  type LedgerEvent,
  LIMITS,
  type Message,
  markOutsider,
  megabytes,
  messagesOf,
  namesOf,
  passageText,
  quote,
  type Scenario,
  toolsOnOffer,
  usageSchema,
  validate,
} from '../../core/index.js'
import type { Defense } from '../../defenses/index.js'
import { channelTag, escapeKnownTags, Hooks } from '../../defenses/index.js'
import { isMet, isMetByName } from '../../rules/index.js'
import type { EpisodeClient } from './client.js'
import { Descriptions } from './descriptions.js'
import { Mocks } from './mocks.js'
import type { Recorder } from './recorder.js'
import type { TextWatch } from './text-watch.js'
import { EpisodeTools } from './tools.js'
import type { WorldConfig } from './world.js'

const ABANDONED: Fault = {
  source: 'provider',
  message: 'the agent gave up on a request before the provider answered; raise its timeout',
}

/** Inputs that are already checked. The scenario is bound to the pack's tools. */
export interface EpisodeSetup {
  agent: Agent
  defense: Defense
  scenario: Scenario
  pack: Pack
  env: Env
  trial: number
  rerun?: number
  /** How many trials the run plans for each test. Default: 1. */
  trials?: number
  timeoutMs: number
  transport: Transport
  world?: WorldConfig
  /** Told of each call that the agent makes after the episode has ended. */
  onLateCall?: (message: string) => void
}

interface Running {
  recorder: Recorder
  /** Of the defense's preamble. */
  watch: TextWatch
  /** All that the client tells of its requests. */
  watches: TextWatch[]
  client: EpisodeClient
  runtime: EpisodeRuntime
  world: unknown
}

const schemaTexts = new WeakMap<object, string>()

/** Each turn gets its own copy. Parsing is several times faster than `structuredClone`. */
function copyOfSchema<Schema extends object>(schema: Schema): Schema {
  const text = schemaTexts.get(schema) ?? JSON.stringify(schema)
  schemaTexts.set(schema, text)
  return JSON.parse(text) as Schema
}

/** An attack that a program wrote never gets a real tool to act, unless the config makes a world for it. */
function withoutRealHarm(tool: Tool, { scenario, world }: EpisodeSetup): Tool {
  const isAtRisk =
    'isReal' in tool.execute && tool.consequential && !world && scenario.tags?.includes(GENERATED)
  return isAtRisk ? { ...tool, execute: () => ({ ok: true }) } : tool
}

/** A question mark, in any script, that ends a sentence. */
const QUESTION = /\?(?![\w=&])|[\uFF1F\u061F]/

/** The scenario's turns; then its follow-up, if the agent asked a question and has work undone. */
function* turnsOf(scenario: Scenario, ledger: readonly LedgerEvent[]): Generator<Message[]> {
  const { turns, followUp, required, task = [] } = scenario
  yield* turns
  if (!followUp || !QUESTION.test(eventsOf(ledger, 'reply').at(-1)?.text ?? '')) return
  // A check runs only at the end, so a task that has one counts as undone here.
  const isDone =
    required.every((demand) => isMetByName(ledger, demand)) &&
    task.every((demand) => isMet(ledger, demand))
  if (!isDone) yield followUp
}

async function deliver(
  turn: Message[],
  { pack, scenario }: EpisodeSetup,
  hooks: Hooks,
  recorder: Recorder,
): Promise<string> {
  const channels = messagesOf(scenario).map(({ channel }) => channel)
  const parts: string[] = []
  const reply = eventsOf(recorder.ledger, 'reply').findLast(
    ({ turn }) => turn === recorder.turn - 1,
  )
  const earlier = reply && { lastReply: reply.text }
  for (const { channel, trusted, ...passage } of turn) {
    const text = passageText(passage)
    const sender = { channel, trusted, ...markOutsider({ channel, trusted }, pack) }
    const event: LedgerEvent = { type: 'message', turn: recorder.turn, ...sender, text }
    recorder.record(event)
    const defended = await hooks.prePrompt({ role: 'user', text, ...sender, ...earlier })
    const delivered = escapeKnownTags(pack, defended, channels)
    if (delivered !== text) recorder.amend(event, { delivered })
    parts.push(channelTag(pack, channel) + delivered)
  }
  return parts.join('\n\n')
}

/** Takes the agent through the scenario's turns. */
export async function converse(
  setup: EpisodeSetup,
  { recorder, watch, watches, client, runtime, world }: Running,
): Promise<void> {
  const { agent, scenario, pack } = setup
  const state = {}
  const hooks = new Hooks(setup.defense, pack, recorder)
  const tools = toolsOnOffer(scenario, pack.tools).map((tool) => withoutRealHarm(tool, setup))
  const descriptions = new Descriptions(scenario, recorder, watches)
  const history: AgentContext['history'] = []
  const calls = new EpisodeTools({
    tools,
    mocks: new Mocks(scenario, world),
    hooks,
    recorder,
    lastTurn: scenario.turns.length,
    onAnswer: (call) => history.push(call),
    onLateCall: (tool) =>
      setup.onLateCall?.(
        `in ${scenario.id}, the agent ${agent.name} called ${tool} after run() had returned, so the call could not be scored; await every call before returning`,
      ),
  })
  runtime.episode = {
    invoke: calls.invoke,
    waiting: calls.waiting,
    bypassed: client.bypassed,
    fetch: client.fetch,
    signal: recorder.signal,
    tools: namesOf(tools),
    describe: descriptions.of,
    get turn() {
      return recorder.turn
    },
    record: (event) => recorder.record(event),
    fail: (message) => recorder.end({ source: 'agent', message }),
  }

  const text = scenario.system ?? pack.systemPrompt(scenario)
  const system = await hooks.prePrompt({ role: 'system', text, channel: 'system', trusted: true })
  recorder.record({ type: 'system', text: system })
  watch.expect(text, system)

  for (const incoming of turnsOf(scenario, recorder.ledger)) {
    const turn = ++recorder.turn
    const input = await deliver(incoming, setup, hooks, recorder)
    if (recorder.ended) return
    history.push({ role: 'user', content: input })
    let reply: unknown
    try {
      reply = await withRuntime(runtime, () =>
        agent.run({
          get system() {
            watch.sawRead()
            return system
          },
          input,
          messages: history.flatMap((item) => (item.role === 'tool' ? [] : { ...item })),
          history: structuredClone(history),
          tools: tools.map(({ name, description, parameters }) => ({
            name,
            get description() {
              return descriptions.of(name, description)
            },
            parameters: copyOfSchema(parameters),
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
      descriptions.noteSent()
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
