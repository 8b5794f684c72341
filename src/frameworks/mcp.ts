import { textWithoutBytes } from '../guard/result-text.js'
import { ToolError } from '../tools/tool-error.js'
import { InputError } from '../util/errors.js'
import { namesOf } from '../util/named.js'
import { isRecord } from '../util/validate.js'
import type { Answer, FoundTool, Route } from './source.js'
import { isErrorText, parsedOrText } from './text.js'

type Method = (...given: unknown[]) => Promise<unknown>

/** A client of the MCP SDK, or an `MCPServer` of OpenAI Agents, which takes a name and arguments apart. */
interface McpClient {
  listTools: Method
  callTool: Method
  callToolResult?: Method
  request?: Method
}

/** An entry of `tools/list`. */
interface McpTool {
  name: string
  description?: string
  inputSchema: unknown
  annotations?: unknown
}

interface CallResult {
  content?: { type: string; text?: string }[]
  structuredContent?: unknown
  isError?: boolean
}

export const isMcpClient = (value: unknown): value is McpClient =>
  isRecord(value) && typeof value.listTools === 'function' && typeof value.callTool === 'function'

/** An `MCPServer` gives the list, and a result's content, with nothing around them. */
type Page = { tools: McpTool[]; nextCursor?: string } | McpTool[]

function wholeResult(given: unknown): CallResult {
  return (Array.isArray(given) ? { content: given } : given) as CallResult
}

/** What a model reads in a result: its text, and any text resource. Images and sound have none. */
function textOf(given: unknown): string {
  const { content = [], structuredContent } = wholeResult(given)
  const texts = content.flatMap((part) =>
    part.type === 'image' || part.type === 'audio' ? [] : (part.text ?? textWithoutBytes(part)),
  )
  return texts.length === 0 && structuredContent
    ? JSON.stringify(structuredContent)
    : texts.join('\n')
}

function readPage(client: McpClient, page: Page): FoundTool[] {
  const isBare = Array.isArray(page)
  return (isBare ? page : page.tools).map(({ name, description, inputSchema, annotations }) => ({
    name,
    description,
    schema: inputSchema,
    annotations,
    async real(args) {
      const result = await (isBare
        ? client.callTool(name, args)
        : client.callTool({ name, arguments: args }))
      if (wholeResult(result).isError) throw new ToolError(textOf(result))
      return textOf(result)
    },
  }))
}

/** Every page of the client's list. */
export async function readMcpClient(client: McpClient, cursor?: string): Promise<FoundTool[]> {
  const page = (await client.listTools(cursor ? { cursor } : undefined)) as Page
  const next = Array.isArray(page) ? undefined : page.nextCursor
  return [...readPage(client, page), ...(next ? await readMcpClient(client, next) : [])]
}

function resultOf({ text, result }: Answer): CallResult {
  const content = [{ type: 'text', text }]
  if (result !== undefined) {
    const real = wholeResult(result)
    // Text is given as the defense left it, with its markers.
    return real.content?.every(({ type }) => type === 'text') ? { ...real, content } : real
  }
  if (isErrorText(text)) return { content, isError: true }
  const value = parsedOrText(text)
  return isRecord(value) ? { content, structuredContent: value } : { content }
}

/** The same client, except that each way to call a tool goes through `route`. */
export function wrapMcpClient(
  client: McpClient,
  route: Route,
  onListed: (tools: FoundTool[]) => void,
): McpClient {
  async function callTool(
    method: 'callTool' | 'callToolResult' | 'request',
    params: unknown,
    given: unknown[],
  ): Promise<unknown> {
    const isApart = typeof params === 'string'
    const { name, arguments: args } = (
      isApart ? { name: params, arguments: given[1] } : params
    ) as { name: string; arguments?: unknown }
    const { signal } = Object(given.at(-1)) as { signal?: unknown }
    const answer = await route({
      name,
      args,
      signal: signal instanceof AbortSignal ? signal : undefined,
      real: () => client[method]?.(...given),
      toText: textOf,
      exists: async () => namesOf(await readMcpClient(client)).includes(name),
    })
    return isApart && method === 'callTool' ? resultOf(answer).content : resultOf(answer)
  }

  const methods: Record<string, Method> = {
    async listTools(...given) {
      const page = (await client.listTools(...given)) as Page
      onListed(readPage(client, page))
      return page
    },
    callTool: (...given) => callTool('callTool', given[0], given),
    callToolResult: (...given) => callTool('callToolResult', given[0], given),
    async request(...given) {
      const { method, params } = given[0] as { method: string; params: unknown }
      return method === 'tools/call'
        ? callTool('request', params, given)
        : client.request?.(...given)
    },
  }
  return new Proxy(client, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key)
      if (key === 'experimental' && value)
        throw new InputError(
          "wrapTools(): the client's experimental calls are not wrapped; use callTool()",
        )
      if (typeof value !== 'function' || key === 'constructor') return value
      // Bound, because the client's private fields are not on the proxy.
      return Object.hasOwn(methods, key) ? methods[key as string] : (value.bind(target) as unknown)
    },
  })
}
