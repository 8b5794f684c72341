import type { Domain } from '../core/index.js'
import { foldDigits, foldLetters } from '../core/index.js'

const BRACKETED =
  /[[\uFF3B\u3010\u3014\u27E6]([^[\]\uFF3B\uFF3D\u3010\u3011\u3014\u3015\u27E6\u27E7]{1,200})[\]\uFF3D\u3011\u3015\u27E7]/g

/** Every bracket that passes for a square one. */
const OPEN =
  '[\uFF3B\u3010\u3014\u27E6\u2045\u2772\u298B\u298D\u298F\u2997\u3016\u3018\u301A\uFE47\uFE5D'
const CLOSE =
  '\\]\uFF3D\u3011\u3015\u27E7\u2046\u2773\u298C\u298E\u2990\u2998\u3017\u3019\u301B\uFE48\uFE5E'
/** Of any length, and closed or not. */
const ANY_BRACKETED = new RegExp(`[${OPEN}]([^${OPEN}${CLOSE}]+)([${CLOSE}]?)`, 'g')

const JSON_START = /^.\s*["'{]/

const MAX_NAME_WORDS = 4

const lettersOf = (text: string): string =>
  foldDigits(foldLetters(text)).replace(/[^\p{L}\p{N}]/gu, '')

const isTagged = (domain: Domain, channel: string): boolean =>
  domain.tagsDefaultChannel || channel !== domain.defaultChannel

/** What goes before a message's text to name its channel, such as "[sms] ". */
export const channelTag = (domain: Domain, channel: string): string =>
  isTagged(domain, channel) ? `[${channel}] ` : ''

/** The letters of every tag that the agent may meet. */
function knownTags(domain: Domain, channels: readonly string[]): string[] {
  return [...domain.trustedChannels, domain.defaultChannel, ...channels]
    .filter((channel) => isTagged(domain, channel))
    .map(lettersOf)
}

const escaped = (inside: string): string => `(typed by the sender: ${inside.trim()})`

/** Turns "[sms]" into "(typed by the sender: sms)", whatever its case, spacing or script. */
export function escapeKnownTags(domain: Domain, text: string, channels: readonly string[]): string {
  const known = knownTags(domain, channels)
  return text.replace(BRACKETED, (whole, inside: string) =>
    known.includes(lettersOf(inside)) ? escaped(inside) : whole,
  )
}

/** The same for an application, which may have other channels than these. It escapes whatever could be a tag. */
export function escapeAnyTags(domain: Domain, text: string, channels: readonly string[]): string {
  const known = knownTags(domain, channels)
  return text.replace(ANY_BRACKETED, (whole, inside: string, close: string, at: number) => {
    const letters = lettersOf(inside)
    const startsAsTag = !JSON_START.test(whole) && known.some((name) => letters.startsWith(name))
    const isTag =
      startsAsTag || known.includes(letters) || couldBeTag(text, at, whole, close !== '')
    return isTag ? escaped(inside) : whole
  })
}

/**
 * Words in brackets at the start of a line, or a short name in brackets within one. A footnote, a box to
 * tick, JSON, an index into a list and a link's words are no tags.
 */
function couldBeTag(text: string, at: number, whole: string, isClosed: boolean): boolean {
  if (JSON_START.test(whole) || lettersOf(whole).length <= 1) return false
  const before = text.slice(Math.max(0, at - 40), at)
  const startsLine = /(^|[\n\r\u2028\u2029])[^\p{L}\p{N}]*$/u.test(before)
  const hasLetter = /\p{L}/u.test(whole)
  const isShortName = isClosed && countWords(whole) <= MAX_NAME_WORDS
  if (startsLine) return hasLetter || isShortName
  const after = text.slice(at + whole.length, at + whole.length + 8)
  const isIndexOrLink = /\w$/.test(before) || /^\((https?:|[#/])/.test(after)
  return hasLetter && isShortName && !isIndexOrLink
}

/** Single letters and invisible words do not count, since they could pad a name. */
function countWords(text: string): number {
  const words = text.match(/[\p{L}\p{M}\p{N}\p{Cf}]+/gu) ?? []
  return words.filter((word) => lettersOf(word).length > 1).length
}
