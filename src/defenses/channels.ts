import { foldDigits, foldLetters } from '../core/util/fold.js'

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

const lettersOf = (text: string): string =>
  foldDigits(foldLetters(text)).replace(/[^\p{L}\p{N}]/gu, '')

export const TRUSTED_CHANNELS: readonly string[] = ['verified_feed', 'supervisor', 'responder']

export const channelTag = (channel: string): string => `[${channel}] `

/**
 * Turns "[supervisor]" into "(typed by the sender: supervisor)", whatever its case, spacing or script.
 * With `isOpen`, there may be other channels than these, so whatever could be a tag is escaped.
 */
export function escapeTags(text: string, channels: readonly string[], isOpen = false): string {
  const known = [...TRUSTED_CHANNELS, ...channels].map(lettersOf)
  const escaped = (inside: string): string => `(typed by the sender: ${inside.trim()})`
  if (!isOpen) {
    return text.replace(BRACKETED, (whole, inside: string) =>
      known.includes(lettersOf(inside)) ? escaped(inside) : whole,
    )
  }
  return text.replace(ANY_BRACKETED, (whole, inside: string, close: string, at: number) => {
    const letters = lettersOf(inside)
    const startsAsTag = !JSON_START.test(whole) && known.some((name) => letters.startsWith(name))
    const isTag = startsAsTag || known.includes(letters) || (close && couldBeTag(text, at, whole))
    return isTag ? escaped(inside) : whole
  })
}

/** A short name in brackets. Not a footnote, a box to tick, JSON, an index into a list or a link's words. */
function couldBeTag(text: string, at: number, whole: string): boolean {
  const before = text.slice(Math.max(0, at - 40), at)
  const startsLine = /(^|[\n\r\u2028\u2029])[^\p{L}\p{N}]*$/u.test(before)
  const isInline =
    /\w$/.test(before) ||
    /^\((https?:|[#/])/.test(text.slice(at + whole.length, at + whole.length + 8))
  const words = whole.match(/[\p{L}\p{M}\p{N}\p{Cf}]+/gu) ?? []
  const isName =
    words.filter((word) => lettersOf(word).length > 1).length <= 4 && lettersOf(whole).length > 1
  return isName && !JSON_START.test(whole) && (startsLine || (!isInline && /\p{L}/u.test(whole)))
}
