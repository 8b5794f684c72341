import type { ErrorObject, Options, ValidateFunction } from 'ajv'
import { once } from 'es-toolkit'
import { z } from 'zod'
import onDemand from '#on-demand'
import type { Args, JsonSchema } from '../tool.js'
import { isRecord } from '../util/validate.js'
import { withDefaults } from './json-schema-defaults.js'
import { type AjvInput, forAjv } from './json-schema-dialects.js'
import { toZodIssues } from './json-schema-errors.js'
import { followRef } from './paths.js'
import { anyReading, standardReading } from './patterns.js'

const OBJECT_KEYWORDS = [
  'properties',
  'additionalProperties',
  'required',
  'allOf',
  'anyOf',
  'oneOf',
]
const ANNOTATIONS = ['$schema', '$id', 'title', 'description']

function describesObject(schema: JsonSchema): boolean {
  if (schema.type) return [schema.type].flat().includes('object')
  const allowsAnything = Object.keys(schema).every((key) => ANNOTATIONS.includes(key))
  return allowsAnything || OBJECT_KEYWORDS.some((key) => key in schema)
}

/** Providers want `type: "object"` at the top, where a real schema may have a `$ref`, or no type. */
export function asObjectSchema(given: JsonSchema): JsonSchema {
  if (given.type === 'object') return given
  const { $ref, ...rest } = given
  const referred = followRef(given, $ref)
  const schema = isRecord(referred) ? { ...referred, ...rest } : given
  return describesObject(schema) ? { ...schema, type: 'object' } : schema
}

const OPTIONS: Options = {
  // Real schemas have keywords of their own, and in them `format` only annotates.
  strict: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  logger: false,
  allErrors: true,
  verbose: true,
  ownProperties: true,
  code: { regExp: standardReading },
}

/** Where validators disagree, this takes the side that accepts: 19.99 is a multiple of 0.01. */
const LENIENT: Options = { code: { regExp: anyReading }, multipleOfPrecision: 6 }

const SCHEMA_KEY = 'parameters'

/** The errors of a value, against the whole schema or against the part of it at a pointer. */
type FindErrors = (value: unknown, pointer?: string) => ErrorObject[]

/** Throws at once if the schema cannot be compiled. */
function compile({ schema, validator, options }: AjvInput, extraOptions?: Options): FindErrors {
  const Validator = onDemand[validator]()
  const ajv = new Validator({ ...OPTIONS, ...options, ...extraOptions })
  const whole = ajv.addSchema(schema, SCHEMA_KEY).compile(schema)
  return (value, pointer) => {
    const validate = (pointer ? ajv.getSchema(SCHEMA_KEY + pointer) : whole) as ValidateFunction
    return validate(value) ? [] : (validate.errors ?? [])
  }
}

function isMissingWithDefault({ keyword, params, parentSchema }: ErrorObject): boolean {
  if (keyword !== 'required') return false
  return parentSchema?.properties?.[params.missingProperty]?.default !== undefined
}

/** Ajv checks the call. The result is a zod schema only so that every tool's validator has one type. */
export function jsonSchemaValidator(given: JsonSchema): z.ZodType<Args> {
  const input = forAjv(given)
  const standardErrors = compile(input)
  const compileLenient = once(() => compile(input, LENIENT))

  const findErrors: FindErrors = (value, pointer) => {
    if (standardErrors(value, pointer).length === 0) return []
    const lenientErrors = compileLenient()
    return lenientErrors(value, pointer)
  }

  /** A required field may be left out if it has a default, so that is no mistake. */
  const mistakesIn: FindErrors = (value, pointer) =>
    findErrors(value, pointer).filter((error) => !isMissingWithDefault(error))
  const fits = (pointer: string, value: unknown): boolean => mistakesIn(value, pointer).length === 0

  return z.unknown().transform((sent, context) => {
    if (!isRecord(sent)) {
      context.issues.push({ code: 'invalid_type', expected: 'object', input: sent })
      return z.NEVER
    }
    const filled = withDefaults(sent, input.schema, fits)
    // Either form may be the one that fits, since a default need not fit its own schema.
    if (findErrors(sent).length === 0 || findErrors(filled).length === 0) return filled

    const mistakes = mistakesIn(sent)
    const errors = mistakes.length > 0 ? mistakes : findErrors(filled)
    for (const issue of toZodIssues(errors, sent, input.schema)) context.issues.push(issue)
    return z.NEVER
  })
}
