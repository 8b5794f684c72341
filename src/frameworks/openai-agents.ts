import { isRecord } from '../util/validate.js'
import { recordHandoff } from './handoff.js'
import type { FoundTool, Route } from './source.js'
import { outputOf, parsedOrText } from './text.js'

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
  invoke: (runContext: unknown, input: string, details?: CallDetails) => Promise<unknown>
}

interface AgentsAgent {
  name: string
  tools: unknown[]
  mcpServers: unknown[]
  handoffs: (AgentsAgent | Handoff)[]
  clone: (config: Partial<AgentsAgent>) => AgentsAgent
  on: (event: string, listener: (...given: never[]) => void) => unknown
  emit: (event: string, ...given: unknown[]) => unknown
}

interface Handoff {
  agent: AgentsAgent
  agentName: string
  clone: (overrides: { agent: AgentsAgent; agentName: string }) => Handoff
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

export function readAgentsTool(tool: AgentsTool): FoundTool {
  const { name, description, parameters } = tool
  return {
    name,
    description,
    schema: parameters,
    real: (args) => tool.invoke({ context: {} }, JSON.stringify(args)),
  }
}

export function wrapAgentsTool(tool: AgentsTool, route: Route): AgentsTool {
  const invoke: AgentsTool['invoke'] = async (runContext, input, details) => {
    const answer = await route({
      name: tool.name,
      args: input,
      id: details?.toolCall?.callId,
      signal: details?.signal,
      real: () => tool.invoke(runContext, input, details),
    })
    return outputOf(answer, tool.outputSchema ? parsedOrText : String)
  }
  // A refusal does not fit an output schema. A copy of the named fields alone is not checked
  // against it, and the real invoke still checks the real result.
  const fields = tool.outputSchema ? Object.fromEntries(Object.entries(tool)) : tool
  return { ...(fields as AgentsTool), invoke }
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
  for (const [agent, copy] of copies) {
    copy.handoffs = agent.handoffs.map((next) =>
      isAgentsAgent(next)
        ? copyOf(next)
        : next.clone({ agent: copyOf(next.agent), agentName: next.agentName }),
    )
    copy.on('agent_handoff', (_: unknown, next: AgentsAgent) =>
      recordHandoff(agent.name, next.name),
    )
    // A clone has none of the application's listeners.
    for (const event of AGENT_EVENTS) copy.on(event, (...given) => agent.emit(event, ...given))
  }
  return copyOf(first)
}
