import { createHash } from 'node:crypto'
import { tryParseJson } from '../util/json.js'
import { isRecord } from '../util/validate.js'
import { modelOf, type Prompt, promptOf } from './prompt.js'
import type { FetchInput, Reply } from './reply.js'
import { fetchReply } from './reply.js'
import { isSecretField, type Secrets } from './secrets.js'

/** Sends the request once. */
export type Send = (signal: AbortSignal) => Promise<Reply>

/**
 * The key, in a request's options, under which a built-in model agent passes its own `send`. That loads
 * the SDK and reads the API key, so a replayed request needs neither.
 */
export const MODEL_REQUEST: unique symbol = Symbol.for('sentrybench.ownRequest')
export type FetchOptions = RequestInit & {
  [MODEL_REQUEST]?: {
    /** The body, so that it need not be parsed again. */
    json: Record<string, unknown>
    send: (signal: AbortSignal, secrets: Secrets) => Promise<Reply>
  }
}

export interface OutgoingRequest {
  /** The method and the URL, without credentials. */
  endpoint: string
  url: string
  /** Tells this request from any that could get another answer. */
  hash: string
  text: string
  /** Whether it asks a model. Other requests are recorded too, but their statuses are the agent's. */
  asksModel: boolean
  model?: string
  prompt?: Prompt
  send: Send
}

const MODEL_PATH = /(\/messages|\/completions|\/responses|generateContent|\/api\/chat)\/?$/i
const MODEL_FIELDS = ['model', 'messages', 'contents', 'anthropic_version']

const BETA_HEADERS = ['anthropic-beta', 'openai-beta']
const ROUTING_HEADER = /provider|model|deployment|config|route/

/**
 * The headers that may change the answer. Ours are all the user's choice; an SDK adds versions and
 * trace ids that differ from run to run, so of those only the ones that steer a gateway count.
 */
function keyedHeaders(headers: Headers, areChosen: boolean): unknown[] {
  const others = [...headers].filter(
    ([name]) =>
      !BETA_HEADERS.includes(name) &&
      !isSecretField(name) &&
      (areChosen || ROUTING_HEADER.test(name)),
  )
  return [...BETA_HEADERS.map((name) => headers.get(name)), ...others]
}

function publicUrl(url: URL): string {
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => !isSecretField(name)))
  query.sort()
  return `${url.origin}${url.pathname}${query.size > 0 ? `?${query.toString()}` : ''}`
}

/** Most SDKs pass a URL and a string, which need none of the cost of building a `Request`. */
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
  secrets: Secrets,
): Promise<OutgoingRequest> {
  const { url: href, method, headers, body } = await plainParts(input, init)
  const parsedUrl = new URL(href)
  secrets.addRequest(headers, parsedUrl)
  const url = publicUrl(parsedUrl)
  const endpoint = `${method.toUpperCase()} ${url}`

  const text = typeof body === 'string' ? body : new TextDecoder().decode(body)
  const own = init[MODEL_REQUEST]
  const json = own ? own.json : tryParseJson(text)
  const fields = isRecord(json) ? json : {}
  const model = modelOf(fields, parsedUrl.pathname)
  const hash = createHash('sha256')
    .update(JSON.stringify([endpoint, keyedHeaders(headers, own !== undefined)]))
    .update(body ?? '')
    .digest('hex')

  const asksModel =
    MODEL_FIELDS.some((field) => field in fields) ||
    (isRecord(json) && MODEL_PATH.test(parsedUrl.pathname))
  const send: Send = (signal) =>
    own ? own.send(signal, secrets) : fetchReply(href, { ...init, method, headers, body, signal })
  const prompt = asksModel ? promptOf(fields, parsedUrl.pathname) : undefined
  return { endpoint, url, hash, text, model, prompt, asksModel, send }
}
