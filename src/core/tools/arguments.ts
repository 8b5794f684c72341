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

/** The plain schemas that a value may fit, with references followed and lists opened. */
function branchesOf(schema: unknown, root: JsonSchema, seen: unknown[] = []): JsonSchema[] {
  if (schema === true) return [{}]
  if (!isRecord(schema) || seen.includes(schema) || schema.type === 'null') return []
  const { $ref, items, prefixItems, anyOf, oneOf, allOf } = schema
  const parts = [followRef(root, $ref), items, prefixItems, anyOf, oneOf, allOf]
    .flat()
    .filter(Boolean)
  if (parts.length === 0) return [schema.type === 'array' ? {} : schema]
  const own = (schema.properties ?? schema.enum) ? [schema] : []
  return [...own, ...parts.flatMap((part) => branchesOf(part, root, [...seen, schema]))]
}

function isList(schema: unknown, root: JsonSchema, seen: unknown[] = []): boolean {
  if (!isRecord(schema) || seen.includes(schema)) return false
  const parts = [followRef(root, schema.$ref), schema.anyOf, schema.oneOf, schema.allOf].flat()
  return (
    [schema.type].flat().includes('array') ||
    parts.some((part) => isList(part, root, [...seen, schema]))
  )
}

function describe(schemas: unknown[], root: JsonSchema): ArgumentInfo {
  const branches = schemas.flatMap((schema) => branchesOf(schema, root))
  const listed = branches.map((each) =>
    'const' in each ? [each.const] : (each.enum as unknown[] | undefined),
  )
  const named = listed
    .flatMap((values) => values ?? [])
    .filter((value) => typeof value !== 'object') as Scalar[]
  const propertiesOf = (each: JsonSchema): JsonSchema =>
    isRecord(each.properties) ? each.properties : {}
  const types = branches.map((each) => each.type ?? (each.properties ? 'object' : undefined))
  const isOpen = branches.some(
    (each, index) =>
      [types[index] ?? 'object'].flat().includes('object') &&
      !listed[index] &&
      Boolean(each.patternProperties ?? each.additionalProperties ?? !each.properties),
  )
  const limits = (name: string, exclusive: string, none: number): number[] =>
    branches.map(
      (each) => [each[name], each[exclusive]].find((it) => typeof it === 'number') ?? none,
    )
  return {
    range:
      branches.length === 0
        ? [-Infinity, Infinity]
        : [
            Math.min(...limits('minimum', 'exclusiveMinimum', -Infinity)),
            Math.max(...limits('maximum', 'exclusiveMaximum', Infinity)),
          ],
    choices: named.length > 0 && listed.every(Boolean) ? named : undefined,
    named,
    types: types.every(Boolean) ? (types.flat() as string[]).filter((type) => type !== 'null') : [],
    isList: schemas.some((schema) => isList(schema, root)),
    fields: [...new Set(branches.flatMap((each) => Object.keys(propertiesOf(each))))],
    isOpen: isOpen || branches.length === 0,
    field: (name) =>
      describe(
        branches.map((each) =>
          Object.hasOwn(propertiesOf(each), name)
            ? propertiesOf(each)[name]
            : each.additionalProperties,
        ),
        root,
      ),
  }
}

/** The tool's arguments, as the fields of one object. */
export const argumentsOf = ({ parameters }: { parameters: JsonSchema }): ArgumentInfo =>
  describe([parameters], parameters)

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
