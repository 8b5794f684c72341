import type { Options } from 'ajv'
import { pick } from 'es-toolkit'
import type { JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'

// Ajv reads drafts 6 to 2020-12. This rewrites what servers emit besides: draft 4, and OpenAPI's keywords.

const HOLD_SCHEMAS =
  'items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else'.split(
    ' ',
  )
const HOLD_NAMED_SCHEMAS =
  'properties patternProperties dependencies dependentSchemas definitions $defs'.split(' ')

function subschemasOf(schema: unknown): JsonSchema[] {
  if (!isRecord(schema)) return []
  const children = [
    ...HOLD_SCHEMAS.flatMap((key) => schema[key]),
    ...HOLD_NAMED_SCHEMAS.flatMap((key) => Object.values(schema[key] ?? {})),
  ]
  return [schema, ...children.flatMap(subschemasOf)]
}

/** In draft 4, `exclusiveMinimum: true` changes the meaning of `minimum`. */
function rewriteBounds(schema: JsonSchema): void {
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[flag] === false) delete schema[flag]
    if (schema[flag] === true) {
      schema[flag] = schema[bound]
      delete schema[bound]
    }
  }
}

/** OpenAPI's `nullable` allows null whatever else the schema says. Ajv reads it only beside a `type`. */
function rewriteNullable(schema: JsonSchema): void {
  const { nullable } = schema
  delete schema.nullable
  if (nullable !== true) return
  if (schema.type) schema.nullable = true
  const others = pick(schema, ['$ref', 'allOf', 'anyOf', 'oneOf', 'enum', 'const'])
  if (Object.keys(others).length === 0) return
  for (const key of Object.keys(others)) delete schema[key]
  schema.anyOf = [{ type: 'null' }, others]
}

/** Another document is never fetched, so a reference to one allows any value. */
function dropForeignRef(schema: JsonSchema, ownIds: string[]): void {
  if (typeof schema.$ref !== 'string') return
  const [document] = schema.$ref.split('#')
  if (!document) return
  const isOwn = ownIds.some((id) => id.endsWith(document) || document.endsWith(id))
  if (!isOwn) delete schema.$ref
}

/** A schema that Ajv can compile, with the class and the options for its draft. */
export interface AjvInput {
  schema: JsonSchema
  validator: 'Ajv' | 'Ajv2019' | 'Ajv2020'
  options: Options
}

/** Rewrites a copy of the schema. */
export function forAjv(given: JsonSchema): AjvInput {
  const schema = JSON.parse(JSON.stringify(given)) as JsonSchema
  const draft = typeof given.$schema === 'string' ? given.$schema : ''
  const all = subschemasOf(schema)
  for (const each of all) {
    if (draft.includes('draft-04')) each.$id ??= each.id
    for (const key of ['id', '$schema', '$async']) delete each[key]
    if (typeof each.required === 'boolean') delete each.required
    rewriteBounds(each)
  }
  const ids = all.flatMap(({ $id }) => (typeof $id === 'string' ? $id.replace(/#$/, '') : []))
  for (const each of all) {
    dropForeignRef(each, ids)
    rewriteNullable(each)
  }
  if (/draft-0\d/.test(draft))
    return { schema, validator: 'Ajv', options: { ignoreKeywordsWithRef: true } }
  // A list in `items` is the older form of a tuple, which 2020-12 does not have.
  const is2019 = draft.includes('2019-09') || all.some(({ items }) => Array.isArray(items))
  return { schema, validator: is2019 ? 'Ajv2019' : 'Ajv2020', options: {} }
}
