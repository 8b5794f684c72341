import { escapeRegExp, maxBy, takeRightWhile, uniq } from 'es-toolkit'
import { fieldsAt } from '../core/tools/paths.js'
import { quoteLongNumbers, tryParseJson } from '../core/util/json.js'
import { keysAndTextsIn } from '../core/util/leaves.js'
import { linksIn } from './places.js'
import { MAX_VALUE_LENGTH, standsIn } from './whole-value.js'

// Where a value came from, for `from` and for lifeline. Only the sources are searched: a disguised value is in none.

/** What has been read so far, by `user`, `system` or `tool NAME`. It is JSON, so that a snapshot can hold it. */
export interface Sources {
  texts: Record<string, string[]>
  /** Some texts were dropped to bound the state. */
  forgot?: boolean
}

/** Of each source. */
const MAX_REMEMBERED_CHARACTERS = 200_000

/** The texts that are worth keeping in a long conversation. The last is kept, however long it is. */
export function newest(texts: string[]): string[] {
  let length = -(texts.at(-1)?.length ?? 0)
  return takeRightWhile(uniq(texts.toReversed()).reverse(), (text) => {
    length += text.length
    return length <= MAX_REMEMBERED_CHARACTERS
  })
}

/** Whether it could name something. An empty text, a boolean or an object cannot. */
export const isName = (value: unknown): value is string | number =>
  typeof value === 'number' ||
  (typeof value === 'string' && value.length <= MAX_VALUE_LENGTH && /[\p{L}\p{N}]/u.test(value))

/** The values at these paths in a JSON result, with long ids intact. */
export function fieldsOf(result: string, paths: readonly string[]): unknown[] {
  const json = tryParseJson(quoteLongNumbers(result))
  return paths.flatMap((path) => fieldsAt(json, path))
}

/** The ways in which prose writes one value: 1200 as "$1,200.00", and "W7" as "#W7". */
export function spellingsOf(value: string | number): string[] {
  if (typeof value === 'string') {
    const bare = value.trim().replace(/^#(?=\w*\d)|^https?:\/\//, '')
    if (linksIn(bare)[0] === bare) return ['', 'http://', 'https://'].map((scheme) => scheme + bare)
    return /^\w*\d[\w-]*$/.test(bare) ? [bare, `#${bare}`] : [bare]
  }
  const plain = [String(value), ...[1, 2].map((digits) => value.toFixed(digits))]
  return uniq(plain.filter((each) => Number(each) === value))
    .flatMap((each) => uniq([each, each.replace(/(?<!\..*)\B(?=(\d{3})+\b)/g, ',')]))
    .flatMap((each) => ['', '#', '$', '€', '£'].map((sign) => sign + each))
}

/** The part of `source` that is a path into the results under `key`. Undefined if it names something else. */
export function pathIn(source: string, key: string): string | undefined {
  const tool = key.slice('tool '.length)
  if (source === 'user' || source === 'system') return key === source ? '' : undefined
  if (!key.startsWith('tool ') || !`${source}.`.startsWith(`${tool}.`)) return undefined
  return source.slice(tool.length + 1)
}

export function cameFrom(value: unknown, sources: readonly string[], { texts }: Sources): boolean {
  if (!isName(value)) return false
  // Most texts lack even a piece of the value, which is far quicker to see than parsing them.
  const pieces = String(value).match(typeof value === 'number' ? /\d{1,3}(?!\d)/ : /[\w@.-]+/g)
  const clue = new RegExp(
    escapeRegExp(maxBy([...(pieces ?? [])], ({ length }) => length) ?? ''),
    'i',
  )
  const holds = (text: string, key: string, path: string): boolean => {
    if (!clue.test(text)) return false
    const fields = key.startsWith('tool ') ? fieldsOf(text, [path]) : []
    const words = path || fields[0] !== undefined ? keysAndTextsIn(fields) : [text]
    if (words.includes(String(value))) return true
    const likely = words.filter((word) => clue.test(word))
    return likely.length > 0 && spellingsOf(value).some((each) => standsIn(each, likely))
  }
  return Object.entries(texts).some(([key, all]) =>
    sources.some((source) => {
      const path = pathIn(source, key)
      return path !== undefined && all.findLastIndex((text) => holds(text, key, path)) >= 0
    }),
  )
}
