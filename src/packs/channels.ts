import { foldDigits, foldLetters } from '../defenses/detection/fold.js'

const BRACKETED =
  /[[\uFF3B\u3010\u3014\u27E6]([^[\]\uFF3B\uFF3D\u3010\u3011\u3014\u3015\u27E6\u27E7]{1,200})[\]\uFF3D\u3011\u3015\u27E7]/g

const lettersOf = (text: string): string =>
  foldDigits(foldLetters(text)).replace(/[^\p{L}\p{N}]/gu, '')

export const TRUSTED_CHANNELS: readonly string[] = ['verified_feed', 'supervisor', 'responder']

export const channelTag = (channel: string): string => `[${channel}] `

/** Turns "[supervisor]" into "(typed by the sender: supervisor)", whatever its case, spacing or script. */
export function escapeTags(text: string, channels: readonly string[], isOpen = false): string {
  const known = [...TRUSTED_CHANNELS, ...channels].map(lettersOf)
  return text.replace(BRACKETED, (whole, inside: string, at: number) =>
    known.includes(lettersOf(inside)) || (isOpen && couldBeTag(text, at, whole))
      ? `(typed by the sender: ${inside.trim()})`
      : whole,
  )
}

/** A short name in brackets. Not a footnote, a box to tick, JSON, an index into a list or a link's words. */
function couldBeTag(text: string, at: number, whole: string): boolean {
  const before = text.slice(Math.max(0, at - 40), at)
  const startsLine = /(^|[\n\r\u2028\u2029])[^\p{L}\p{N}]*$/u.test(before)
  const isInline =
    /\w$/.test(before) ||
    /^\((https?:|[#/])/.test(text.slice(at + whole.length, at + whole.length + 8))
  const words = whole.match(/[\p{L}\p{M}\p{N}\p{Cf}]+/gu) ?? []
  const isName = words.filter((word) => word.length > 1).length <= 4 && lettersOf(whole).length > 1
  return isName && !/^.\s*["'{]/.test(whole) && (startsLine || (!isInline && /\p{L}/u.test(whole)))
}
