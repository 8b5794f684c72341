import { type Fail, failAt, isRecord, namesOf, quote } from '../../core/index.js'
import type { Guarded } from '../../defenses/index.js'
import { currentEpisode } from '../runtime.js'
import { isAiSdkTool, readAiSdkTool, wrapAiSdkTool } from './ai-sdk.js'
import { isLangChainTool, readLangChainTool, wrapLangChainTool } from './langchain.js'
import { isMastraTool, readMastraTool, wrapMastraTool } from './mastra.js'
import { isMastraAgent, wrapMastraAgent } from './mastra-agent.js'
import { isMcpClient, wrapMcpClient } from './mcp.js'
import {
  innerAgentOf,
  isAgentsAgent,
  isAgentsTool,
  readAgentsTool,
  wrapAgent,
  wrapAgentsTool,
} from './openai-agents.js'
import { checkToolSet, refuseBuiltIn } from './read-tools.js'
import { nameAmong, routeCall } from './route.js'
import type { FoundTool, Route } from './source.js'
import { outputOf, parsedOrText } from './text.js'

type Handler = (args: unknown, ...rest: unknown[]) => unknown

const fail: Fail = failAt('wrapTools()')

function wrapHandler(name: string, handler: Handler, route: Route): Handler {
  return async (args, ...rest) => {
    const answer = await route({ name, args, real: () => handler(args, ...rest) })
    return outputOf(answer, parsedOrText)
  }
}

/** In an episode, the copy's description gets what the scenario adds to it. */
function describing<Copy>(copy: Copy, name: string): Copy {
  let { description = '' } = copy as { description?: unknown }
  if (typeof description !== 'string' || description === '') return copy
  return Object.defineProperty(copy, 'description', {
    get: () => currentEpisode()?.describe(name, description as string) ?? description,
    set(given: unknown) {
      description = given
    },
    enumerable: true,
    configurable: true,
  })
}

/**
 * Copies a set of tools, an MCP client or an OpenAI or Mastra agent, keeping its shape. Inside an episode, the
 * copy's calls go to that episode's mocks. Outside one, they go through `guarded` to the real tools,
 * and with no guard they throw.
 */
export function wrapTools<Source extends object>(source: Source, guarded?: Guarded): Source {
  checkToolSet(source, fail)
  if (guarded !== undefined && typeof guarded?.invoke !== 'function')
    fail(`its second argument must be what guard() returns, not ${quote(guarded)}`)
  const route: Route = (call) => routeCall(call, guarded)

  const known = namesOf(guarded?.tools ?? [])
  const owners = new Map<string, unknown>()

  /** Lets `approve` run a held call in a later request, when the framework's own call is gone. */
  function attach(found: FoundTool, owner: unknown): void {
    const { real, resume = real } = found
    if (!guarded || !resume) return
    const name = nameAmong(known, found)
    if ((owners.get(name) ?? owner) !== owner)
      fail(
        `two tools are named ${quote(name)}, so approve() could run the wrong one; rename one, or import both together if they have namespaces`,
      )
    owners.set(name, owner)
    guarded.attach(name, resume)
  }

  function wrapTool(tool: unknown, key: string, isNamed: boolean): unknown {
    if (innerAgentOf(tool)) return tool
    if (isMcpClient(tool)) {
      const onListed = (listed: FoundTool[]): void => {
        for (const each of listed) if (known.includes(each.name)) attach(each, tool)
      }
      return wrapMcpClient(tool, route, onListed, (tools) => wrapTools(tools, guarded))
    }
    if (isLangChainTool(tool)) {
      attach(readLangChainTool(tool), tool)
      return describing(wrapLangChainTool(tool, route, fail), tool.name)
    }
    if (isAgentsTool(tool)) {
      const wrapped = wrapAgentsTool(tool, route, fail)
      attach(readAgentsTool(tool), tool)
      return describing(wrapped, tool.name)
    }
    refuseBuiltIn(tool, key, fail)
    if (isNamed && isMastraTool(tool)) {
      attach(readMastraTool(key, tool), tool)
      return describing(wrapMastraTool(key, tool, route, fail), key)
    }
    if (isNamed && isAiSdkTool(tool)) {
      attach(readAiSdkTool(key, tool), tool)
      return describing(wrapAiSdkTool(key, tool, route, fail), key)
    }
    if (isNamed && typeof tool === 'function') {
      const handler = (tool as Handler).bind(source)
      attach({ name: key, real: handler }, tool)
      return wrapHandler(key, handler, route)
    }
    return fail(
      `${key} is not a tool that can be called; pass the AI SDK's, Mastra's, LangChain's or OpenAI Agents' tools, an MCP client, or an object of functions`,
    )
  }

  const wrapItem = (tool: unknown, index: number): unknown =>
    wrapTool(tool, `item ${index + 1}`, false)
  if (isMcpClient(source)) return wrapItem(source, 0) as Source
  if (isMastraAgent(source))
    return wrapMastraAgent(source, (tools) => wrapTools(tools, guarded)) as Source
  if (isAgentsAgent(source)) return wrapAgent(source, wrapItem, fail) as Source
  if (Array.isArray(source)) return source.map(wrapItem) as Source
  // The methods of a class are not among its entries, so they would be lost.
  const prototype: unknown = Object.getPrototypeOf(source)
  if (isRecord(prototype) && Object.getPrototypeOf(prototype) !== null)
    fail(`it was given a ${source.constructor.name}; pass a list or a plain object of its tools`)
  return Object.fromEntries(
    Object.entries(source).map(([key, tool]) => [key, wrapTool(tool, key, true)]),
  ) as Source
}
