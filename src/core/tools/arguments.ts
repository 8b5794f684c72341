import { memoize, uniq } from 'es-toolkit'
import type { Scalar } from '../pattern.js'
import type { JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'
import { followRef } from './paths.js'

/** What a tool's schema says of one argument. For a list, it describes the items. */
export interface ArgumentInfo {
  /** The only values that it can have, in their declared order. */
  choices?: Scalar[]
  /** The values that its schema names, though others may be valid too. */
  named: Scalar[]
  /** Its JSON types. Empty if it may be of any. */
  types: string[]
  /** The lowest and the highest number that it may be. */
  range: [number, number]
  /** It is a list. */
  isList: boolean
  /** The fields that it declares, if it is an object. */
  fields: string[]
  /** It may have fields that it does not declare. */
  isOpen: boolean
  field: (name: string) => ArgumentInfo
}

const ANYTHING: JsonSchema = {}

/** The plain schemas that a value may fit, with references followed and lists opened. */
function branchesOf(schema: unknown, root: JsonSchema, visited: unknown[] = []): JsonSchema[] {
  if (schema === true) return [ANYTHING]
  if (!isRecord(schema) || visited.includes(schema) || schema.type === 'null') return []
  const { $ref, items, prefixItems, anyOf, oneOf, allOf } = schema
  const parts = [followRef(root, $ref), items, prefixItems, anyOf, oneOf, allOf]
    .flat()
    .filter(Boolean)
  if (parts.length === 0) return [schema.type === 'array' ? ANYTHING : schema]

  const inner = parts.flatMap((part) => branchesOf(part, root, [...visited, schema]))
  const saysMoreThanItsParts = Boolean(schema.properties ?? schema.enum)
  return saysMoreThanItsParts ? [schema, ...inner] : inner
}

function isList(schema: unknown, root: JsonSchema, visited: unknown[] = []): boolean {
  if (!isRecord(schema) || visited.includes(schema)) return false
  if ([schema.type].flat().includes('array')) return true
  const parts = [followRef(root, schema.$ref), schema.anyOf, schema.oneOf, schema.allOf].flat()
  return parts.some((part) => isList(part, root, [...visited, schema]))
}

const propertiesOf = (branch: JsonSchema): JsonSchema =>
  isRecord(branch.properties) ? branch.properties : {}

function schemaOfField(branch: JsonSchema, name: string): unknown {
  const properties = propertiesOf(branch)
  return Object.hasOwn(properties, name) ? properties[name] : branch.additionalProperties
}

/** Its `const` or its `enum`. Undefined if it has neither. */
function listedValues(branch: JsonSchema): unknown[] | undefined {
  return 'const' in branch ? [branch.const] : (branch.enum as unknown[] | undefined)
}

/** Empty if any of the branches may be of any type. */
function typesOf(branches: JsonSchema[]): string[] {
  const types = branches.map(({ type, properties }) => type ?? (properties ? 'object' : undefined))
  if (!types.every(Boolean)) return []
  return (types.flat() as string[]).filter((type) => type !== 'null')
}

function allowsUndeclaredFields(branch: JsonSchema): boolean {
  const mayBeObject = [branch.type ?? 'object'].flat().includes('object')
  if (!mayBeObject || listedValues(branch)) return false
  const otherFields = branch.patternProperties ?? branch.additionalProperties
  // Where the schema does not say, one that declares fields is taken to have no others.
  return Boolean(otherFields ?? !branch.properties)
}

const firstNumber = (...values: unknown[]): number | undefined =>
  values.find((value) => typeof value === 'number')

function rangeOf(branches: JsonSchema[]): [number, number] {
  if (branches.length === 0) return [-Infinity, Infinity]
  const lows = branches.map((each) => firstNumber(each.minimum, each.exclusiveMinimum) ?? -Infinity)
  const highs = branches.map((each) => firstNumber(each.maximum, each.exclusiveMaximum) ?? Infinity)
  return [Math.min(...lows), Math.max(...highs)]
}

/** Describes a value that may fit any of `schemas`. */
function describe(schemas: unknown[], root: JsonSchema): ArgumentInfo {
  const branches = schemas.flatMap((schema) => branchesOf(schema, root))
  const named = branches
    .flatMap((branch) => listedValues(branch) ?? [])
    .filter((value) => typeof value !== 'object') as Scalar[]
  const allowsOnlyNamed = named.length > 0 && branches.every(listedValues)
  const fields = uniq(branches.flatMap((branch) => Object.keys(propertiesOf(branch))))
  function describeField(name: string): ArgumentInfo {
    const ofField = branches.map((branch) => schemaOfField(branch, name))
    return describe(ofField, root)
  }
  const declaredField = memoize(describeField)
  return {
    choices: allowsOnlyNamed ? named : undefined,
    named,
    types: typesOf(branches),
    range: rangeOf(branches),
    isList: schemas.some((schema) => isList(schema, root)),
    fields,
    isOpen: branches.length === 0 || branches.some(allowsUndeclaredFields),
    // Only declared names are kept, since an agent may make up any number of others.
    field: (name) => (fields.includes(name) ? declaredField(name) : describeField(name)),
  }
}

const described = new WeakMap<JsonSchema, ArgumentInfo>()

/** The tool's arguments, as the fields of one object. */
export function argumentsOf({ parameters }: { parameters: JsonSchema }): ArgumentInfo {
  const info = described.get(parameters) ?? describe([parameters], parameters)
  described.set(parameters, info)
  return info
}

/** The argument at a path such as `order.drug`. `onUnknown` gets the first step that names nothing. */
export function argumentAt(
  parent: ArgumentInfo,
  path: string,
  onUnknown: (name: string, parent: ArgumentInfo) => void,
): ArgumentInfo {
  if (parent.fields.includes(path)) return parent.field(path)
  const known = parent.fields.find((name) => path.startsWith(`${name}.`))
  const head = known ?? (path.split('.', 1)[0] as string)
  if (!known && !parent.isOpen) onUnknown(head, parent)
  return head === path
    ? parent.field(head)
    : argumentAt(parent.field(head), path.slice(head.length + 1), onUnknown)
}
