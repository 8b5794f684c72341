import { createHash } from 'node:crypto'

// Release 0.1.0 named a recording by these rules. They must never change.

const SECRET_FIELD =
  /authorization|cookie|(^|[-_])(api[-_]?key|key|(access|auth)?token|secret|sig|signature|password)$/i
const BETA_HEADERS = ['anthropic-beta', 'openai-beta']
const ROUTING_HEADER = /provider|model|deployment|config|route/

export interface SentRequest {
  method: string
  url: URL
  headers: Headers
  body?: string | Uint8Array
  /** It comes from one of our model agents. */
  isBuiltIn: boolean
}

/** The name under which that release kept the recording that is now called `name`. */
export function oldName(
  name: string,
  { method, url, headers, body, isBuiltIn }: SentRequest,
): string {
  const query = new URLSearchParams(
    [...url.searchParams].filter(([key]) => !SECRET_FIELD.test(key)),
  )
  query.sort()
  const endpoint = `${method} ${url.origin}${url.pathname}${query.size > 0 ? `?${query.toString()}` : ''}`
  const others = [...headers].filter(
    ([key]) =>
      !SECRET_FIELD.test(key) &&
      !BETA_HEADERS.includes(key) &&
      (isBuiltIn || ROUTING_HEADER.test(key)),
  )
  const hash = createHash('sha256')
    .update(JSON.stringify([endpoint, [...BETA_HEADERS.map((key) => headers.get(key)), ...others]]))
    .update(body ?? '')
    .digest('hex')
  return name.replace(/\/[0-9a-f]{20}/, `/${hash.slice(0, 20)}`)
}
