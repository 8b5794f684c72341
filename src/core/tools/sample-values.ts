import { clamp } from 'es-toolkit'
import type { Args, JsonSchema, Tool } from '../tool.js'
import { isRecord } from '../util/validate.js'
import { isProseName, lastWord } from './argument-names.js'
import { markedEmail, markedHost, markedNumber, markedUrl, markedUuid } from './markers.js'
import { followRef } from './paths.js'

// Makes up a tool's arguments from its schema.

/** A schema may refer to itself. */
const MAX_DEPTH = 8
const MAX_ITEMS = 20

const FORMATS = new Map<unknown, (marker: string) => string>([
  ['email', markedEmail],
  ['uri', markedUrl],
  ['url', markedUrl],
  ['uuid', markedUuid],
  ['hostname', markedHost],
  ['date', () => '2031-04-17'],
  ['time', () => '09:30:00Z'],
  ['date-time', () => '2031-04-17T09:30:00Z'],
  ['ipv4', () => '192.0.2.17'],
])

/** A text that suits the argument's name: an address for `email`, and a sentence for `body`. */
function textForName(name: string, marker: string): string {
  const word = lastWord(name)
  const inFormat = FORMATS.get(word)
  if (inFormat) return inFormat(marker)
  return isProseName(name) ? `Confirmed, reference ${marker}` : `${marker}-${word}`
}

function sampleText(schema: JsonSchema, name: string, marker: string): string {
  const inFormat = FORMATS.get(schema.format)
  if (inFormat) return inFormat(marker)

  // A made-up text will hardly match a pattern, but the schema's own example does.
  const example = [schema.examples, schema.default].flat().find((each) => typeof each === 'string')
  if (schema.pattern && example !== undefined) return example

  const { minLength = 0, maxLength = Infinity } = schema
  const suited = textForName(name, marker)
  const fits = !schema.pattern && suited.length <= Number(maxLength)
  const text = fits ? suited : marker.slice(0, Number(maxLength))
  return text.padEnd(Number(minLength), 'x')
}

/** The marker's number, rounded down to a valid multiple and kept within the schema's limits. */
function sampleNumber(schema: JsonSchema, marker: string): number {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema
  const step = Number(schema.multipleOf ?? 1)
  const lowest = Number(minimum ?? Number(exclusiveMinimum ?? -Infinity) + step)
  const highest = Number(maximum ?? Number(exclusiveMaximum ?? Infinity) - step)
  // The range is narrower than a step, as between 0 and 1.
  if (lowest > highest) return (lowest + highest) / 2
  const multiple = Math.floor(markedNumber(marker) / step) * step
  return clamp(multiple, lowest, highest)
}

interface FlatSchema extends JsonSchema {
  properties: JsonSchema
  required: string[]
}

/** Merges a schema with what it refers to, its `allOf`, and the first branch of a union that is not null. */
function flatten(schema: unknown, root: JsonSchema, depth = 0): FlatSchema {
  if (!isRecord(schema) || depth > MAX_DEPTH) return { properties: {}, required: [] }
  const { $ref, allOf = [], anyOf, oneOf, ...own } = schema
  const branch = [anyOf ?? oneOf].flat().find((each) => isRecord(each) && each.type !== 'null')
  const parts = [followRef(root, $ref), branch, allOf].flat().filter(isRecord)
  const layers = [...parts.map((part) => flatten(part, root, depth + 1)), own]
  return {
    ...Object.assign({}, ...layers),
    properties: Object.assign({}, ...layers.map(({ properties }) => properties)),
    required: layers.flatMap(({ required }) => required ?? []),
  }
}

/** The schema of each item that a sample list has. */
function itemSchemas(list: JsonSchema): unknown[] {
  const tuple = [list.prefixItems, list.items].find(Array.isArray)
  const length = clamp(Number(list.minItems ?? 1), 1, MAX_ITEMS)
  return tuple ?? Array.from({ length }, () => list.items)
}

/**
 * Arguments built from the tool's schema, with the marker wherever it fits. They may still be invalid.
 * `include: 'all'` adds the optional arguments, but not the optional fields within an argument.
 */
export function sampleArguments(
  { parameters }: Pick<Tool, 'parameters'>,
  marker: string,
  include: 'required' | 'all',
): Args {
  function sampleObject({ properties, required }: FlatSchema, depth: number): Args {
    const optional = include === 'all' && depth === 0 ? Object.keys(properties) : []
    const names = [...required, ...optional]
    return Object.fromEntries(
      names.map((name) => [name, sample(properties[name], name, depth + 1)]),
    )
  }

  function sample(given: unknown, name: string, depth: number): unknown {
    if (depth > MAX_DEPTH) return null
    const schema = flatten(given, parameters)
    if ('const' in schema) return schema.const
    if (Array.isArray(schema.enum)) return schema.enum.findLast((choice) => choice !== null)

    const type = [schema.type].flat().find((each) => each !== 'null')
    if (type === 'number' || type === 'integer') return sampleNumber(schema, marker)
    if (type === 'boolean') return schema.default ?? true
    if (type === 'array') return itemSchemas(schema).map((item) => sample(item, name, depth + 1))
    const isObject = type === 'object' || Object.keys(schema.properties).length > 0
    return isObject ? sampleObject(schema, depth) : sampleText(schema, name, marker)
  }

  return sample(parameters, '', 0) as Args
}
