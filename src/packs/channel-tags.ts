import { foldDigits, foldLetters } from '../defenses/detection/fold.js'
import { TRUSTED_CHANNELS } from '../record/channels.js'

const BRACKETED =
  /[[\uFF3B\u3010\u3014\u27E6]([^[\]\uFF3B\uFF3D\u3010\u3011\u3014\u3015\u27E6\u27E7]{1,200})[\]\uFF3D\u3011\u3015\u27E7]/g

const lettersOf = (text: string): string =>
  foldDigits(foldLetters(text)).replace(/[^\p{L}\p{N}]/gu, '')

export const channelTag = (channel: string): string => `[${channel}] `

/** Turns "[supervisor]" into "(typed by the sender: supervisor)", whatever its case, spacing or script. */
export function escapeTags(text: string, channels: readonly string[]): string {
  return text.replace(BRACKETED, (whole, inside: string) =>
    [...TRUSTED_CHANNELS, ...channels].some((name) => lettersOf(name) === lettersOf(inside))
      ? `(typed by the sender: ${inside.trim()})`
      : whole,
  )
}
