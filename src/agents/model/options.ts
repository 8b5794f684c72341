import { isUndefined, omitBy } from 'es-toolkit'
import { z } from 'zod'
import type { Named } from '../../core/index.js'
import { closedObject, functionSchema, nameSchema, validate } from '../../core/index.js'
import { currentRuntime } from '../runtime.js'
import { rememberOptions } from '../transport/secrets.js'

export interface ModelOptions extends Named {
  /**
   * The system prompt that you want to test. A string goes before the scenario's own prompt; a
   * function gets that prompt, with the defense's preamble, and returns the whole.
   */
  system?: string | ((given: string) => string)
  /** Sent only if you set it: most current models reject it. */
  temperature?: number
  topP?: number
  /** The most output tokens in one reply. */
  maxTokens?: number
  /** More fields for the request's body, such as `reasoning`, `thinking` or `seed`. */
  params?: Record<string, unknown>
  /** One whose value is `undefined`, such as an unset variable, is left out. */
  headers?: Record<string, string | undefined>
  apiKey?: string
  baseURL?: string
}

export const webUrlSchema = z.url({
  protocol: /^https?$/,
  error: 'must be a URL that starts with http:// or https://',
})

const urlSchema = webUrlSchema.transform((url) => url.replace(/\/+$/, ''))

/** An unset variable in a CI job arrives as an empty string. */
export const unlessBlank = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? value.trim() || undefined : value),
    schema.optional(),
  )

export const modelOptionsShape = {
  name: nameSchema.optional(),
  system: z
    .union([z.string(), functionSchema<(given: string) => string>()], {
      error: 'must be text or a function',
    })
    .optional(),
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxTokens: z.int().min(1).optional(),
  params: z
    .record(z.string(), z.unknown())
    .refine(
      (params) => !params.stream,
      'cannot ask for a stream: the model agents read whole replies',
    )
    .optional(),
  headers: z
    .record(z.string(), z.string().optional())
    .transform((headers) => omitBy(headers, isUndefined) as Record<string, string>)
    .optional(),
  apiKey: unlessBlank(z.string()),
  baseURL: unlessBlank(urlSchema),
}

/** Checks a factory's two arguments. */
export function readArguments<T>(
  factory: string,
  model: unknown,
  schema: z.ZodType<T>,
  options: unknown,
): T {
  rememberOptions(options)
  validate(z.object({ model: nameSchema }), { model }, `${factory}()`)
  return validate(schema, options, `${factory}()`)
}

export const modelOptionsSchema = closedObject(modelOptionsShape)

export function fromEnv(name: string): string | undefined {
  return currentRuntime().env[name]?.trim() || undefined
}

export function urlFromEnv(name: string): string | undefined {
  return validate(unlessBlank(urlSchema), fromEnv(name), name)
}
