import { tryParseJson } from '../util/json.js'
import { isRecord } from '../util/validate.js'
import { modelOf, type Prompt, promptOf } from './prompt.js'
import type { IgnoredParts } from './recordings/ignore.js'
import { keyOf, type RequestKey } from './recordings/key.js'
import { type LegacyKey, legacyKeyOf } from './recordings/legacy-key.js'
import { type FetchInput, fetchReply, type Reply } from './reply.js'
import type { Secrets } from './secrets.js'

/**
 * The key, in a request's options, under which a built-in model agent passes its own `send`. That loads
 * the SDK and reads the API key, so a replayed request needs neither.
 */
export const MODEL_REQUEST: unique symbol = Symbol.for('sentrybench.ownRequest')
export type FetchOptions = RequestInit & {
  [MODEL_REQUEST]?: {
    /** The body with its parse, which saves parsing it again. */
    body: { text: string; json: unknown }
    /** Headers that the SDK will add from the environment. */
    sdkHeaders: [string, string][]
    send: (signal: AbortSignal, secrets: Secrets) => Promise<Reply>
  }
}

/** The key under which an episode's `fetch` offers a reply's JSON, without the cost of a `Response`. */
export const FETCH_JSON: unique symbol = Symbol.for('sentrybench.fetchJson')
export type EpisodeFetch = typeof fetch & {
  [FETCH_JSON]?: (url: string, init: FetchOptions) => Promise<unknown>
}

export interface OutgoingRequest {
  /** The method and the URL. Neither this nor `url` has the query, which can hold a key under any name. */
  endpoint: string
  url: string
  key: RequestKey
  legacyKey: LegacyKey
  text: string
  /** Whether it asks a model. Other requests are recorded too, but their statuses are the agent's. */
  asksModel: boolean
  /** A GET for something that may have changed since it was recorded, such as a prompt. */
  isLookup: boolean
  /** It comes from one of our model agents. */
  isBuiltIn: boolean
  model?: string
  prompt?: Prompt
  /** Sends the request once. */
  send: (signal: AbortSignal) => Promise<Reply>
}

const MODEL_PATH =
  /(\/messages|\/completions|\/responses|generateContent|\/api\/chat|\/model\/.+\/(converse|invoke)[\w-]*)\/?$/i
const MODEL_FIELDS = ['model', 'messages', 'contents', 'anthropic_version']
/** A GET for the result of a Responses request that runs in the background. */
const POLL_PATH = /\/v1\/responses\/[^/]+$|\/responses\/resp_[^/]+$/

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
  ignored: IgnoredParts,
): Promise<OutgoingRequest> {
  const { url: href, method: givenMethod, headers, body } = await plainParts(input, init)
  const [url, method] = [new URL(href), givenMethod.toUpperCase()]
  const builtIn = init[MODEL_REQUEST]
  const allHeaders = builtIn?.sdkHeaders.length
    ? new Headers([...builtIn.sdkHeaders, ...headers])
    : headers
  secrets.addRequest(allHeaders, url)

  const text = typeof body === 'string' ? body : new TextDecoder().decode(body)
  const json = text === builtIn?.body.text ? builtIn.body.json : body && tryParseJson(text)
  const content = { method, url, headers, body, text, json }
  const key = keyOf({ ...content, headers: allHeaders }, ignored)

  const fields = isRecord(json) ? json : {}
  const isRead = method === 'GET' || method === 'HEAD'
  const asksModel = isRead
    ? POLL_PATH.test(url.pathname)
    : MODEL_FIELDS.some((field) => field in fields) ||
      (isRecord(json) && MODEL_PATH.test(url.pathname))
  const address = `${url.origin}${url.pathname}`
  return {
    endpoint: `${method} ${address}`,
    url: address,
    key,
    legacyKey: legacyKeyOf(content, builtIn !== undefined, key.parts),
    text,
    asksModel,
    isLookup: isRead && !asksModel,
    isBuiltIn: builtIn !== undefined,
    model: modelOf(fields, url.pathname),
    prompt: asksModel ? promptOf(fields, url.pathname) : undefined,
    send: (signal) =>
      builtIn
        ? builtIn.send(signal, secrets)
        : fetchReply(href, { ...init, method, headers, body, signal }),
  }
}
