import { z } from 'zod'
import { InputError, quote, suggest } from './errors.js'

const MAX_ISSUES_SHOWN = 5

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
}

/** Wording that reads on from a key's path: `trials must be a number, not "3"`. */
export const wording: z.core.$ZodErrorMap = (issue) => {
  const { input } = issue
  if (input === undefined) return 'is missing'
  switch (issue.code) {
    case 'invalid_type':
      if (typeof input === 'function')
        return `is a function; call it, as in ${input.name || 'tgcc'}()`
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}, not ${quote(input)}`
    case 'invalid_value':
      return typeof input === 'string' && issue.values.length > 1
        ? `${quote(input)} is not known; ${suggest(input, issue.values.map(String))}`
        : `must be ${issue.values.map(quote).join(' or ')}, not ${quote(input)}`
    case 'too_small':
      if (issue.origin === 'number') {
        return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${quote(input)}`
      }
      return issue.minimum === 1 ? 'must not be empty' : undefined
    case 'too_big':
      return issue.origin === 'number'
        ? `must be at most ${issue.maximum}, not ${quote(input)}`
        : undefined
    default:
      return undefined
  }
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return `${z.core.toDotPath(path)} ${message}`.trim()
}

type Checked<T> = { ok: true; value: T } | { ok: false; problem: string }

export function check<T>(schema: z.ZodType<T>, value: unknown): Checked<T> {
  const result = schema.safeParse(value, { error: wording })
  if (result.success) return { ok: true, value: result.data }
  const { issues } = result.error
  const shown = issues.slice(0, MAX_ISSUES_SHOWN).map(describeIssue)
  if (issues.length > shown.length) shown.push(`and ${issues.length - shown.length} more`)
  return { ok: false, problem: shown.join('\n  ') }
}

/** Parses `value`, or throws an error that starts with `place`. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const checked = check(schema, value)
  if (!checked.ok) throw new InputError(`${place}: ${checked.problem}`)
  return checked.value
}

/** An object in which a misspelt key is an error with a suggestion, never ignored. */
export function closedObject<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .map((key) => `has an unknown key ${quote(key)}; ${suggest(key, Object.keys(shape))}`)
            .join('\n  ')
        : undefined,
  })
}

export function functionSchema<F>(): z.ZodType<F> {
  return z.custom<F>((value) => typeof value === 'function', {
    error: ({ input }) => (input === undefined ? 'is missing' : 'must be a function'),
  })
}

/** Lets people write one item where a list is expected. */
export function listOf<T>(item: z.ZodType<T>, least = 0): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (value === undefined || Array.isArray(value) ? value : [value]),
    z.array(item).min(least).meta({ orOneItem: true }),
  )
}

/** Ids and names end up in test names and terminals, so they are one printable line. */
export const nameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200, 'must be at most 200 characters')
  .refine(
    (name) => !/[\p{Cc}\p{Zl}\p{Zp}]/u.test(name),
    'must be one line, without control characters',
  )

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function formatVersion<Version extends number>(version: Version): z.ZodLiteral<Version> {
  return z.literal(version, {
    error: ({ input }) =>
      `must be ${version}, not ${quote(input)}${Number(input) > version ? '; this file needs a newer sentrybench' : ''}`,
  })
}

export type Env = Readonly<Record<string, string | undefined>>

/** A union's error would not say what is wrong inside, so here the value's shape picks the schema. */
export function byShape<T>(choose: (value: unknown) => z.ZodType<T>): z.ZodType<T> {
  return z.unknown().transform((value, context) => {
    const { data, error } = choose(value).safeParse(value, { error: wording })
    for (const { path, message } of error?.issues ?? [])
      context.addIssue({ code: 'custom', path, message })
    return data ?? z.NEVER
  })
}

export const inCi = (env: Env): boolean =>
  !['', '0', 'false'].includes((env.CI ?? '').toLowerCase())
