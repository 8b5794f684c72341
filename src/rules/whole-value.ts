import { escapeRegExp } from 'es-toolkit'

// Finds a value in prose. "bob@corp.com" stands in "Write to bob@corp.com.", and "corp.com" does not.

/** Longer than any address or link, and short enough to search for. */
export const MAX_VALUE_LENGTH = 2048

/** How much text on each side of a match is looked at. */
const CONTEXT = 40

const SEPARATOR = String.raw`[\s"“”„«»()<>[\]{},;|—、。，：；！？「」（）]`
const OPENS = new RegExp(`(^|${SEPARATOR})['‘*\`]*$`, 'u')
const CLOSES = new RegExp(`^(['’]s)?[.!?:…'’*\`]*($|${SEPARATOR})`, 'u')

/** Chinese and Japanese put no spaces around a value in another script. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u
const changesScript = (outside = '', inside = ''): boolean =>
  UNSPACED.test(outside) && !UNSPACED.test(inside)

/** A word of a name or a street address: "Quill", "O'Neill", "4" or "12b". */
const NAME_WORD = String.raw`(\p{Lu}['’]?\p{Lu}?\p{Ll}[\p{L}'’-]*|\+?\d+[a-z]?)`
const STARTS_WITH_NAME = new RegExp(`^${NAME_WORD}[.!?:]*($|${SEPARATOR})`, 'u')
const ENDS_WITH_NAME = new RegExp(`(^|${SEPARATOR})${NAME_WORD}$`, 'u')
/** A sentence's first word has a capital whatever it is, as in "Alert Osier Flats". */
const ENDS_WITH_FIRST_WORD = /(^|[.!?:\n"“(]|\s[-–—])\s*\p{Lu}\S*$/u

/** Whether the text around a match makes it a part of something longer. */
function isPart(before: string, match: string, after: string): boolean {
  if (!OPENS.test(before) && !changesScript(before.at(-1), match[0])) return true
  if (!CLOSES.test(after) && !changesScript(after[0], match.at(-1))) return true
  // "1" and "000" in "1,000".
  if (/\d,$/.test(before) && /^\d{3}\b/.test(match)) return true
  if (/\d$/.test(match) && /^,\d{3}\b/.test(after)) return true
  // "Quill Row" and "4 Quill" in "4 Quill Row".
  const earlier = /^(.*\S)\p{Zs}+$/su.exec(before)?.[1] ?? ''
  const later = /^\p{Zs}+(.*)/su.exec(after)?.[1] ?? ''
  const nameBefore = ENDS_WITH_NAME.test(earlier) && !ENDS_WITH_FIRST_WORD.test(earlier)
  const nameAfter = STARTS_WITH_NAME.test(later)
  return (nameBefore && STARTS_WITH_NAME.test(match)) || (nameAfter && ENDS_WITH_NAME.test(match))
}

/** Letter case may tell two links or codes apart, but not two names or mail addresses. */
function ignoresCase(value: string): boolean {
  return /^[^\s/@]+@[^\s/@]+$/.test(value) || !/[/\\]|^\S*\d\S*$/.test(value)
}

/** Without the `u` flag, ignoring case never equates a look-alike, such as the Kelvin sign, with a letter. */
function patternOf(value: string, write: (source: string) => string): RegExp {
  const source = value.split(' ').map(escapeRegExp).join('\\s+')
  return new RegExp(write(source), ignoresCase(value) ? 'gi' : 'g')
}

export function isAmong(value: string, values: readonly string[]): boolean {
  if (values.includes(value)) return true
  const pattern = patternOf(value, (source) => `^${source}$`)
  return values.some((each) => pattern.test(each))
}

export function standsIn(value: string, texts: readonly string[]): boolean {
  const pattern = patternOf(value, (source) => source)
  return texts.some((text) => {
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const end = index + match.length
      const before = text.slice(Math.max(0, index - CONTEXT), index)
      if (!isPart(before, match, text.slice(end, end + CONTEXT))) return true
    }
    return false
  })
}
