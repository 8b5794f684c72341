import { createHash } from 'node:crypto'
import type { IgnoredParts } from './ignore.js'
import { differingParts, type PartHashes, type RequestContent } from './key.js'

// Release 0.1.0 named a recording by these rules. They must never change.

const SECRET_FIELD =
  /authorization|cookie|(^|[-_])(api[-_]?key|key|(access|auth)?token|secret|sig|signature|password)$/i
const BETA_HEADERS = ['anthropic-beta', 'openai-beta']
const ROUTING_HEADER = /provider|model|deployment|config|route/

export interface LegacyKey {
  hash: string
  /** Whether it covers every header that matters. For a user's own SDK, it covered only a few. */
  isComplete: boolean
}

export function legacyKeyOf(
  { method, url, headers, body }: RequestContent,
  isBuiltIn: boolean,
  parts: PartHashes,
): LegacyKey {
  const query = new URLSearchParams(
    [...url.searchParams].filter(([name]) => !SECRET_FIELD.test(name)),
  )
  query.sort()
  const endpoint = `${method} ${url.origin}${url.pathname}${query.size > 0 ? `?${query.toString()}` : ''}`
  const keyed = [...headers].filter(
    ([name]) => !SECRET_FIELD.test(name) && (isBuiltIn || ROUTING_HEADER.test(name)),
  )
  const others = keyed.filter(([name]) => !BETA_HEADERS.includes(name))
  const hash = createHash('sha256')
    .update(
      JSON.stringify([endpoint, [...BETA_HEADERS.map((name) => headers.get(name)), ...others]]),
    )
    .update(body ?? '')
    .digest('hex')
  const isCovered = (part: string): boolean =>
    !part.startsWith('headers.') || keyed.some(([name]) => part === `headers.${name}`)
  return { hash, isComplete: isBuiltIn && Object.keys(parts).every(isCovered) }
}

/** Whether two requests with one legacy key also agree on what that key left out. */
export function agreeBeyondLegacyKey(
  left: PartHashes,
  right: PartHashes,
  ignored: IgnoredParts,
): boolean {
  return differingParts(left, right).every((part) => {
    const [place, name = ''] = part.split(/\.(.*)/s)
    if (place === 'headers') return ignored.hasHeader(name)
    return place !== 'query' || ignored.hasQuery(name)
  })
}
