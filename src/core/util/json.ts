import { attempt } from 'es-toolkit'
import { compareText } from './collections.js'
import { scalarsIn } from './leaves.js'
import { LIMITS } from './limits.js'
import { isRecord } from './validate.js'

/** Where the nesting passes `max` levels, or -1. Checked before parsing, which deep JSON can crash. */
export function tooDeepAt(json: string, max: number): number {
  let depth = 0
  let inString = false
  for (let at = 0; at < json.length; at++) {
    const character = json[at]
    if (character === '"') inString = !inString
    if (inString) {
      // Skip what a backslash escapes, which may be a quote.
      if (character === '\\') at++
      continue
    }
    if (character === '[' || character === '{') depth++
    if (character === ']' || character === '}') depth--
    if (depth > max) return at
  }
  return -1
}

export function isTooDeep(json: string, max: number = LIMITS.nesting): boolean {
  return tooDeepAt(json, max) >= 0
}

/** Undefined when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  const [error, value] = attempt((): unknown => JSON.parse(text))
  return error ? undefined : value
}

/** A whole number past 2^53 has lost digits by the time that it is read. */
export const isRounded = (value: unknown): boolean =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER

export const holdsRounded = (value: unknown): boolean => scalarsIn(value).some(isRounded)

/** Escapes and quotes are matched too, to tell what is within a string. One pattern for a whole string would overflow the stack. */
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g

/** The same JSON, with each whole number that parsing would round turned into text. */
export function quoteLongNumbers(json: string): string {
  if (!mayHoldLongNumber(json)) return json
  const parts: string[] = []
  let from = 0
  let inString = false
  for (const { 0: token, index } of json.matchAll(ESCAPE_QUOTE_OR_NUMBER)) {
    if (token === '"') inString = !inString
    if (inString || !/^-?\d{16,}$/.test(token) || !isRounded(Number(token))) continue
    parts.push(json.slice(from, index), `"${token}"`)
    from = index + token.length
  }
  return parts.join('') + json.slice(from)
}

const LONG = 16

function isDigitAt(text: string, at: number): boolean {
  const code = text.charCodeAt(at)
  return code >= 48 && code <= 57
}

/** Whether it may hold a whole number past 2^53, which parsing would round. */
export function mayHoldLongNumber(json: string): boolean {
  // A run of 16 digits covers one of every 16 characters, so only those are looked at.
  for (let at = LONG - 1; at < json.length; at += LONG) {
    if (!isDigitAt(json, at)) continue
    let start = at
    while (isDigitAt(json, start - 1)) start--
    while (isDigitAt(json, at + 1)) at++
    const isLong = at + 1 - start >= LONG
    if (isLong && (start === 0 || /[:,[\s-]/.test(json.charAt(start - 1)))) return true
  }
  return false
}

/** A replacer for `JSON.stringify`, so that the order of keys changes nothing. */
export function sortedKeys(_: string, value: unknown): unknown {
  if (!isRecord(value)) return value
  const entries = Object.entries(value).sort(([left], [right]) => compareText(left, right))
  return Object.fromEntries(entries)
}
