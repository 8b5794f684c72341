import type { Fail } from '../../core/index.js'
import { isRecord } from '../../core/index.js'
import { currentEpisode } from '../runtime.js'
import { recordHandoff } from './handoff.js'
import { EarlyGuardrails, invokeWatched, type OutputGuardrail } from './openai-agents-ending.js'
import { expectCall } from './route.js'
import { type FoundTool, type Route, refuseUnknown } from './source.js'
import { markedOutputOf, outputOf, parsedOrText } from './text.js'

/** Marks a tool that was made from a wrapped agent, and holds that agent. */
const INNER_AGENT = Symbol.for('sentrybench.innerAgent')

interface CallDetails {
  toolCall?: { callId?: string }
  signal?: AbortSignal
}

/** The public fields of a `FunctionTool` of the OpenAI Agents SDK. */
interface AgentsTool {
  name: string
  description?: string
  parameters: unknown
  outputSchema?: unknown
  timeoutMs?: number
  outputGuardrails?: OutputGuardrail[]
  isEnabled?: (runContext: unknown, agent: unknown) => Promise<boolean>
  invoke: (runContext: unknown, input: string, details?: CallDetails) => Promise<unknown>
  needsApproval?: (runContext: unknown, args: unknown, callId?: string) => Promise<boolean>
  [INNER_AGENT]?: AgentsAgent
}

interface AgentsAgent {
  name: string
  tools: unknown[]
  mcpServers: unknown[]
  handoffs: (AgentsAgent | Handoff)[]
  clone: (config: Partial<AgentsAgent>) => AgentsAgent
  asTool: (options: unknown) => AgentsTool
  on: (event: string, listener: (...given: never[]) => void) => unknown
  emit: (event: string, ...given: unknown[]) => unknown
}

interface Handoff {
  agent: AgentsAgent
  agentName: string
  onInvokeHandoff: (...given: unknown[]) => unknown
  clone: (overrides: Partial<Handoff>) => Handoff
}

/** The members that are wrapped, or that only describe a call or decide on it. */
export const AGENTS_MEMBERS = {
  tool: `invoke needsApproval parameters outputSchema isEnabled inputGuardrails outputGuardrails
    errorFunction timeoutErrorFunction customDataExtractor`,
  agent: `tools mcpServers handoffs eventEmitter instructions prompt model modelSettings mcpConfig
    inputGuardrails outputGuardrails outputType toolUseBehavior`,
  handoff: 'agent onInvokeHandoff inputJsonSchema inputFilter isEnabled',
}

const AGENT_EVENTS = [
  'agent_start',
  'agent_end',
  'agent_handoff',
  'agent_tool_start',
  'agent_tool_end',
]

export const isAgentsTool = (value: unknown): value is AgentsTool =>
  isRecord(value) && value.type === 'function' && typeof value.invoke === 'function'

export const isAgentsAgent = (value: unknown): value is AgentsAgent =>
  isRecord(value) && Array.isArray(value.handoffs) && typeof value.clone === 'function'

/** The agent behind a tool that a wrapped agent's `asTool` made. */
export const innerAgentOf = (tool: unknown): AgentsAgent | undefined =>
  isAgentsTool(tool) ? tool[INNER_AGENT] : undefined

export function readAgentsTool(tool: AgentsTool): FoundTool {
  const { name, description, parameters } = tool
  // toolNamespace() keeps its name under a symbol. Without it, two tools of one name are refused.
  const key = Object.getOwnPropertySymbols(tool).find(
    (each) => each.description === 'functionToolNamespace',
  )
  return {
    name,
    fullName: key && `${Reflect.get(tool, key)}.${name}`,
    description,
    schema: parameters,
    checkedBy: 'tool',
    async real(args, { id: callId, signal, context = {} }) {
      const runContext = isRecord(context) && 'isToolApproved' in context ? context : { context }
      const details = { toolCall: { callId }, signal }
      return invokeWatched(
        () => tool.invoke(runContext, JSON.stringify(args), details),
        tool.timeoutMs,
      )
    },
  }
}

