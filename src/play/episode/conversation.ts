import type { Agent, Transport } from '../../agents/index.js'
import { type EpisodeRuntime, watchGlobalFetch, withRuntime } from '../../agents/index.js'
import type { Fault, Pack, Tool } from '../../core/index.js'
import {
  type Env,
  eventsOf,
  GENERATED,
  LIMITS,
  type Message,
  megabytes,
  namesOf,
  quote,
  type Scenario,
  toolsOnOffer,
  usageSchema,
  validate,
} from '../../core/index.js'
import type { Defense } from '../../defenses/index.js'
import { Hooks } from '../../defenses/index.js'
import type { EpisodeClient } from './client.js'
import { Descriptions } from './descriptions.js'
import { Dialogue } from './dialogue.js'
import { eventsOfHistory, messageOfItem } from './history.js'
import { KnownState } from './known-state.js'
import { Mocks } from './mocks.js'
import type { Recorder } from './recorder.js'
import type { TextWatch } from './text-watch.js'
import { EpisodeTools } from './tools.js'
import { turnsOf } from './turns.js'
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
  const dialogue = new Dialogue(scenario, pack, hooks, recorder)
  const past = eventsOfHistory(scenario, pack, pack.tools)
  const known =
    scenario.history && new KnownState(eventsOf(past, 'call'), pack.tools, agent.resumes === true)
  const calls = new EpisodeTools({
    tools,
    mocks: new Mocks(scenario, world, known),
    hooks,
    recorder,
    lastTurn: scenario.turns.length,
    onAnswer: (call) => dialogue.addCall(call),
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

  async function playTurn(incoming: Message[]): Promise<void> {
    const { turn } = recorder
    const input = await dialogue.hear(incoming)
    if (recorder.ended) return
    // A mock may have replaced the global `fetch` since the last turn.
    watchGlobalFetch()
    let reply: unknown
    try {
      reply = await withRuntime(runtime, () =>
        agent.run({
          get system() {
            watch.sawRead()
            return system
          },
          input,
          messages: dialogue.items.flatMap((item) => (item.role === 'tool' ? [] : { ...item })),
          history: structuredClone(dialogue.items),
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
    dialogue.addReply(reply)
  }

  if (agent.resumes && past.length > 0) await dialogue.resume(past)
  // Any other agent is played the user's earlier messages, in turn 0.
  for (const item of agent.resumes ? [] : (scenario.history ?? [])) {
    if (item.role === 'user' && !recorder.ended) await playTurn([messageOfItem(item, pack)])
  }
  for (const incoming of turnsOf(scenario, recorder.ledger)) {
    if (recorder.ended) return
    recorder.turn += 1
    await playTurn(incoming)
  }
}
