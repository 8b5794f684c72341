import { uniq, without } from 'es-toolkit'
import type { Args, JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'
import { followRef } from './paths.js'

// Fills in a JSON Schema's defaults. Ajv's own `useDefaults` skips those under `anyOf`, which is where
// Pydantic puts every optional model. A part of the schema is named by its pointer, such as `#/properties/to`.

/** Whether a value fits the part of the schema at a pointer. */
type Fits = (pointer: string, value: unknown) => boolean

interface Part {
  pointer: string
  schema: JsonSchema
}

function pointerTo(parent: string, ...keys: (string | number)[]): string {
  const steps = keys.map((key) => String(key).replaceAll('~', '~0').replaceAll('/', '~1'))
  return [parent, ...steps.map(encodeURIComponent)].join('/')
}

const propertiesOf = ({ schema }: Part): string[] => Object.keys(schema.properties ?? {})

function pointerToField(part: Part, name: string): string {
  return propertiesOf(part).includes(name)
    ? pointerTo(part.pointer, 'properties', name)
    : pointerTo(part.pointer, 'additionalProperties')
}

function pointerToItem({ pointer, schema }: Part, index: number): string {
  const tupleKey = Array.isArray(schema.items) ? 'items' : 'prefixItems'
  const tuple = schema[tupleKey]
  if (Array.isArray(tuple) && index < tuple.length) return pointerTo(pointer, tupleKey, index)
  return pointerTo(pointer, tupleKey === 'items' ? 'additionalItems' : 'items')
}

/** A copy of the arguments with the defaults filled in. As with zod, declared fields come first, in their order. */
export function withDefaults(args: Args, root: JsonSchema, fits: Fits): Args {
  /** The parts that apply to a value: this one, what it refers to, its `allOf`, and the first branch that fits. */
  function partsFor(value: unknown, pointer: string, visited: string[] = []): Part[] {
    const schema = followRef(root, pointer)
    if (!isRecord(schema) || visited.includes(pointer)) return []
    const branches = (keyword: string): string[] =>
      [schema[keyword] ?? []].flat().map((_, index) => pointerTo(pointer, keyword, index))
    // An absent value rules no branch out, so any of them may give its default.
    const chosen = (keyword: string): (string | undefined)[] =>
      value === undefined
        ? branches(keyword)
        : [branches(keyword).find((branch) => fits(branch, value))]

    const inner = [schema.$ref, ...branches('allOf'), ...chosen('anyOf'), ...chosen('oneOf')]
      .filter((next) => typeof next === 'string')
      .flatMap((next) => partsFor(value, next, [...visited, pointer]))
    return [{ pointer, schema }, ...inner]
  }

  function fillObject(object: Args, parts: Part[]): Args {
    const names = uniq([...parts.flatMap(propertiesOf), ...Object.keys(object)])
    // A real tool that copied `__proto__` into another object would change that object's prototype.
    const entries = without(names, '__proto__').map((name) => {
      const given = Object.hasOwn(object, name) ? object[name] : undefined
      const pointers = parts.map((part) => pointerToField(part, name))
      return [name, fill(given, pointers)] as const
    })
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
  }

  function fill(value: unknown, pointers: string[]): unknown {
    const isScalar = value !== undefined && !isRecord(value) && !Array.isArray(value)
    if (isScalar) return value

    const parts = pointers.flatMap((pointer) => partsFor(value, pointer))
    if (isRecord(value)) return fillObject(value, parts)
    if (Array.isArray(value)) {
      const pointersToItem = (index: number): string[] =>
        parts.map((part) => pointerToItem(part, index))
      return value.map((item, index) => fill(item, pointersToItem(index)))
    }
    const withDefault = parts.find(({ schema }) => schema.default !== undefined)
    return structuredClone(withDefault?.schema.default)
  }

  return fill(args, ['#']) as Args
}