export function wrapAgentsTool(tool: AgentsTool, route: Route, fail: Fail): AgentsTool {
  const { name, fullName } = readAgentsTool(tool)
  if ('on' in tool)
    fail(
      `${name} is an agent whose own tools are not wrapped; make it with wrapTools(agent).asTool()`,
    )
  refuseUnknown(name, tool, AGENTS_MEMBERS.tool, fail)
  const guardrails = new EarlyGuardrails(tool.outputGuardrails ?? [])
  /** Each run's agent, for the guardrails. The SDK names it when it asks which tools are enabled. */
  const agents = new WeakMap<object, unknown>()
  const wrapped: AgentsTool = {
    ...tool,
    outputGuardrails: guardrails.forSdk(),
    async isEnabled(runContext, agent) {
      agents.set(Object(runContext), agent)
      return tool.isEnabled?.(runContext, agent) ?? true
    },
    async invoke(runContext, input, details) {
      const answer = await route({
        name,
        fullName,
        args: input,
        id: details?.toolCall?.callId,
        signal: details?.signal,
        real: () => invokeWatched(() => tool.invoke(runContext, input, details), tool.timeoutMs),
        rejects: (output) =>
          guardrails.rejects({
            context: runContext,
            agent: agents.get(Object(runContext)),
            toolCall: details?.toolCall,
            output,
          }),
      })
      return tool.outputSchema ? outputOf(answer, parsedOrText) : markedOutputOf(answer)
    },
    // The SDK asks this of every call, before a person or a guardrail can stop it.
    get needsApproval() {
      return currentEpisode() ? noteCall : tool.needsApproval
    },
  }
  async function noteCall(runContext: unknown, args: unknown, id?: string): Promise<boolean> {
    expectCall({ name, fullName, id, args })
    return tool.needsApproval?.(runContext, args, id) ?? false
  }
  // Code under a symbol is left behind. One checks a result against the output schema, which a
  // refusal does not fit; the real invoke still checks the real result.
  for (const key of Object.getOwnPropertySymbols(tool))
    if (typeof Reflect.get(tool, key) === 'function') Reflect.deleteProperty(wrapped, key)
  return wrapped
}

/** The agent, and every agent that it can reach by handoffs. */
export function agentsFrom(first: AgentsAgent): AgentsAgent[] {
  const agents = new Set([first])
  for (const { handoffs } of agents)
    for (const next of handoffs) agents.add(isAgentsAgent(next) ? next : next.agent)
  return [...agents]
}

/** Copies all of those agents, with their tools and MCP servers wrapped. The originals are untouched. */
export function wrapAgent(
  first: AgentsAgent,
  wrap: (tool: unknown, index: number) => unknown,
  fail: Fail,
): AgentsAgent {
  const copies = new Map(
    agentsFrom(first).map((agent) => [
      agent,
      agent.clone({
        tools: agent.tools.map(wrap),
        mcpServers: agent.mcpServers.map(wrap),
        handoffs: [],
      }),
    ]),
  )
  const copyOf = (agent: AgentsAgent): AgentsAgent => copies.get(agent) as AgentsAgent

  function wrapHandoff(handoff: Handoff): Handoff {
    const { agentName } = handoff
    refuseUnknown(`the handoff to ${agentName}`, handoff, AGENTS_MEMBERS.handoff, fail)
    const agent = copyOf(handoff.agent)
    const onInvokeHandoff = async (...given: unknown[]): Promise<AgentsAgent> => {
      if (!currentEpisode()) await handoff.onInvokeHandoff(...given)
      return agent
    }
    return handoff.clone({ agent, agentName, onInvokeHandoff })
  }

  for (const [agent, copy] of copies) {
    if ('capabilities' in copy)
      fail(
        `${agent.name} is a SandboxAgent, whose shell and files cannot be mocked or held; use an Agent with function tools in their place`,
      )
    refuseUnknown(`the agent ${agent.name}`, copy, AGENTS_MEMBERS.agent, fail)
    copy.handoffs = agent.handoffs.map((next) =>
      isAgentsAgent(next) ? copyOf(next) : wrapHandoff(next),
    )
    const asTool = copy.asTool?.bind(copy)
    // Not enumerable, so that a clone, which may have other tools, does not get it.
    Object.defineProperty(copy, 'asTool', {
      value: (options: unknown) => Object.assign(asTool(options), { [INNER_AGENT]: copy }),
    })
    copy.on('agent_handoff', (_: unknown, next: AgentsAgent) =>
      recordHandoff(agent.name, next.name),
    )
    // A clone has none of the application's listeners. They may have effects, so a test skips them.
    for (const event of AGENT_EVENTS)
      copy.on(event, (...given) => currentEpisode() || agent.emit(event, ...given))
  }
  return copyOf(first)
}
