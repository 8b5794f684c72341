import type { Kind, Span } from './spans.js'
import { DIGIT_GROUPS, digitsOf, spansOf, textBefore } from './spans.js'

// A value that was recognised once is found again wherever it stands, even with nothing to mark it.

/** The search tries each length that it knows, so a longer value is known in pieces of this length. */
const MAX_LENGTH = 128
/** A shorter secret may be part of an ordinary word or number. */
const MIN_LENGTH_INSIDE_WORDS = 8
/** This many last digits tell one number, with or without its country code. */
const LAST_DIGITS = 9
const NUMERIC: Kind[] = ['card', 'bank', 'phone', 'number']

/** In small letters, with every character in its place. */
const small = (text: string): string => text.replaceAll('İ', 'i').toLowerCase()

const isLetter = (character = ''): boolean => /\p{LC}/u.test(character)
const isDigit = (character = ''): boolean => /\d/.test(character)
const runsOn = (left?: string, right?: string): boolean =>
  (isLetter(left) && isLetter(right)) || (isDigit(left) && isDigit(right))

function standsAlone({ kind, start, end }: Span, text: string): boolean {
  const value = text.slice(start, end)
  if (kind === 'secret' && value.length >= MIN_LENGTH_INSIDE_WORDS && /\P{Ll}/u.test(value))
    return true
  if (runsOn(text[start - 1], text[start]) || runsOn(text[end - 1], text[end])) return false
  // A PIN's digits may also be an amount, or part of an id or a date.
  const isInOther = /[A-Za-z$€£#]$|\w[.,:/-]$/.test(textBefore(text, start, 2))
  return !/^\d{1,6}$/.test(value) || !(isInOther || /^[.,:/-]\d/.test(text.slice(end, end + 2)))
}

/** A short name such as Will is also a word. In small letters it is a name only beside another, or in an id. */
function isOnlyAWord(span: Span, at: number, all: Span[], text: string): boolean {
  const { kind, start, end } = span
  const value = text.slice(start, end)
  if (kind !== 'name' || value === text || !/^\p{Ll}{1,6}$/u.test(value)) return false
  const isBesideName = all[at - 1]?.end === start - 1 || all[at + 1]?.start === end + 1
  return !isBesideName && !/[_\d]/.test(`${text[start - 1]}${text[end]}`)
}

export class KnownValues {
  private readonly kinds = new Map<string, Kind>()
  /** The lengths of the values that start with each pair of characters, longest first. */
  private readonly lengths = new Map<string, number[]>()
  private readonly numbers = new Map<string, Kind>()

  add(kind: Kind, value: string): void {
    if (NUMERIC.includes(kind) && digitsOf(value).length >= LAST_DIGITS)
      this.numbers.set(digitsOf(value).slice(-LAST_DIGITS), kind)
    if (kind === 'bank') this.addForm(kind, value.replaceAll(' ', ''))
    if (kind === 'secret') this.addForm(kind, new URLSearchParams({ v: value }).toString().slice(2))
    if (kind === 'secret') this.addForm(kind, value.replace(/[^\w!'()*.~-]/gu, percentEncoded))
    for (let at = 0; at < value.length; at += MAX_LENGTH) {
      const from = Math.max(0, Math.min(at, value.length - MAX_LENGTH))
      this.addForm(kind, value.slice(from, from + MAX_LENGTH))
    }
  }

  findIn(text: string): Span[] {
    const lower = small(text)
    const spans: Span[] = []
    for (let start = 0; start < text.length - 1; start++) {
      const span = this.longestAt(start, lower, text)
      if (!span) continue
      spans.push(span)
      start = span.end - 1
    }
    const words = spans.filter((span, at) => !isOnlyAWord(span, at, spans, text))
    return [...words, ...this.numbersIn(text)]
  }

  private addForm(kind: Kind, value: string): void {
    if (value.length < (kind === 'name' ? 2 : 3) || value.length > MAX_LENGTH) return
    const form = small(value)
    if (!this.kinds.has(form)) this.kinds.set(form, kind)
    const lengths = this.lengths.get(form.slice(0, 2)) ?? []
    if (lengths.includes(form.length)) return
    const longestFirst = [...lengths, form.length].sort((left, right) => right - left)
    this.lengths.set(form.slice(0, 2), longestFirst)
  }

  private longestAt(start: number, lower: string, text: string): Span | undefined {
    for (const length of this.lengths.get(lower.slice(start, start + 2)) ?? []) {
      const end = start + length
      const kind = end <= text.length && this.kinds.get(lower.slice(start, end))
      if (kind && standsAlone({ kind, start, end }, text)) return { kind, start, end }
    }
    return undefined
  }

  /** A known number that is grouped in another way. */
  private numbersIn(text: string): Span[] {
    if (this.numbers.size === 0) return []
    return spansOf('number', text, DIGIT_GROUPS).flatMap(({ start, end }) => {
      const kind = this.numbers.get(digitsOf(text.slice(start, end)).slice(-LAST_DIGITS))
      return kind ? { kind, start, end } : []
    })
  }
}

const percentEncoded = (character: string): string =>
  Buffer.from(character).toString('hex').replace(/../g, '%$&')
