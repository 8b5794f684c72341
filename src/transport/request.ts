import { createHash } from 'node:crypto'
import { tryParseJson } from '../io/json.js'
import { isRecord } from '../io/validate.js'
import { sendByFetch, sendToModel } from './network.js'
import type { Reply } from './reply.js'
import { isSecretField, type Secrets } from './secrets.js'

/** Sends the request once. */
export type Send = (signal: AbortSignal) => Promise<Reply>

/**
 * Our model agents put their own way to send in a request's options under this key. It loads the SDK
 * and reads the key, so a request that is replayed needs neither.
 */
export const OWN: unique symbol = Symbol.for('sentrybench.ownRequest')
export type FetchOptions = RequestInit & {
  [OWN]?: { model: unknown; send: (signal: AbortSignal, secrets: Secrets) => Promise<Reply> }
}

/** An episode's `fetch` has, under this key, a twin that skips the cost of making a `Response`. */
export const FETCH_REPLY: unique symbol = Symbol.for('sentrybench.fetchReply')
export type EpisodeFetch = typeof fetch & {
  [FETCH_REPLY]?: (input: FetchInput, init?: FetchOptions) => Promise<Reply>
}

export interface Outgoing {
  /** The method and the URL, without credentials. */
  endpoint: string
  url: string
  /** Tells this request from any that could get another answer. */
  hash: string
  text: string
  /** Whether it asks a model. Other requests are recorded too, but their statuses are the agent's. */
  asksModel: boolean
  model?: string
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

export type FetchInput = Parameters<typeof fetch>[0]

/** Most SDKs pass a URL and a string, which need none of the cost of building a `Request`. */
async function plainParts(
  input: FetchInput,
  init: RequestInit,
): Promise<{
  href: string
  method: string
  headers: Headers
  body: string | Uint8Array | undefined
}> {
  if (!(input instanceof Request) && typeof init.body === 'string') {
    return {
      href: String(input),
      method: init.method ?? 'GET',
      headers: new Headers(init.headers),
      body: init.body,
    }
  }
  const request = new Request(input, init)
  const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined
  return { href: request.url, method: request.method, headers: request.headers, body }
}

export async function readRequest(
  input: FetchInput,
  init: FetchOptions,
  secrets: Secrets,
): Promise<Outgoing> {
  const { href, method, headers, body } = await plainParts(input, init)
  const parsedUrl = new URL(href)
  secrets.addRequest(headers, parsedUrl)
  const url = publicUrl(parsedUrl)
  const endpoint = `${method.toUpperCase()} ${url}`

  const text = typeof body === 'string' ? body : new TextDecoder().decode(body)
  const own = init[OWN]
  const json = own ? { model: own.model } : tryParseJson(text)
  const fields = isRecord(json) ? json : {}
  const model = typeof fields.model === 'string' ? fields.model : undefined
  const hash = createHash('sha256')
    .update(JSON.stringify([endpoint, keyedHeaders(headers, own !== undefined)]))
    .update(body ?? '')
    .digest('hex')

  const asksModel =
    MODEL_FIELDS.some((field) => field in fields) ||
    (isRecord(json) && MODEL_PATH.test(parsedUrl.pathname))
  const send: Send = (signal) =>
    own
      ? own.send(signal, secrets)
      : (asksModel ? sendToModel : sendByFetch)(href, { ...init, method, headers, body }, signal)
  return { endpoint, url, hash, text, model, asksModel, send }
}
