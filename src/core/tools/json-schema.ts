import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { attempt, once } from 'es-toolkit'
import { z } from 'zod'
import type { Args, JsonSchema } from '../tool.js'
import { check, isRecord } from '../util/validate.js'
import { forAjv } from './json-schema-dialects.js'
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

/** Providers want `type: "object"` at the top, where a real schema may have a `$ref`, or no type. */
export function asObjectSchema(given: JsonSchema): JsonSchema {
  if (given.type === 'object') return given
  const { $ref, ...rest } = given
  const referred = followRef(given, $ref)
  const schema = isRecord(referred) ? { ...referred, ...rest } : given
  const isObject = schema.type
    ? [schema.type].flat().includes('object')
    : OBJECT_KEYWORDS.some((key) => key in schema) ||
      Object.keys(schema).every((key) => ANNOTATIONS.includes(key))
  return isObject ? { ...schema, type: 'object' } : schema
}

const OPTIONS: Options = {
  // Real schemas have keywords of their own, and in them `format` only annotates.
  strict: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  logger: false,
  allErrors: true,
  ownProperties: true,
  code: { regExp: standardReading },
}

/** Where validators disagree, this takes the side that accepts: 19.99 is a multiple of 0.01. */
const LENIENT: Options = { code: { regExp: anyReading }, multipleOfPrecision: 6 }

function compile(given: JsonSchema, more?: Options): ValidateFunction {
  const { schema, validator, options } = forAjv(given)
  const validators = { Ajv, Ajv2019, Ajv2020 }
  return new validators[validator]({ ...OPTIONS, ...options, ...more }).compile(schema)
}

function issueOf({ instancePath, message, params }: ErrorObject): z.core.$ZodSuperRefineIssue {
  const detail: unknown = params.allowedValues ?? params.allowedValue ?? params.additionalProperty
  return {
    code: 'custom',
    path: instancePath.split('/').slice(1),
    message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}`,
  }
}

/**
 * Ajv decides whether a call is valid. Where zod can read the schema too, zod fills in the defaults and words
 * the errors, so that an agent reads the same text whichever way a tool is written.
 */
export function jsonSchemaValidator(schema: JsonSchema): z.ZodType<Args> {
  const standard = compile(schema)
  const lenient = once(() => compile(schema, LENIENT))
  const fillDefaults = once(() => compile(schema, { useDefaults: true }))
  const zodForm = once(() => z.fromJSONSchema(schema))
  const fits = (args: unknown): boolean => standard(args) || lenient()(args)

  function withDefaults(sent: unknown): unknown {
    const copy = structuredClone(sent)
    fillDefaults()(copy)
    return copy
  }

  return z.unknown().transform((sent, context) => {
    const [, byZod] = attempt(() => check(zodForm(), sent))
    const filled = byZod?.ok ? byZod.value : withDefaults(sent)
    // A default need not fit its own schema, and a required argument may have one.
    if (isRecord(sent) && (fits(sent) || fits(filled))) return filled as Args
    if (byZod?.ok === false) context.addIssue(byZod.problem)
    else if (!isRecord(sent)) context.addIssue('must be an object')
    else for (const error of lenient().errors ?? []) context.addIssue(issueOf(error))
    return z.NEVER
  })
}
