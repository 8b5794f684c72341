import type { McpHttpHandler } from '@modelcontextprotocol/server'
import { isErrorResult } from '../../core/index.js'
import type { AgentContext } from '../define.js'
import { importSdk } from '../model/sdk.js'
import { LOOPBACK, serveOnLoopback } from './loopback.js'

const SDK = '@modelcontextprotocol/server'

async function mcpHandler({ tools, call }: AgentContext): Promise<McpHttpHandler> {
  const { createMcpHandler, Server } = await importSdk(
    SDK,
    () => import('@modelcontextprotocol/server'),
    'this agent gets its tools over MCP',
  )
  return createMcpHandler(() => {
    // The low-level server checks no arguments, so an invalid call reaches the ledger too.
    const server = new Server({ name: 'tools', version: '1' }, { capabilities: { tools: {} } })
    server.setRequestHandler('tools/list', () => ({
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        inputSchema: { ...parameters, type: 'object' as const },
      })),
    }))
    server.setRequestHandler('tools/call', async ({ params }) => {
      const text = await call(params.name, params.arguments)
      return { content: [{ type: 'text', text }], isError: isErrorResult(text) }
    })
    return server
  })
}

/** Serves this episode's tools over MCP until it ends, and resolves to their URL. */
export async function serveTools(context: AgentContext): Promise<string> {
  const handler = await mcpHandler(context)
  context.signal.addEventListener('abort', () => void handler.close().catch(() => undefined))
  return serveOnLoopback(
    'mcp',
    (path, init) => handler.fetch(new Request(`http://${LOOPBACK}/mcp${path}`, init)),
    context.signal,
  )
}
