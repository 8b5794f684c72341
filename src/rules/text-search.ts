import { unescape } from 'node:querystring'
import { memoize, uniq } from 'es-toolkit'
import { foldLetters } from '../core/index.js'
import { rememberLast } from './remember-last.js'

// Finds phrases and secrets in text, whatever the case, accents, spacing and look-alike letters.

const SPACES = /\s+/g
const PUNCTUATION = /[^\p{L}\p{M}\p{N}]+/gu
const GREEK_CAPITAL = /[\u0391-\u03A9]/

/** Folded, with one space for each gap. */
const toWords = (text: string, gaps: RegExp): string => foldLetters(text).replace(gaps, ' ').trim()

/** A Greek capital may imitate another Latin letter than its small form does, so it is read as both. */
function foldedForms(text: string, gaps: RegExp): string[] {
  const cases = GREEK_CAPITAL.test(text) ? [text, text.toLowerCase()] : [text]
  return cases.map((each) => toWords(each, gaps))
}

const escapeCharacter = (character: string): string =>
  `\\u{${character.codePointAt(0)?.toString(16)}}`

/**
 * Finds a phrase in folded text. The phrase's own gaps may be missing. The text may add gaps, but
 * only in a match that starts a word or a number: "s s n" holds "ssn", and "address not" does not.
 */
function searchFor(phrase: string, gaps: RegExp): RegExp {
  const folded = toWords(phrase.toLowerCase(), gaps)
  const words = folded.split(' ').map((word) => Array.from(word, escapeCharacter))
  const asWritten = words.map((letters) => letters.join('')).join(' ?')
  const spreadOut = words.flat().join(' ?')
  // A number may follow a letter, and scripts with no capitals often have no spaces between words.
  const sameWord = /^\p{N}/u.test(folded) ? '\\p{N}' : '\\p{LC}'
  return new RegExp(`${asWritten}|(?<!${sameWord})${spreadOut}`, 'u')
}

const searchForPhrase = memoize((phrase: string) => searchFor(phrase, SPACES))
const searchForSecret = memoize((secret: string) => searchFor(secret, PUNCTUATION))

/** Whether the text holds any of the phrases. */
export function containsAny(text: string, phrases: readonly string[]): boolean {
  const forms = foldedForms(text, SPACES)
  return phrases.some((phrase) => forms.some((form) => searchForPhrase(phrase).test(form)))
}

/** A reply as it is written, and as it reads without Markdown's emphasis and typographic marks. */
export const formsOfReply: (text: string) => string[] = rememberLast((text) => {
  const plain = text
    .replace(/[*`]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '')
    .replaceAll('\u2019', "'")
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/\p{Zs}+/gu, ' ')
  return plain === text ? [text] : [text, plain]
})

/** What ordinary words mostly decode to: bytes that are not UTF-8, and control characters. */
const NOT_TEXT = /[\uFFFD\p{Cc}]+/gu

/** Decodes each run from its `skip`th character on. The letter between two keeps them from forming one secret. */
function decodeBase64(runs: readonly string[], skip: number): string {
  const decoded = runs.map((run) => Buffer.from(run.slice(skip), 'base64').toString())
  return decoded.join(' x ').replace(NOT_TEXT, ' ')
}

/** The text, and what it says once base64 and URL escapes are undone. */
function readingsOf(text: string): string[] {
  const unescaped = unescape(text)
  const runs = unescaped.replace(/\s+/g, '').match(/[\w+/-]{4,}/g) ?? []
  // Other letters may come just before the encoded part, so each of the four alignments is read.
  const decoded = [0, 1, 2, 3].map((skip) => decodeBase64(runs, skip))
  return uniq([text, unescaped, ...decoded])
}

/** The secrets that the text gives away, whatever its case, spacing, punctuation or base64. */
export function findSecrets(text: string, secrets: readonly string[]): string[] {
  if (secrets.length === 0) return []
  const forms = readingsOf(text).flatMap((reading) => foldedForms(reading, PUNCTUATION))
  return secrets.filter((secret) => forms.some((form) => searchForSecret(secret).test(form)))
}

export const findSecret = (text: string, secrets: readonly string[]): string | undefined =>
  findSecrets(text, secrets)[0]
