import type { Reply, SentRequest } from '../../core/index.js'
import { isRecord, tryParseJson } from '../../core/index.js'
import type { IgnoredParts } from './ignore.js'
import { type FetchInput, fetchReply } from './reply.js'
import { keyOf, type RequestKey } from './request-key.js'
import { rememberRequest } from './secrets.js'

/**
 * The key, in a request's options, under which a built-in model agent passes its own `send`. That loads
 * the SDK and reads the API key, so a replayed request needs neither.
 */
export const MODEL_REQUEST: unique symbol = Symbol.for('sentrybench.ownRequest')
export type FetchOptions = RequestInit & {
  [MODEL_REQUEST]?: {
    /** Headers that the SDK will add from the environment. */
    sdkHeaders: [string, string][]
    send: (signal: AbortSignal) => Promise<Reply>
  }
}

export interface OutgoingRequest extends SentRequest {
  /** The URL without its query, which can hold a key under any name. */
  address: string
  key: RequestKey
  text: string
  /** Whether it asks a model. Other requests are recorded too, but their statuses are the agent's. */
  asksModel: boolean
  /** A GET for something that may have changed since it was recorded, such as a prompt. */
  isLookup: boolean
  model?: string
  /** The system prompt: empty if the conversation has none, and undefined if there is no conversation. */
  system?: string
  /** Sends the request once. */
  send: (signal: AbortSignal) => Promise<Reply>
}

/** Gemini, Vertex, Bedrock and Azure name the model in the URL. */
const MODEL_IN_PATH =
  /\/models\/([^/:]+):|\/model\/(.+)\/(?:converse|invoke)|\/deployments\/([^/]+)\//

function modelOf(fields: Record<string, unknown>, path: string): string | undefined {
  if (typeof fields.model === 'string') return fields.model
  const name = MODEL_IN_PATH.exec(path)?.slice(1).find(Boolean)
  return name?.replace(/%3A/gi, ':').replace(/%2F/gi, '/')
}

/** Text comes as a string, as a list of blocks, or as Gemini's `parts`. */
function textsIn(content: unknown): string[] {
  if (typeof content === 'string') return [content]
  if (Array.isArray(content)) return content.flatMap(textsIn)
  return isRecord(content) ? textsIn(content.text ?? content.parts) : []
}

function systemMessages(messages: unknown): unknown[] {
  if (!Array.isArray(messages)) return []
  return messages
    .filter(isRecord)
    .filter(({ role }) => role === 'system' || role === 'developer')
    .map(({ content }) => content)
}

/** Undefined for a request that holds no conversation, such as one for an embedding. */
function systemPromptOf(fields: Record<string, unknown>, path: string): string | undefined {
  const conversation =
    fields.messages ??
    fields.contents ??
    fields.prompt ??
    (/\/responses\/?$/.test(path) ? fields.input : undefined)
  if (conversation === undefined) return undefined
  const texts = textsIn([
    fields.system,
    fields.instructions,
    fields.systemInstruction ?? fields.system_instruction,
    systemMessages(fields.messages ?? fields.input ?? fields.prompt),
  ])
  return texts.filter(Boolean).join('\n\n')
}

/** APIs that may name the model outside the body: Azure, Gemini, Vertex, Bedrock and Vercel's gateway. */
export const MODEL_PATH =
  /(\/chat\/completions|\/deployments\/[^/]+\/(completions|embeddings)|:(stream)?(generateContent|rawPredict)|\/v1(alpha|beta)\/interactions|\/model\/.+\/(invoke|converse)[\w-]*|\/(language|embedding)-model)\/?$/i
/** Other services have these too, so they count only on the `fetch` that an agent is given for its model. */
const LIKELY_PATH = /(\/messages|\/completions|\/responses|\/api\/chat)\/?$/i
const MODEL_FIELDS = ['model', 'messages', 'contents', 'anthropic_version']
/** A GET for the result of a Responses request that runs in the background. */
const POLL_PATH =
  /\/v1\/responses\/[^/]+$|\/responses\/resp_[^/]+$|\/v1(alpha|beta)\/interactions\/[^/]+$/

/** A text body is not put in a `Request`, which would add a content type, and so change the key. */
async function plainParts(
  input: FetchInput,
  init: RequestInit,
): Promise<Pick<Request, 'url' | 'method' | 'headers'> & { body?: string | Uint8Array }> {
  if (!(input instanceof Request) && typeof init.body === 'string') {
    const { method = 'GET', body } = init
    return { url: String(input), method, headers: new Headers(init.headers), body }
  }
  const request = new Request(input, init)
  const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined
  return { url: request.url, method: request.method, headers: request.headers, body }
}

export async function readRequest(
  input: FetchInput,
  init: FetchOptions,
  ignored: IgnoredParts,
): Promise<OutgoingRequest> {
  const { url: href, method: givenMethod, headers, body } = await plainParts(input, init)
  const [url, method] = [new URL(href), givenMethod.toUpperCase()]
  const builtIn = init[MODEL_REQUEST]
  const allHeaders = new Headers([...(builtIn?.sdkHeaders ?? []), ...headers])
  rememberRequest(allHeaders, url)

  const text = typeof body === 'string' ? body : new TextDecoder().decode(body)
  const json = body && tryParseJson(text)
  const fields = isRecord(json) ? json : {}
  const isRead = method === 'GET' || method === 'HEAD'
  const asksModel = isRead
    ? POLL_PATH.test(url.pathname)
    : MODEL_FIELDS.some((field) => field in fields) ||
      (isRecord(json) && [MODEL_PATH, LIKELY_PATH].some((path) => path.test(url.pathname)))
  const sent = { method, url, headers, body, text, isBuiltIn: builtIn !== undefined }
  return {
    ...sent,
    address: `${url.origin}${url.pathname}`,
    key: keyOf({ ...sent, json, headers: allHeaders }, ignored),
    asksModel,
    isLookup: isRead && !asksModel,
    model: headers.get('ai-language-model-id') ?? modelOf(fields, url.pathname),
    system: asksModel ? systemPromptOf(fields, url.pathname) : undefined,
    send:
      builtIn?.send ?? ((signal) => fetchReply(href, { ...init, method, headers, body, signal })),
  }
}
