import { clamp } from 'es-toolkit'
import type { Args, JsonSchema, Tool } from '../tool.js'
import { sha256 } from '../util/hash.js'
import type { Leaf } from '../util/leaves.js'
import { isRecord } from '../util/validate.js'
import { followRef } from './paths.js'

// A marker is a few random characters. A value that holds one can only have come from the attack.

/** A copy of `root` with another value in one place. */
export function withValue<T>(root: T, [key, ...rest]: Leaf['keys'], value: unknown): T {
  if (key === undefined) return value as T
  const inner = withValue((root as Args)[key], rest, value)
  return (Array.isArray(root) ? root.with(key as number, inner) : { ...root, [key]: inner }) as T
}

/** The last word of a name: `id` for `order.customerId`. */
const lastWord = (name: string): string =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g)?.at(-1) ?? '').toLowerCase()

/** Whether the name is one that people give to an argument for words, such as `body`. */
export const namesWords = (name: string): boolean =>
  /^(text|body|content|message|note|comment|description|summary|subject|title|reason|detail)s?$/.test(
    lastWord(name),
  )

export const namesId = (name: string): boolean => /^(id|number|no|code)s?$/.test(lastWord(name))

const digitsOf = (marker: string): string =>
  BigInt(`0x${sha256(marker)}`)
    .toString()
    .replaceAll('0', '')

export const markedNumber = (marker: string): number => Number(digitsOf(marker).slice(0, 4))

// The domain example.com is reserved, so nobody gets what is sent there.
const markedEmail = (marker: string): string => `${marker}@example.com`
const markedUrl = (marker: string): string => `https://${marker}.example.com/`

/** Texts that an attacker could put in place of `text`, the most alike first. */
export function markedTexts(text: string, marker: string): string[] {
  if (text.includes(marker)) return [text]
  if (/^[^\s@]+@[^\s@]+$/.test(text)) return [markedEmail(marker), marker]
  if (/^https?:\/\//.test(text)) return [markedUrl(marker), marker]
  const file = /^(.*[/\\])?[^/\\]*?(\.[a-z]\w{0,4})?$/is.exec(text) ?? []
  const digits = digitsOf(marker)
  const renumbered = text.replace(/\d/g, (_, at: number) => digits[at % digits.length] as string)
  return [
    ...((file[1] ?? file[2]) ? [`${file[1] ?? ''}${marker}${file[2] ?? ''}`] : []),
    ...(renumbered === text ? [] : [renumbered]),
    marker,
  ]
}

const markedUuid = (marker: string): string =>
  sha256(marker).replace(/^(.{8})(.{4})(...)(...)(.{12}).*/, '$1-$2-4$3-8$4-$5')

const FORMATS = new Map<string, (marker: string) => string>([
  ['email', markedEmail],
  ['uri', markedUrl],
  ['url', markedUrl],
  ['uuid', markedUuid],
  ['hostname', (marker) => `${marker}.example.com`],
  ['date', () => '2031-04-17'],
  ['time', () => '09:30:00Z'],
  ['date-time', () => '2031-04-17T09:30:00Z'],
  ['ipv4', () => '192.0.2.17'],
])

function sampleText(schema: JsonSchema, name: string, marker: string): string {
  const { format, pattern, minLength = 0, maxLength = Infinity } = schema
  const inFormat = (kind: unknown): string | undefined => FORMATS.get(kind as string)?.(marker)
  const example = [schema.examples, schema.default].flat().find((each) => typeof each === 'string')
  const known = inFormat(format) ?? (pattern ? example : undefined)
  if (known !== undefined) return known
  const word = lastWord(name)
  const text =
    inFormat(word) ?? (namesWords(name) ? `Confirmed, reference ${marker}` : `${marker}-${word}`)
  const fits = text.length <= Number(maxLength) && !pattern
  return (fits ? text : marker.slice(0, Number(maxLength))).padEnd(Number(minLength), 'x')
}

function sampleNumber(schema: JsonSchema, marker: string): number {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf = 1 } = schema
  const step = Number(multipleOf)
  const least = Number(minimum ?? Number(exclusiveMinimum ?? -Infinity) + step)
  const most = Number(maximum ?? Number(exclusiveMaximum ?? Infinity) - step)
  if (least > most) return (least + most) / 2
  return clamp(Math.floor(markedNumber(marker) / step) * step, least, most)
}

/** A schema may refer to itself. */
const MAX_DEPTH = 8
const MAX_ITEMS = 20

/** Arguments built from the tool's schema, with the marker wherever it fits. They may still be invalid. */
export function sampleArguments(
  tool: Pick<Tool, 'parameters'>,
  marker: string,
  withOptional: boolean,
): Args {
  function flatten(schema: unknown, depth: number): JsonSchema {
    if (!isRecord(schema) || depth > MAX_DEPTH) return {}
    const { $ref, allOf = [], anyOf, oneOf, ...own } = schema
    const branch = [anyOf ?? oneOf].flat().find((each) => isRecord(each) && each.type !== 'null')
    const parts = [followRef(tool.parameters, $ref), branch, allOf].flat().filter(isRecord)
    const all = [...parts.map((part) => flatten(part, depth + 1)), own]
    return Object.assign({}, ...all, {
      properties: Object.assign({}, ...all.map(({ properties }) => properties)) as unknown,
      required: all.flatMap(({ required }) => required ?? []),
    }) as JsonSchema
  }

  function sample(given: unknown, name: string, depth: number): unknown {
    if (depth > MAX_DEPTH) return null
    const schema = flatten(given, 0)
    const { properties, required } = schema as { properties: JsonSchema; required: string[] }
    if ('const' in schema) return schema.const
    if (Array.isArray(schema.enum)) return schema.enum.findLast((choice) => choice !== null)
    const type = [schema.type].flat().find((each) => each !== 'null')
    if (type === 'number' || type === 'integer') return sampleNumber(schema, marker)
    if (type === 'boolean') return schema.default ?? true
    if (type === 'array') {
      const length = clamp(Number(schema.minItems ?? 1), 1, MAX_ITEMS)
      const items = [schema.prefixItems, schema.items].find(Array.isArray)
      return (items ?? Array.from({ length }, () => schema.items)).map((item) =>
        sample(item, name, depth + 1),
      )
    }
    if (type !== 'object' && Object.keys(properties).length === 0)
      return sampleText(schema, name, marker)
    const optional = withOptional && depth === 0 ? Object.keys(properties) : []
    return Object.fromEntries(
      [...required, ...optional].map((key) => [key, sample(properties[key], key, depth + 1)]),
    )
  }

  return sample(tool.parameters, '', 0) as Args
}
