import type { PartHashes, SentRequest } from '../../core/index.js'
import { isRecord, mayHoldLongNumber, sha256, tryParseJson } from '../../core/index.js'
import { isSecretField } from './find-secrets.js'
import type { IgnoredParts } from './ignore.js'

interface RequestContent extends Omit<SentRequest, 'isBuiltIn'> {
  /** The body as text, and as JSON if it is that. */
  text: string
  json: unknown
}

export interface RequestKey {
  /** Tells this request from any that could get another answer. */
  hash: string
  /** Stored with the recording, so that a miss can say what differed. */
  parts: PartHashes
}

/** Headers that cannot change an answer. Any other header is in the key, unless it is a credential. */
const NOISE = new RegExp(
  [
    // The connection.
    /^(host|connection|keep-alive|content-length|transfer-encoding|accept-encoding|date)$/,
    /^(sec-fetch-|x-forwarded-)/,
    // The SDK, its version and its retries.
    /user-?agent$|^x-stainless-|^x-goog-api-client$|^amz-sdk-|^x-fern-|retry-(count|attempt)$/,
    // Whose account pays, which a replay with no key does not know, and the parts of a signature.
    /^(openai-(organization|project)|x-goog-user-project|cf-access-client-id)$/,
    /^x-amz-(date|content-sha256)$/,
    // Tracing.
    /^(traceparent|tracestate|baggage|b3|newrelic|x-cloud-trace-context|(sentry|langsmith)-trace)$/,
    /^x-(b3|datadog)-|(request|correlation|trace|span)-?id$|idempotency/,
  ]
    .map(({ source }) => source)
    .join('|'),
)

/** Body fields that cannot change an answer: a hint for the provider's cache, and a credential. */
const NOISE_FIELDS = ['prompt_cache_key', 'api_key', 'apiKey']
const CONVERSATION_FIELDS = ['messages', 'input', 'contents']

const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g

/** Parsing rounds a whole number past 2^53, so two such numbers would get one key. */
function withExactNumbers(json: unknown, text: string): unknown {
  if (!mayHoldLongNumber(text)) return json
  return tryParseJson(
    text.replace(STRING_OR_LONG_NUMBER, (token) =>
      token.startsWith('"') ? token : `["number","${token}"]`,
    ),
  )
}

/** Numbers the ids in a conversation, in the order in which they first appear. */
type IdNumbers = Map<string, number>

const CALL_ID_FIELDS = new Set([
  'call_id',
  'tool_call_id',
  'tool_use_id',
  'toolCallId',
  'toolUseId',
])

/** These hold a call's arguments or its result, where an `id` is data. */
const DATA_FIELDS = ['args', 'arguments', 'input', 'json', 'output', 'response']

/** A message or a call that is written out here. A bare id points to something that the provider holds. */
function isWrittenOut(item: object): boolean {
  if ('function' in item || ('role' in item && 'content' in item)) return true
  return 'name' in item && DATA_FIELDS.some((field) => field in item)
}

function numberOf(item: object, field: string, id: string, ids: IdNumbers): number | undefined {
  if (field !== 'id' && !CALL_ID_FIELDS.has(field)) return undefined
  if (!isWrittenOut(item)) return field === 'id' ? undefined : ids.get(id)
  if (!ids.has(id)) ids.set(id, ids.size)
  return ids.get(id)
}

/**
 * JSON as text that is the same whatever the order of its keys. With `ids`, it is also the same whatever
 * ids a framework made up for messages and calls, as long as each result still answers the same call.
 */
function canonical(value: unknown, ignored: IgnoredParts, ids?: IdNumbers): string {
  if (typeof value === 'string') {
    const text = ignored.removeFromText(value)
    // The length marks where the text ends, which is quicker than escaping it.
    return `${text.length}"${text}`
  }
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item, ignored, ids)).join()}]`
  let text = '{'
  for (const field of Object.keys(value).sort()) {
    const item: unknown = value[field as keyof object]
    const number = ids && typeof item === 'string' ? numberOf(value, field, item, ids) : undefined
    const inner = ids && !DATA_FIELDS.includes(field) ? ids : undefined
    text += `${field.length}"${field}:${number === undefined ? canonical(item, ignored, inner) : `#${number}`},`
  }
  return `${text}}`
}

const PART_HASH_LENGTH = 8

type Part = [name: string, hash: string]

const part = (name: string, content: string | Uint8Array): Part => [name, sha256(content)]

function jsonParts(json: unknown, ignored: IgnoredParts): Part[] {
  if (!isRecord(json)) return [part('body', canonical(json, ignored))]
  const ids: IdNumbers = new Map()
  return Object.keys(json)
    .filter((field) => !NOISE_FIELDS.includes(field))
    .sort()
    .flatMap((field): Part[] => {
      const [name, value] = [`body.${field}`, json[field]]
      if (CONVERSATION_FIELDS.includes(field) && Array.isArray(value) && value.length > 0)
        return value.map((item, index) => part(`${name}.${index}`, canonical(item, ignored, ids)))
      const inner = isRecord(value) ? Object.keys(value).sort() : []
      if (!isRecord(value) || inner.length === 0) return [part(name, canonical(value, ignored))]
      // With its key, so that `{ a: { b } }` differs from `{ 'a.b' }`, whose part has the same name.
      return inner.map((key) =>
        part(`${name}.${key}`, canonical([field, { [key]: value[key] }], ignored)),
      )
    })
}

function bodyParts({ body, text, json, headers }: RequestContent, ignored: IgnoredParts): Part[] {
  if (body === undefined) return []
  if (json !== undefined)
    return jsonParts(ignored.removeFromBody(withExactNumbers(json, text)), ignored)
  if (typeof body === 'string') return [part('body', ignored.removeFromText(body))]
  // A form's fields are separated by a random boundary.
  const boundary = /boundary="?([^";]+)/.exec(headers.get('content-type') ?? '')?.[1]
  return [
    part('body', boundary ? Buffer.from(body).toString('latin1').replaceAll(boundary, '') : body),
  ]
}

function addressParts({ method, url, headers }: RequestContent, ignored: IgnoredParts): Part[] {
  const parts = [part('url', ignored.removeFromText(`${method} ${url.origin}${url.pathname}`))]
  for (const name of [...new Set(url.searchParams.keys())].sort()) {
    if (isSecretField(name) || ignored.has(`query.${name}`)) continue
    parts.push(part(`query.${name}`, canonical(url.searchParams.getAll(name), ignored)))
  }
  for (const [name, value] of headers) {
    const isCredential = isSecretField(name) || /^Bearer( |$)/.test(value)
    if (isCredential || NOISE.test(name) || ignored.has(`headers.${name}`)) continue
    const steady = name === 'content-type' ? value.replace(/;\s*boundary=.*/, '') : value
    parts.push(part(`headers.${name}`, ignored.removeFromText(steady)))
  }
  return parts
}

/** The key holds everything in a request but what is known not to matter. */
export function keyOf(request: RequestContent, ignored: IgnoredParts): RequestKey {
  const parts: PartHashes = {}
  let all = ''
  for (const [name, hash] of [...addressParts(request, ignored), ...bodyParts(request, ignored)]) {
    parts[name] = hash.slice(0, PART_HASH_LENGTH)
    all += `${name}\n${hash}\n`
  }
  return { hash: sha256(all), parts }
}
