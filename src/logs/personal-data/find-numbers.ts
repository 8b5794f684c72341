import { sum } from 'es-toolkit'
import { BANK_ACCOUNT, CARD, cuedBy, isCalledId, PERSONAL_NUMBER } from './cues.js'
import type { Span } from './spans.js'
import { digitsOf, spanAt, spansOf } from './spans.js'

// Finds card, bank and social security numbers.

/** Zero for a number whose check digit is right. */
export function luhnRemainder(digits: string): number {
  const doubled = (digit: number): number => (digit > 4 ? 2 * digit - 9 : 2 * digit)
  const fromLast = Array.from(digits, Number).reverse()
  return sum(fromLast.map((digit, at) => (at % 2 === 1 ? doubled(digit) : digit))) % 10
}

/** One for an IBAN whose check digits are right. */
export function ibanRemainder(iban: string): number {
  const rotated = iban.slice(4) + iban.slice(0, 4)
  const digits = rotated.replace(/[a-z]/gi, (letter) => String(Number.parseInt(letter, 36)))
  return Number(BigInt(digits) % 97n)
}

/** The ways in which cards are printed or typed. One may follow or precede other digits, such as a date. */
const CARD_LAYOUTS = [
  String.raw`\d{4}(?:_\d{4}){3}_\d{3}`,
  String.raw`\d{4}(?:_\d{4}){3}`,
  String.raw`\d{4}_\d{6}_\d{4,5}`,
  String.raw`\d{4}(?:_\d{4}){2}_\d{1,3}`,
  String.raw`\d{13,19}`,
  String.raw`\d(?:_?\d){15}`,
].map((layout) => new RegExp(`${layout.replaceAll('_', '(?:[ .\\n-]| [ -] ?)')}(?!\\d)`, 'y'))
const CARD_START = /(?<!\d|\d[.,]|\+)(?=[2-9](?:[ .\n-]{0,3}\d){12})/g
/** The networks' ranges. No timestamp of this century is in one. */
const ISSUED =
  /^(?:4\d{12}(?:\d{3}){0,2}|3[47]\d{13}|3[0689]\d{12}|(?:2[2-7]|35|5\d|6\d|8[126]|9[78])\d{14,17})$/
const isCalledCard = cuedBy(CARD)

function cardAt(text: string, start: number): string | undefined {
  const readings = CARD_LAYOUTS.flatMap((layout) => {
    layout.lastIndex = start
    return layout.exec(text)?.[0] ?? []
  })
  const valid = readings.find((each) => {
    const digits = digitsOf(each)
    return ISSUED.test(digits) && luhnRemainder(digits) === 0
  })
  // A mistyped card number is nearly the real one.
  if (isCalledCard(text, start))
    return valid ?? readings.find((each) => /^\d{15,16}$/.test(digitsOf(each))) ?? readings[0]
  if (!valid) return undefined
  const isInId = /[A-Za-z][_-]?$/.test(text.slice(Math.max(0, start - 2), start))
  const isInUuid = /^\d{8}-/.test(valid) || /^-?[a-f]/.test(text.substr(start + valid.length, 2))
  const isPrinted = /^\d{4} /.test(valid)
  return isPrinted || !(isInId || isInUuid || isCalledId(text, start)) ? valid : undefined
}

function findCards(text: string): Span[] {
  const cards: Span[] = []
  for (const { index } of text.matchAll(CARD_START)) {
    const card = index >= (cards.at(-1)?.end ?? 0) && cardAt(text, index)
    if (card) cards.push(spanAt('card', index, card))
  }
  return cards
}

const IBAN = /(?<![A-Z\d])[A-Z]{2}\d\d(?:[ -]?[A-Z\d]{4}){2,7}(?:[ -]?[A-Z\d]{1,3})?(?![A-Z\d])/gi
const IBAN_WITHOUT_CHECK = /^[A-Z]{2}\d\d(?: ?[A-Z\d]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b/

/** The words after an IBAN can look like more of it, so groups are dropped until its check digits fit. */
function ibanIn(candidate: string): string | undefined {
  for (let iban = candidate; iban.length >= 15; iban = iban.replace(/[ -]?\w+$/, '')) {
    if (ibanRemainder(iban.replace(/[ -]/g, '')) === 1 && digitsOf(iban).length >= 10) return iban
  }
  return undefined
}

function findIbans(text: string): Span[] {
  return [...text.matchAll(IBAN)].flatMap(({ 0: candidate, index }) => {
    const isHash = /^[\da-f-]+$/.test(candidate)
    const mistyped = isCalledId(text, index) ? undefined : IBAN_WITHOUT_CHECK.exec(candidate)?.[0]
    const iban = isHash ? undefined : (ibanIn(candidate) ?? mistyped)
    return iban ? spanAt('bank', index, iban) : []
  })
}

const SOCIAL_SECURITY = /(?<![\w-])(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d)(?![\w-])/g
const numberAfter = (cue: string): RegExp =>
  new RegExp(`(?:${cue})[^\\d\\n.,;$€£]{0,20}?([A-Z]{0,2}\\d(?:[ .-]?\\d){5,19})(?![\\d-])`, 'dgiu')
const AFTER_BANK_CUE = numberAfter(BANK_ACCOUNT)
const AFTER_PERSONAL_CUE = numberAfter(PERSONAL_NUMBER)
const isNoDate = (value: string): boolean => !/^\d{4}-\d\d-\d\d$/.test(value)

export function findNumbers(text: string): Span[] {
  return [
    ...findIbans(text),
    ...findCards(text),
    ...spansOf('number', text, SOCIAL_SECURITY, (_, start) => !isCalledId(text, start)),
    ...spansOf('bank', text, AFTER_BANK_CUE, isNoDate),
    ...spansOf('number', text, AFTER_PERSONAL_CUE, isNoDate),
  ]
}
