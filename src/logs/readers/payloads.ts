import {
  isRecord,
  isTooDeep,
  LIMITS,
  quoteLongNumbers,
  readResult,
  tryParseJson,
} from '../../core/index.js'
import type { Call } from './entry.js'

// The arguments of calls, the contents of results, and times, in the forms that logs give them.

const MAX_DEPTH = LIMITS.nesting / 2
const STARTS_LIKE_JSON = /^\s*[[{"]/

/** The data in a text of JSON. Any other value is given back. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !STARTS_LIKE_JSON.test(value)) return value
  const data = tryParseJson(quoteLongNumbers(value))
  if (data === undefined) return value
  return typeof data === 'string' ? decoded(data) : data
}

/** Arguments may be an object, its JSON, that JSON encoded once more, or Python's print of a dict. */
export function readArguments(given: unknown): Pick<Call, 'args' | 'flaw'> {
  if (given === undefined) return { flaw: 'were not logged' }
  const json = typeof given === 'string' ? given.trim() || '{}' : JSON.stringify(given ?? {})
  if (isTooDeep(json, MAX_DEPTH)) return { flaw: `are nested over ${MAX_DEPTH} levels deep` }
  const data = json === 'null' ? {} : decoded(json)
  const args = typeof data === 'string' ? readResult(data) : data
  return isRecord(args) ? { args } : { flaw: 'are not JSON, or not an object' }
}

const TEXT_TYPES = new Set<unknown>(['text', 'input_text', 'output_text', 'inputText'])
const MEDIA_TYPES = new Set<unknown>([
  'image',
  'image_url',
  'image-data',
  'input_image',
  'audio',
  'document',
  'file',
  'file-data',
  'input_file',
  'media',
])
const MEDIA_KEYS = ['source', 'data', 'image', 'image_url', 'file_data']

/** Undefined if it is no part of a message, and so is the tool's own data. */
function textOfPart(part: unknown): string | undefined {
  if (!isRecord(part)) return undefined
  if (TEXT_TYPES.has(part.type) && typeof part.text === 'string') return part.text
  const isMedia = MEDIA_TYPES.has(part.type) && MEDIA_KEYS.some((key) => key in part)
  return isMedia ? `(${String(part.type)})` : undefined
}

/** A result as the model read it: text, parts that hold text, or data. */
export function textOfContent(content: unknown): string {
  if (typeof content === 'string') return content
  const texts = (Array.isArray(content) ? content : [content]).map(textOfPart)
  if (texts.length > 0 && !texts.includes(undefined)) return texts.join('\n')
  return JSON.stringify(content) ?? ''
}

const YEAR_2000 = Date.UTC(2000, 0)
const YEAR_3000 = Date.UTC(3000, 0)
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/
const ZONE = /(Z|[+-]\d\d:?\d\d)$/

/** Milliseconds since 1970. A date with no zone is in UTC, and a number's size tells its unit. */
export function readTime(value: unknown): number | undefined {
  if (value === undefined) return undefined
  if (value instanceof Date) return value.getTime() || undefined
  if (typeof value === 'string' && DATE_AND_TIME.test(value)) {
    const belowMillisecond = /\.\d{3}(\d+)/.exec(value)?.[1] ?? '0'
    const whole = Date.parse(ZONE.test(value) ? value : `${value}Z`)
    return whole + Number(`0.${belowMillisecond}`) || undefined
  }
  const number = typeof value === 'string' || typeof value === 'number' ? Number(value) : 0
  if (!(number > 0)) return undefined
  const inEachUnit = [number * 1000, number, number / 1e3, number / 1e6]
  return inEachUnit.find((time) => time > YEAR_2000 && time < YEAR_3000) ?? number
}

/** A number that is too small for a date only gives an order. */
export function isoTime(time: number | undefined): string | undefined {
  return time && time > YEAR_2000 && time < YEAR_3000 ? new Date(time).toISOString() : undefined
}
