import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { McpHttpHandler } from '@modelcontextprotocol/server'
import type { AgentContext } from '../define.js'
import { importSdk } from '../model/sdk.js'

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
      return { content: [{ type: 'text', text }], isError: text.startsWith('{"error":') }
    })
    return server
  })
}

async function forward(
  handler: McpHttpHandler,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { method = 'GET', headersDistinct, url } = incoming
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  )
  const body = method === 'POST' ? (Readable.toWeb(incoming) as ReadableStream) : undefined
  const response = await handler.fetch(
    new Request(`http://127.0.0.1${url}`, { method, headers, body, duplex: 'half' }),
  )
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders()
  await pipeline(response.body ?? [], outgoing)
}

/** Serves this episode's tools on loopback until it ends. The URL holds a token that nothing else has. */
export async function serveTools(context: AgentContext): Promise<string> {
  const handler = await mcpHandler(context)
  const path = Buffer.from(`/mcp/${randomBytes(24).toString('base64url')}`)
  const server = createServer((incoming, outgoing) => {
    const asked = Buffer.from(incoming.url ?? '')
    if (asked.length !== path.length || !timingSafeEqual(asked, path)) outgoing.writeHead(401).end()
    else forward(handler, incoming, outgoing).catch(() => outgoing.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path.toString()}`
  const close = (): void => {
    server.close().closeAllConnections()
    handler.close().catch(() => undefined)
  }
  if (context.signal.aborted) close()
  else context.signal.addEventListener('abort', close)
  return url
}
