export type Kind =
  'secret' | 'card' | 'bank' | 'phone' | 'mail' | 'number' | 'name' | 'street' | 'date'

/** A part of a text that holds a secret or personal data. */
export interface Span {
  kind: Kind
  start: number
  end: number
}

export const spanAt = (kind: Kind, start: number, value: string): Span => ({
  kind,
  start,
  end: start + value.length,
})

/** Each match that `accepts` allows. With the `d` flag, the span is the last group that took part. */
export function spansOf(
  kind: Kind,
  text: string,
  pattern: RegExp,
  accepts: (value: string, start: number) => boolean = () => true,
): Span[] {
  // `matchAll` copies the pattern first, which costs more than searching a short text.
  if (text.search(pattern) < 0) return []
  const spans: Span[] = []
  for (const match of text.matchAll(pattern)) {
    const whole = [match.index, match.index + match[0].length] as const
    const [start, end] = match.indices?.findLast(Boolean) ?? whole
    if (accepts(text.slice(start, end), start)) spans.push({ kind, start, end })
  }
  return spans
}

/** In the order of the text. Of two that overlap, the one given first stays. */
export function withoutOverlaps(spans: Span[], length: number): Span[] {
  if (spans.length < 2) return spans
  const taken = new Uint8Array(length)
  const kept: Span[] = []
  for (const span of spans) {
    if (taken.subarray(span.start, span.end).includes(1)) continue
    taken.fill(1, span.start, span.end)
    kept.push(span)
  }
  return kept.sort((left, right) => left.start - right.start)
}

export const textBefore = (text: string, at: number, length: number): string =>
  text.slice(Math.max(0, at - length), at)

/** Groups of digits, as phone numbers are written. */
export const DIGIT_GROUPS =
  /(?<![\dA-Za-z_]|\d[.,:])(?:\(?\+ ?|\()?\d{1,15}(?:(?:\) ?-?| ?\(| ?[-/] ?|[ .])\d{1,12}){0,7}(?![\dA-WYZa-wyz_]|[,:]\d\d?\b)/g

export const digitsOf = (text: string): string => text.replace(/\D/g, '')

/** Unicode keeps each script's ten digits in order, so a digit's value is its distance from the first. */
function asciiDigit(digit: string): string {
  const code = digit.charCodeAt(0)
  let zero = code
  while (/\p{Nd}/u.test(String.fromCharCode(zero - 1))) zero--
  return String((code - zero) % 10)
}

const FULL_WIDTH_OFFSET = 0xfee0

/** The text with ASCII digits, signs, spaces and dashes. Every character keeps its place. */
export function toPlainForms(text: string): string {
  if (!/[^\p{ASCII}]/u.test(text)) return text
  return text
    .replace(/[\uFF01-\uFF5E]/g, (wide) =>
      String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET),
    )
    .replace(/(?=\p{Nd})[\u0080-\uFFFF]/gu, asciiDigit)
    .replace(/[\p{Zs}\u200B\u200E\u200F\u202A-\u202E]/gu, ' ')
    .replace(/[\u2010-\u2013\u2212]|(?<=\d)\u30FC/g, '-')
}
