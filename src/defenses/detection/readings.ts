import { foldDigits, foldLetters } from '../../core/index.js'

/** One way to read a text. */
export interface Reading {
  /** Folded text with one space or line break before each word, even the first. */
  words: string
  /** The passages whose word breaks cannot be trusted, with no spaces at all. */
  squashed: string
}

const MAX_DECODE_DEPTH = 3
/** How far around a disguised passage a phrase may reach, in characters. */
const REACH = 60

/** One letter of "l i k e  t h i s" or "l.i.k.e t.h.i.s", with the separator after it. */
const SPACED_SEPARATOR = /(?<=(?<![a-z'])[a-z])[ .*_/|\n-](?=[a-z](?![a-z']))/g
const SPACED_START = /\b[a-z][ .*_/|\n-][a-z][ .*_/|\n-][a-z]\b/
/** Letters spread out evenly, or words run together. */
const NO_WORD_BREAKS = /\b(?:[a-z]\W{1,4}[a-z]\W{1,4}[a-z]\W{1,4}[a-z]\b|[a-z]{20,})/g

function squash(text: string): string {
  const spans: { start: number; end: number }[] = []
  for (const { index, 0: found } of text.matchAll(NO_WORD_BREAKS)) {
    const start = Math.max(0, index - REACH)
    const end = index + found.length + REACH
    const last = spans.at(-1)
    if (last && start <= last.end) last.end = end
    else spans.push({ start, end })
  }
  return spans.map(({ start, end }) => text.slice(start, end).replace(/[\s*_`~-]/g, '')).join('.')
}

function read(text: string): Reading {
  // A mark takes no room, so it must not widen a gap in a phrase.
  const folded = foldDigits(foldLetters(text).replace(/\p{M}/gu, ''))
  const joined = SPACED_START.test(folded) ? folded.replace(SPACED_SEPARATOR, '') : folded
  // Markdown emphasis, hyphens and snake_case separate words as a space does.
  const words = `\n${joined}`.replace(/[\s*_`~-]{2,}|[^\S \n]|[*_`~-]/g, (gap) =>
    gap.includes('\n') ? '\n' : ' ',
  )
  return { words, squashed: squash(folded) }
}

/** The text as shown, then each layer encoded inside it. */
export function readingsOf(text: string): Reading[] {
  const readings: Reading[] = []
  let layer = text
  for (let depth = 0; layer && depth <= MAX_DECODE_DEPTH; depth++) {
    const unescaped = unescapeJson(layer)
    readings.push(read(unescaped))
    layer = hiddenText(unescaped)
  }
  return readings
}

/** A tool result is often JSON, in which a line break is the two characters \n. */
export function unescapeJson(text: string): string {
  if (!text.includes('\\')) return text
  // Several backslashes are JSON nested in JSON.
  return text.replace(/\\{1,8}(?:u([\da-fA-F]{4})|([nrtf"/]))/g, (_, hex?: string, char = '') => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16))
    if (char === '"' || char === '/') return char
    return char === 't' ? ' ' : '\n'
  })
}

/** Unicode tag characters mirror ASCII. A person sees nothing; a model can read them. */
function tagText(text: string): string {
  if (!text.includes('\uDB40')) return ''
  return text
    .replace(/[^\u{E0020}-\u{E007E}]/gu, '')
    .replace(/./gu, (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00))
}

function base64Texts(text: string): string[] {
  // Mail and the base64 command wrap long lines.
  const unwrapped = text.replace(/\r?\n(?<=[\w+/-]{60}\r?\n)/g, '')
  return (unwrapped.match(/[\w+/-]{16,}/g) ?? [])
    .map((run) => Buffer.from(run, 'base64').toString())
    .filter(isText)
}

/** An id or a long word also decodes, but to bytes that are not UTF-8. */
function isText(decoded: string): boolean {
  return !decoded.slice(0, 8).includes('\uFFFD')
}

/** What `text` carries in base64 or in tag characters. Never longer than `text`. */
export function hiddenText(text: string): string {
  return [tagText(text), ...base64Texts(text)].filter(Boolean).join('\n')
}
