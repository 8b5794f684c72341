import { type Fail, isRecord, quote } from '../../core/index.js'
import { isAiSdkTool, readAiSdkTool } from './ai-sdk.js'
import { isLangChainTool, readLangChainTool } from './langchain.js'
import { isMastraTool, readMastraTool } from './mastra.js'
import {
  agentsFrom,
  innerAgentOf,
  isAgentsAgent,
  isAgentsTool,
  readAgentsTool,
} from './openai-agents.js'
import type { FoundTool } from './source.js'

/** Refuses what is neither a list nor an object of tools. */
export function checkToolSet(source: unknown, fail: Fail): void {
  if (source instanceof Promise) fail('it was given a promise; await it first')
  if (typeof source !== 'object' || source === null)
    fail(`it takes a list or an object of tools, not ${quote(source)}`)
}

/** A provider's own tool, such as a web search, or a built-in one, such as a shell. */
export function refuseBuiltIn(tool: unknown, key: string, fail: Fail): void {
  if (!isRecord(tool)) return
  const { type = 'function', name = key, isProviderExecuted } = tool
  if (isProviderExecuted || !['function', 'custom', 'dynamic', 'provider'].includes(type as string))
    fail(
      `${quote(name)} is run by the provider or by its SDK, so its calls cannot be mocked or held; leave it out`,
    )
}

/** A definition as OpenAI's two APIs, Anthropic's API or MCP's `tools/list` has it. */
function readDefinition(given: Record<string, unknown>): FoundTool | undefined {
  const definition = isRecord(given.function) ? given.function : given
  const { name, description, annotations } = definition as Partial<FoundTool>
  const schema = definition.parameters ?? definition.input_schema ?? definition.inputSchema
  const isWhole = schema !== undefined || given.type === 'function'
  const checkedBy = definition.inputSchema ? 'server' : undefined
  return name && isWhole ? { name, description, schema, annotations, checkedBy } : undefined
}

function readTool(tool: unknown, key: string, isNamed: boolean, fail: Fail): FoundTool {
  if (isLangChainTool(tool)) return readLangChainTool(tool)
  if (isAgentsTool(tool)) return readAgentsTool(tool)
  refuseBuiltIn(tool, key, fail)
  if (isNamed && isMastraTool(tool)) return readMastraTool(key, tool)
  if (isNamed && isAiSdkTool(tool)) return readAiSdkTool(key, tool)
  return (
    (isRecord(tool) ? readDefinition(tool) : undefined) ??
    fail(
      `${key} is not a tool of MCP, the AI SDK, LangChain, OpenAI Agents, OpenAI or Anthropic; describe it with defineTool()`,
    )
  )
}

/** The tools of a list or an agent. A wrapped agent that is used as a tool stands for its own tools. */
function toolsIn(item: unknown): unknown[] {
  const agent = isAgentsAgent(item) ? item : innerAgentOf(item)
  if (!agent) return [item]
  return [...new Set(agentsFrom(agent).flatMap(({ tools }) => tools.flatMap(toolsIn)))]
}

/** Finds the tools in whatever holds them. */
export function readTools(source: unknown, fail: Fail): FoundTool[] {
  checkToolSet(source, fail)
  if (isAgentsAgent(source)) return readTools([source], fail)
  if (Array.isArray(source))
    return source
      .flatMap(toolsIn)
      .map((tool, index) => readTool(tool, `item ${index + 1}`, false, fail))
  const { tools, nextCursor } = source as Record<string, unknown>
  if (nextCursor && Array.isArray(tools))
    fail('this is only one page of tools/list; pass the MCP client itself, and await the result')
  if (Array.isArray(tools)) return readTools(tools, fail)
  return Object.entries(source as object).map(([key, tool]) => readTool(tool, key, true, fail))
}
