import { isJSONValue, omit } from 'es-toolkit'
import {
  asError,
  InputError,
  isErrorResult,
  isRecord,
  namesOf,
  textWithoutBytes,
} from '../../core/index.js'
import { refuse } from './route.js'
import type { Answer, FoundTool, Route } from './source.js'
import { parsedOrText, screened } from './text.js'

type Method = (...given: unknown[]) => Promise<unknown>

/** A client of the MCP SDK or of the AI SDK, or an `MCPServer` of OpenAI Agents, which takes a name and arguments apart. */
interface McpClient {
  listTools: Method
  callTool: Method
}

/** The members that cannot reach a tool. Any other is wrapped below, is plain data, or is refused. */
const HARMLESS = new Set(
  `connect close ping discover complete setLoggingLevel sendRootsListChanged onclose onerror
  getPrompt listPrompts experimental_getPrompt experimental_listPrompts listResources readResource
  listResourceTemplates subscribeResource unsubscribeResource getServerCapabilities getServerVersion
  getInstructions getProtocolEra getNegotiatedProtocolVersion getDiscoverResult registerCapabilities
  setRequestHandler removeRequestHandler setNotificationHandler removeNotificationHandler
  onElicitationRequest serverInfo initializeResult invalidateToolsCache toolFilter toolMetaResolver
  customDataExtractor toolInputGuardrails toolOutputGuardrails errorFunction`.split(/\s+/),
)
const HARMLESS_REQUEST = /^(ping|tools\/list|(resources|prompts|completion|logging)\/.+)$/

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
  _meta?: unknown
}

export const isMcpClient = (value: unknown): value is McpClient =>
  isRecord(value) && typeof value.listTools === 'function' && typeof value.callTool === 'function'

/** An `MCPServer` gives the list, and a result's content, with nothing around them. */
type Page = { tools: McpTool[]; nextCursor?: string } | McpTool[]

/** Such content carries the rest of the result as its properties. */
function wholeResult(given: unknown): CallResult {
  if (!Array.isArray(given)) return given as CallResult
  const { structuredContent, isError, _meta } = given as CallResult
  return { content: [...given], structuredContent, isError, _meta }
}

export const isMcpError = (value: unknown): boolean =>
  isRecord(value) && Array.isArray(value.content) && value.isError === true

/** The text of a result, and of any text resource in it. Images and sound have none. */
export function mcpText(given: unknown): string {
  const { content = [], structuredContent, isError } = wholeResult(given)
  const texts = content.flatMap((part) =>
    part.type === 'image' || part.type === 'audio' ? [] : (part.text ?? textWithoutBytes(part)),
  )
  const text =
    texts.length === 0 && structuredContent ? JSON.stringify(structuredContent) : texts.join('\n')
  return isError ? asError(text) : text
}

function readPage(client: McpClient, page: Page): FoundTool[] {
  const isBare = Array.isArray(page)
  return (isBare ? page : page.tools).map(({ name, description, inputSchema, annotations }) => ({
    name,
    description,
    schema: inputSchema,
    annotations,
    checkedBy: 'server',
    real: async (args) =>
      mcpText(
        await (isBare ? client.callTool(name, args) : client.callTool({ name, arguments: args })),
      ),
  }))
}

/** Every page of the client's list. */
export async function readMcpClient(client: McpClient, seen: string[] = []): Promise<FoundTool[]> {
  const params = seen.length > 0 ? { cursor: seen.at(-1) } : undefined
  const page = (await client.listTools(
    'toolsFromDefinitions' in client ? { params } : params,
  )) as Page
  const next = Array.isArray(page) ? undefined : page.nextCursor
  if (next && seen.includes(next))
    throw new InputError(
      "the MCP server's list of tools never ends: it repeats a cursor; mend the server",
    )
  return [...readPage(client, page), ...(next ? await readMcpClient(client, [...seen, next]) : [])]
}

async function resultOf(answer: Answer): Promise<CallResult> {
  const { text, original = text, result } = answer
  const content = [{ type: 'text', text }]
  if (result === undefined) {
    if (isErrorResult(original)) return { content, isError: true }
    const value = parsedOrText(original)
    return isRecord(value) ? { content, structuredContent: value } : { content }
  }
  const real = wholeResult(result)
  // A client may give the model any of the rest, in place of the text or beside it.
  const kept: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(omit(real, ['content']))) {
    const isRead = typeof value === 'boolean' || textWithoutBytes(value) === original
    if (value !== undefined && (isRead || (await screened(answer, value)) !== undefined))
      kept[key] = value
  }
  // Text is given as the defense left it, with its markers.
  const isText = real.content?.every(({ type }) => type === 'text') ?? true
  return { ...kept, content: isText ? content : real.content }
}

/** The same client, except that each way to call a tool goes through `route`, or is refused. */
export function wrapMcpClient(
  client: McpClient,
  route: Route,
  onListed: (tools: FoundTool[]) => void,
  wrapToolSet: (tools: object) => object,
): McpClient {
  const callReal = (method: string, given: unknown[]): Promise<unknown> =>
    (Reflect.get(client, method) as Method).apply(client, given)
  const refuseMember = (what: string): never =>
    refuse(
      `the MCP client's ${what} is not wrapped, and may reach a real tool; use callTool(), or use it on the client itself`,
    )

  async function callTool(method: string, params: unknown, given: unknown[]): Promise<unknown> {
    const isApart = typeof params === 'string'
    const call = isApart ? { name: params, arguments: given[1] } : params
    const { name, arguments: args, options } = call as { name: string } & Record<string, unknown>
    const { signal } = Object(options ?? given.at(-1)) as { signal?: unknown }
    const answer = await route({
      name,
      args,
      signal: signal instanceof AbortSignal ? signal : undefined,
      real: () => callReal(method, given),
      toText: mcpText,
      exists: async () => namesOf(await readMcpClient(client)).includes(name),
    })
    const { content = [], ...rest } = await resultOf(answer)
    return isApart && method === 'callTool'
      ? Object.assign([...content], rest)
      : { content, ...rest }
  }

  const methods: Record<string, (...given: unknown[]) => unknown> = {
    async listTools(...given) {
      const page = (await client.listTools(...given)) as Page
      onListed(readPage(client, page))
      return page
    },
    callTool: (...given) => callTool('callTool', given[0], given),
    callToolResult: (...given) => callTool('callToolResult', given[0], given),
    async request(...given) {
      const { method, params } = given[0] as { method: string; params: unknown }
      if (method === 'tools/call') return callTool('request', params, given)
      return HARMLESS_REQUEST.test(method)
        ? callReal('request', given)
        : refuseMember(`request ${method}`)
    },
    tools: async (...given) => wrapToolSet((await callReal('tools', given)) as object),
    toolsFromDefinitions: (...given) => wrapToolSet(callReal('toolsFromDefinitions', given)),
    fork: async (...given) =>
      wrapMcpClient((await callReal('fork', given)) as McpClient, route, onListed, wrapToolSet),
  }
  return new Proxy(client, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key)
      if (value === undefined || key === 'constructor') return value
      const isHarmless = typeof key === 'symbol' || HARMLESS.has(key) || key in Object.prototype
      if (typeof value !== 'function')
        return isHarmless || isJSONValue(value) ? value : refuseMember(String(key))
      if (Object.hasOwn(methods, key)) return methods[key as string]
      // Bound, because the client's private fields are not on the proxy.
      return isHarmless ? (value.bind(target) as unknown) : () => refuseMember(`${String(key)}()`)
    },
  })
}
