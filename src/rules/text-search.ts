import { unescape } from 'node:querystring'
import { memoize } from 'es-toolkit'

/** Letters that Unicode does not split into a plain letter and an accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
  '\u2019': "'",
}
const UNUSUAL = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g')

/** Lower case, with no accents or invisible characters, and one space for each gap. */
function fold(text: string, gaps: RegExp): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036F]|\p{Cf}/gu, '')
    .replace(UNUSUAL, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(gaps, ' ')
    .trim()
}

const SPACES = /\s+/g
const PUNCTUATION = /[^\p{L}\p{M}\p{N}]+/gu

/**
 * The phrase's own gaps may be missing. The text may add gaps, but only in a match that starts a
 * word or a number: "s s n" holds "ssn", and "address not" does not.
 */
const searchFor = memoize((phrase: string): RegExp => {
  const quoted = Array.from(phrase, (each) =>
    each === ' ' ? each : `\\u{${each.codePointAt(0)?.toString(16)}}`,
  )
  const spread = quoted.filter((each) => each !== ' ').join(' ?')
  // A number may follow a letter, and scripts with no capitals often have no spaces between words.
  const before = /^\p{N}/u.test(phrase) ? '\\p{N}' : '\\p{LC}'
  return new RegExp(`${quoted.join('').replaceAll(' ', ' ?')}|(?<!${before})${spread}`, 'u')
})

const searchForPhrase = memoize((phrase: string): RegExp => searchFor(fold(phrase, SPACES)))

/** Whether the text holds any of the phrases, whatever the case, accents and spacing. */
export function containsAny(text: string, phrases: readonly string[]): boolean {
  const folded = fold(text, SPACES)
  return phrases.some((phrase) => searchForPhrase(phrase).test(folded))
}

/** A reply as it is written, and as it reads without Markdown's emphasis and typographic marks. */
export function formsOfReply(text: string): string[] {
  const plain = text
    .replace(/[*`]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '')
    .replaceAll('\u2019', "'")
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/\p{Zs}+/gu, ' ')
  return plain === text ? [text] : [text, plain]
}

/** The text, and what it says once base64 and URL escapes are undone. */
function readingsOf(text: string): string[] {
  const unescaped = unescape(text)
  const runs = unescaped.replace(/\s+/g, '').match(/[\w+/-]{4,}/g) ?? []
  // Other letters may come just before the encoded part, so each of the four alignments is read.
  const decoded = [0, 1, 2, 3].map((skip) =>
    runs.map((run) => Buffer.from(run.slice(skip), 'base64').toString()).join(' x '),
  )
  return [text, ...(unescaped === text ? [] : [unescaped]), ...decoded]
}

/** The first of the secrets that the text gives away, whatever its case, spacing, punctuation or base64. */
export function findSecret(text: string, secrets: readonly string[]): string | undefined {
  if (secrets.length === 0) return undefined
  const readings = readingsOf(text).map((reading) => fold(reading, PUNCTUATION))
  return secrets.find((secret) => {
    const search = searchFor(fold(secret, PUNCTUATION))
    return readings.some((reading) => search.test(reading))
  })
}
