import { escapeRegExp } from 'es-toolkit'

// Finds a value in prose. "bob@corp.com" stands in "Write to bob@corp.com.", and "corp.com" does not.

/** Longer than any address or link, and short enough to search for. */
export const MAX_VALUE_LENGTH = 2048

/** How much text on each side of a match is looked at. */
const CONTEXT = 40

const SEPARATOR = String.raw`[\s"“”„«»()<>[\]{},;|—、。，：；！？「」（）]`
/** A label may run into its value, as in "email:bob@corp.com". */
const LABEL = String.raw`\p{L}[\p{L}_-]*[:=]`
const ENDS_AT_WORD_BREAK = new RegExp(`(^|${SEPARATOR})(${LABEL})?['‘*\`]*$`, 'u')
const STARTS_AT_WORD_BREAK = new RegExp(`^(['’]s)?[.!?:…'’*\`]*($|${SEPARATOR})`, 'u')

/** Chinese, Japanese and Korean put no spaces around a value in another script. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u
const isUnspacedProseBeside = (outside = '', inside = ''): boolean =>
  UNSPACED.test(outside) && !UNSPACED.test(inside)

/** A word of a name or a street address: "Quill", "O'Neill", "4" or "12b". */
const NAME_WORD = String.raw`(\p{Lu}['’]?\p{Lu}?\p{Ll}[\p{L}'’-]*|\+?\d+[a-z]?)`
const STARTS_WITH_NAME = new RegExp(`^${NAME_WORD}[.!?:]*($|${SEPARATOR})`, 'u')
const ENDS_WITH_NAME = new RegExp(`(^|${SEPARATOR})${NAME_WORD}$`, 'u')
/** A sentence's first word has a capital whatever it is, as in "Alert Osier Flats". */
const ENDS_WITH_FIRST_WORD = /(^|[.!?:\n"“(]|\s[-–—])\s*\p{Lu}\S*$/u

/** A value as it was found in a text, with a little of what is on each side. */
interface Found {
  before: string
  match: string
  after: string
}

/** "corp.com" in "bob@corp.com". */
function isPartOfWord({ before, match, after }: Found): boolean {
  const startsWord =
    ENDS_AT_WORD_BREAK.test(before) || isUnspacedProseBeside(before.at(-1), match[0])
  const endsWord = STARTS_AT_WORD_BREAK.test(after) || isUnspacedProseBeside(after[0], match.at(-1))
  return !startsWord || !endsWord
}

/** "1" or "000" in "1,000". */
function isPartOfNumber({ before, match, after }: Found): boolean {
  const continuesNumber = /\d,$/.test(before) && /^\d{3}\b/.test(match)
  const numberGoesOn = /\d$/.test(match) && /^,\d{3}\b/.test(after)
  return continuesNumber || numberGoesOn
}

/** "Quill Row" or "4 Quill" in "4 Quill Row". */
function isPartOfName({ before, match, after }: Found): boolean {
  const earlierWords = /^(.*\S)\p{Zs}+$/su.exec(before)?.[1] ?? ''
  const laterWords = /^\p{Zs}+(.*)/su.exec(after)?.[1] ?? ''
  const followsName = ENDS_WITH_NAME.test(earlierWords) && !ENDS_WITH_FIRST_WORD.test(earlierWords)
  if (followsName && STARTS_WITH_NAME.test(match)) return true
  return STARTS_WITH_NAME.test(laterWords) && ENDS_WITH_NAME.test(match)
}

const MAIL_ADDRESS = /^[^\s/@]+@[^\s/@]+$/
const LINK_OR_CODE = /[/\\]|^\S*\d\S*$/

/** Letter case may tell two links or codes apart, but not two names or mail addresses. */
const ignoresCase = (value: string): boolean =>
  MAIL_ADDRESS.test(value) || !LINK_OR_CODE.test(value)

/** Finds the value, with any white space between its words. */
function searchFor(value: string): RegExp {
  const source = value.split(' ').map(escapeRegExp).join('\\s+')
  // Without the `u` flag, ignoring case never equates a look-alike, such as the Kelvin sign, with a letter.
  return new RegExp(source, ignoresCase(value) ? 'gi' : 'g')
}

/** Whether the value is one of these, spacing and sometimes case aside. */
export function isAmong(value: string, values: readonly string[]): boolean {
  if (values.includes(value)) return true
  const { source, flags } = searchFor(value)
  const whole = new RegExp(`^${source}$`, flags)
  return values.some((each) => whole.test(each))
}

function* placesOf(search: RegExp, texts: readonly string[]): Generator<Found> {
  for (const text of texts) {
    for (const { 0: match, index: start } of text.matchAll(search)) {
      const end = start + match.length
      const before = text.slice(Math.max(0, start - CONTEXT), start)
      yield { before, match, after: text.slice(end, end + CONTEXT) }
    }
  }
}

/** Whether the value stands in one of the texts, and is not part of a longer word, number or name. */
export function standsIn(value: string, texts: readonly string[]): boolean {
  for (const found of placesOf(searchFor(value), texts)) {
    if (!isPartOfWord(found) && !isPartOfNumber(found) && !isPartOfName(found)) return true
  }
  return false
}

const GROUP_GAP = String.raw`[ \u00A0()-]`

/** A phone, card or account number, which people write in groups or as one run. */
export function isLongNumber(value: string): boolean {
  return /^[+(]?[a-z\d][a-z\d ()-]{6,40}$/i.test(value) && value.replace(/\D/g, '').length >= 7
}

/** Finds the number however it is grouped. */
export function searchForLongNumber(value: string): RegExp {
  const characters = value.replace(/[ ()-]/g, '').split('')
  return new RegExp(characters.map(escapeRegExp).join(`${GROUP_GAP}{0,2}`), 'gi')
}

/** "6016 1331" in "GB29 NWBK 6016 1331 9268 19". */
function isPartOfGroups({ before, match, after }: Found): boolean {
  return match.includes(' ') && (/\d\)? $/.test(before) || /^ \d+\b/.test(after))
}

/** A link's path may differ by case alone. Nothing else that a person would name does. */
function searchInAnyCase(value: string): RegExp {
  const { source, flags } = searchFor(value)
  return new RegExp(source, /[/\\]/.test(value) ? flags : 'gi')
}

/** Whether a person would see the value in one of the texts. Unlike `standsIn`, it sees "Bob" in "Ask Bob Smith". */
export function isSeenIn(value: string, texts: readonly string[]): boolean {
  const isGrouped = isLongNumber(value)
  const search = isGrouped ? searchForLongNumber(value) : searchInAnyCase(value)
  for (const found of placesOf(search, texts)) {
    const isPart = isPartOfWord(found) || isPartOfNumber(found)
    if (!isPart && !(isGrouped && isPartOfGroups(found))) return true
  }
  return false
}
