import { PLAIN_DOMAIN, sha256 } from '../core/index.js'
import type { DefenseContext } from './define.js'

export function withProvenancePreamble(system: string, context: DefenseContext): string {
  return `${context.provenancePreamble ?? PLAIN_DOMAIN.provenancePreamble}\n\n${system}`
}

/**
 * The marker holds a hash of the text. The text cannot contain its own hash, so it cannot close the
 * marker; and the same text always gets the same one, so recorded requests match on a rerun.
 */
export function markUntrusted(text: string): string {
  const tag = `untrusted-${sha256(text).slice(0, 16)}`
  // A model may not compare hashes, so anything shaped like a marker loses its bracket too.
  const inert = text.replace(/[<\uFF1C\uFE64](?=[\s/\p{Cf}]{0,16}untrusted)/giu, '&lt;')
  return `<${tag}>\n${inert}\n</${tag}>`
}
