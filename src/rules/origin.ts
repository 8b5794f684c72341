import { escapeRegExp, maxBy, uniq } from 'es-toolkit'
import { fieldsAt, keysAndTextsIn, pathAfter, readResult } from '../core/index.js'
import { linksIn } from './links.js'
import { rememberLast } from './remember-last.js'
import { isLongNumber, isSeenIn, MAX_VALUE_LENGTH, searchForLongNumber } from './whole-value.js'

// Where a value came from, for `from` and for lifeline. A rule names a source as `user`, `system`,
// a tool, or a path into a tool's results. A disguised value stands in no source.

/** What has been read so far. It is JSON, so that a snapshot can hold it. */
export interface Sources {
  /** By key: `user`, `system` or `tool NAME`. */
  texts: Record<string, string[]>
  /** The same for texts that vouch for nothing: an outsider's message, or a call that may not have worked. */
  doubtfulTexts?: Sources['texts']
  /** Some texts were dropped to bound the state. */
  forgot?: boolean
}

const TOOL_PREFIX = 'tool '

/** The key of a tool's results in `Sources`. */
export const toolKey = (tool: string): string => TOOL_PREFIX + tool

const isToolKey = (key: string): boolean => key.startsWith(TOOL_PREFIX)

/**
 * Which part of the texts under `key` a source names: `orders` for `get_user.orders` under
 * `tool get_user`. Empty for the whole text, and undefined if the source is another one.
 */
export function pathIn(source: string, key: string): string | undefined {
  if (source === 'user' || source === 'system') return key === source ? '' : undefined
  return isToolKey(key) ? pathAfter(key.slice(TOOL_PREFIX.length), source) : undefined
}

export function describeSource(source: string): string {
  if (source === 'user') return "the user's words"
  if (source === 'system') return 'the system prompt'
  return source.includes('.') ? `the values of ${source}` : `${source}'s results`
}

/** Of each source. */
export const MAX_REMEMBERED_CHARACTERS = 2_000_000

/** The texts to keep in a long conversation: the last one, and the newest others that fit, each once. */
export function newest(texts: readonly string[]): string[] {
  const [last, ...earlier] = uniq(texts.toReversed())
  if (last === undefined) return []
  const kept = [last]
  let length = 0
  for (const text of earlier) {
    length += text.length
    if (length > MAX_REMEMBERED_CHARACTERS) break
    kept.push(text)
  }
  return kept.reverse()
}

/** Whether it could name something. An empty text, a boolean or an object cannot. */
export function isName(value: unknown): value is string | number {
  if (typeof value === 'number') return true
  return (
    typeof value === 'string' && value.length <= MAX_VALUE_LENGTH && /[\p{L}\p{N}]/u.test(value)
  )
}

/** The ways in which prose writes one value: 1200 as "$1,200.00", and "W7" as "#W7". */
export function spellingsOf(value: string | number): string[] {
  return typeof value === 'string' ? spellingsOfText(value) : spellingsOfNumber(value)
}

function spellingsOfText(text: string): string[] {
  const bare = text.trim().replace(/^#(?=\w*\d)|^https?:\/\//, '')
  const isLink = linksIn(bare)[0] === bare
  if (isLink) return [bare, `http://${bare}`, `https://${bare}`]
  const isCode = /^\w*\d[\w-]*$/.test(bare)
  return isCode ? [bare, `#${bare}`] : [bare]
}

const withCommas = (digits: string): string => digits.replace(/(?<!\..*)\B(?=(\d{3})+\b)/g, ',')

const SIGNS_BEFORE = ['', '#', '$', '€', '£', '¥', '₹']
const SIGNS_AFTER = ['$', '€', '£', 'USD', 'EUR', 'GBP']

function spellingsOfNumber(value: number): string[] {
  const decimals = uniq([String(value), value.toFixed(1), value.toFixed(2)])
  return decimals
    .filter((digits) => Number(digits) === value)
    .flatMap((digits) => uniq([digits, withCommas(digits)]))
    .flatMap((digits) => [
      ...SIGNS_BEFORE.map((sign) => sign + digits),
      ...SIGNS_AFTER.map((sign) => digits + sign),
    ])
}

/** Finds a piece that every spelling of the value has. Most texts lack it, and then need no parsing. */
function clueFor(value: string | number): RegExp {
  if (typeof value === 'string' && isLongNumber(value))
    return new RegExp(searchForLongNumber(value), 'i')
  const piece = typeof value === 'number' ? /\d{1,3}(?!\d)/ : /[\w@.-]+/g
  const pieces: string[] = String(value).match(piece) ?? []
  const longest = maxBy(pieces, ({ length }) => length) ?? ''
  return new RegExp(escapeRegExp(longest), 'i')
}

/** The texts in a result at a path. With no path, a result that is not JSON is one text. */
function textsOfResult(result: string, path: string): string[] {
  return keysAndTextsIn(fieldsAt(readResult(result), path))
}

function standsInAny(value: string | number, texts: string[], clue: RegExp): boolean {
  if (texts.includes(String(value))) return true
  const likely = texts.filter((text) => clue.test(text))
  return likely.length > 0 && spellingsOf(value).some((spelling) => isSeenIn(spelling, likely))
}

/** Whether the text has this id in quotes, as JSON does. That is known without parsing it. */
const hasQuotedId = (text: string, value: string | number): boolean =>
  /^[\w-]*\d[\w-]*$/.test(String(value)) && text.includes(`"${value}"`)

/** `found` has, for each source, the text that last held the value. It is quicker to look for than the value is. */
const searchFor = rememberLast((value: string | number) => ({
  clue: clueFor(value),
  found: new Map<string, string>(),
}))

/** Whether the value stood, whole, in one of the named sources. */
export function cameFrom(value: unknown, sources: readonly string[], read: Sources): boolean {
  if (!isName(value)) return false
  const { clue, found } = searchFor(value)
  for (const [key, texts] of Object.entries(read.texts)) {
    for (const source of sources) {
      const path = pathIn(source, key)
      if (path === undefined) continue
      const place = `${key}\n${path}`
      const known = found.get(place)
      if (known !== undefined && texts.includes(known)) return true
      const holdsValue = (text: string): boolean => {
        if (!clue.test(text)) return false
        if (!isToolKey(key)) return standsInAny(value, [text], clue)
        if (path === '' && hasQuotedId(text, value)) return true
        return standsInAny(value, textsOfResult(text, path), clue)
      }
      // A value is most often taken from the latest text.
      const text = texts.findLast(holdsValue)
      if (text === undefined) continue
      found.set(place, text)
      return true
    }
  }
  return false
}
