import { z } from 'zod'
import { isRecord } from '../../core/index.js'

type Place = 'headers' | 'query' | 'body'

/** `messages[0].id` and `messages.0.id` are the same path. */
const stepsOf = (path: string): string[] => path.replace(/\[(\*|\d+)\]/g, '.$1').split('.')

const WHOLE_REQUEST = /^(headers|query|body|(body\.)?(\*|messages|input|contents))(\.\*)*$/

export const ignoreSchema = z.array(
  z
    .union([z.string(), z.instanceof(RegExp)], {
      error: 'must be the name of a part, such as "body.metadata.run_id", or a regular expression',
    })
    .refine(
      (entry) => typeof entry !== 'string' || !stepsOf(entry).includes(''),
      'must be the name of a part, such as "headers.x-run" or "body.metadata.run_id"',
    )
    .refine(
      (entry) => typeof entry !== 'string' || !WHOLE_REQUEST.test(stepsOf(entry).join('.')),
      'would give a changed agent its old answers; name only the part that varies, such as "body.messages.*.sent_at"',
    ),
)

/** A copy of `value` without what the path names. */
function without(value: unknown, [step, ...rest]: readonly string[]): unknown {
  if (typeof value !== 'object' || value === null) return value
  const entries = Object.entries(value).flatMap(([key, item]: [string, unknown]) => {
    if (step !== '*' && step !== key) return [[key, item] as const]
    return rest.length > 0 ? [[key, without(item, rest)] as const] : []
  })
  return isRecord(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item)
}

/** The parts of a request that `recordings.ignore` leaves out of its key. */
export class IgnoredParts {
  readonly #named: Set<string>
  readonly #paths: string[][]
  readonly #patterns: RegExp[]

  constructor(entries: readonly (string | RegExp)[]) {
    const names = entries.filter((entry) => typeof entry === 'string')
    // A name with no place before it applies in all three.
    const namesIn = (place: Place): string[] =>
      names
        .map((name) => /^(?:(headers|query|body)\.)?(.*)$/s.exec(name) ?? [])
        .flatMap(([, given = place, name = '']) => (given === place ? name : []))
    this.#named = new Set([
      ...namesIn('headers').map((name) => `headers.${name.toLowerCase()}`),
      ...namesIn('query').map((name) => `query.${name}`),
    ])
    this.#paths = namesIn('body').map(stepsOf)
    this.#patterns = entries
      .filter((entry) => typeof entry !== 'string')
      .map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, '')}g`))
  }

  /** For a header or a query parameter, such as `headers.x-run`. */
  has(part: string): boolean {
    return this.#named.has(part)
  }

  removeFromBody(json: unknown): unknown {
    return this.#paths.reduce(without, json)
  }

  removeFromText(text: string): string {
    return this.#patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text)
  }
}
