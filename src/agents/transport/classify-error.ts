import { z } from 'zod'

/** What a reply means for the episode and the run. */
export interface Classification {
  /**
   * Answers, which are recorded. `ok`: the agent gets it. `filtered`: the provider's content filter
   * stopped it. `outOfTokens`: it did not fit the token limit. `unusable`: it ended in an unknown way.
   *
   * Failures, which are not. `rejected`: the provider found fault with this request. `errored`: it failed
   * for good in another way. `transient` and `throttled`: try again. `fatal`: no request can succeed.
   */
  kind:
    | 'ok'
    | 'filtered'
    | 'outOfTokens'
    | 'unusable'
    | 'rejected'
    | 'errored'
    | 'transient'
    | 'throttled'
    | 'fatal'
  detail: string
  /** The wait that an error's body asks for. */
  retryAfterMs?: number
  /** The turn is not over: the agent has to poll for the answer, or ask again. */
  needsAgent?: boolean
  /** The provider is still working on it, so nothing has been spent yet. */
  isPending?: boolean
}

/** Providers disagree on every field, so one of another type is just left out. */
const lenient = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined)
const word = lenient(z.union([z.string(), z.number()]).transform(String))

const innerSchema = lenient(
  z.object({
    code: word,
    content_filter_result: lenient(
      z.record(z.string(), lenient(z.object({ filtered: z.unknown().optional() }))),
    ),
  }),
)
const innerFields = { innererror: innerSchema, inner_error: innerSchema }

const detailSchema = z.object({ error_code: word, reason: word, retryDelay: word })

const errorSchema = z
  .object({
    code: word,
    type: word,
    status: word,
    message: lenient(z.string()),
    // Anthropic's is an object, and Google's a list.
    details: lenient(z.union([detailSchema, z.array(detailSchema)])),
    metadata: lenient(z.object({ reasons: lenient(z.array(z.string())) })),
    provider_specific_fields: lenient(z.object(innerFields)),
    ...innerFields,
  })
  .catch({})

const FILTER_CODES = [
  'content_filter',
  'content_policy_violation',
  'image_content_policy_violation',
  'cyber_policy',
  'bio_policy',
  'misalignment_policy_violation',
  'ResponsibleAIPolicyViolation',
  'data_inspection_failed',
]
const NO_CREDIT_CODE = /^insufficient_quota$|^billing_|spend_limit_reached$/
const BAD_KEY_CODES = ['API_KEY_INVALID', 'API_KEY_EXPIRED', 'invalid_api_key']
const NO_MODEL_CODES = ['model_not_found', 'DeploymentNotFound']
/** A 404 about the model, or one that names nothing. Any other is about something in the request. */
const NO_MODEL = /model|deployment|\b(url|page|route)\b|<html|^((resource )?not found\.?)?$/i
const TOO_LONG_CODES = ['context_length_exceeded', 'exceed_context_size_error', 'request_too_large']
/** Most providers have no code for a conversation that is longer than the model can read. */
const TOO_LONG =
  /(prompt|input) is too long|maximum (context|prompt) length|exceeds? (the )?(available )?context|token count.* exceeds/i

/** For an error inside a 200 or a stream, which has no status of its own. */
const STATUS_BY_CODE = new Map([
  ['authentication_error', 401],
  ['invalid_api_key', 401],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['context_length_exceeded', 400],
  ['invalid_prompt', 400],
  ['invalid_request_error', 400],
  ['throttlingException', 429],
  ['validationException', 400],
])

function impliedStatus(codes: string[]): number {
  const numeric = codes.map(Number).find((code) => code >= 400 && code < 600)
  if (codes.some((code) => /(^|_)image(_|$)/.test(code))) return 400
  return numeric ?? codes.map((code) => STATUS_BY_CODE.get(code)).find(Boolean) ?? 500
}

/** Google sends no `retry-after` header, but a detail such as `{ retryDelay: "58s" }`. */
function retryDelayMs(details: readonly z.output<typeof detailSchema>[]): number | undefined {
  return details
    .map(({ retryDelay = '' }) => Number.parseFloat(retryDelay) * 1000)
    .find((delay) => delay > 0)
}

const MAX_DETAIL_LENGTH = 400

/** `error` is the body's error object, or its text. Codes come before the status, and wording counts only where a provider has no code. */
export function classifyError(
  httpStatus: number,
  error: unknown,
  shouldRetry: string | null,
): Classification {
  const fields = errorSchema.parse(typeof error === 'string' ? { message: error } : error)
  const { message = '', details = [], metadata, provider_specific_fields: proxied, ...own } = fields
  const inner = own.innererror ?? own.inner_error ?? proxied?.innererror ?? proxied?.inner_error
  const reasons = [details].flat().map((detail) => detail.error_code ?? detail.reason)
  const codes = [own.code, ...reasons, own.type, own.status, inner?.code].filter(
    (code) => code !== undefined,
  )
  const status = httpStatus >= 300 ? httpStatus : impliedStatus(codes)
  const has = (wanted: string[]): boolean => codes.some((code) => wanted.includes(code))
  const ownCode = codes.find((code) => code !== String(httpStatus))
  const label = [`HTTP ${httpStatus}`, ownCode].filter(Boolean).join(' ')
  const said = message.replace(/\s+/g, ' ').trim().slice(0, MAX_DETAIL_LENGTH)
  const as = (kind: Classification['kind'], remedy = ''): Classification => ({
    kind,
    detail: `${label}${said && `: ${said}`}${remedy && ` (${remedy})`}`,
  })

  if (has(['content_filter_error'])) return as('errored', 'the filter itself failed')
  // OpenRouter's moderation, which has the status of a bad key.
  const flagged = status === 403 ? metadata?.reasons : undefined
  const categories = [
    ...Object.entries(inner?.content_filter_result ?? {}).flatMap(([name, result]) =>
      result?.filtered === true ? name : [],
    ),
    ...(flagged ?? []),
  ]
  const isFilter =
    has(FILTER_CODES) ||
    categories.length > 0 ||
    flagged !== undefined ||
    (status === 400 && /blocked by content filter/i.test(message)) ||
    (has(['invalid_prompt']) && /usage polic|safety/i.test(message)) ||
    (status === 403 && typeof error === 'string' && /usage guidelines/i.test(message))
  if (isFilter) return as('filtered', categories.join(', '))

  const noCredit = status === 400 && /credit balance|(spend|usage) limits?/i.test(message)
  if (codes.some((code) => NO_CREDIT_CODE.test(code)) || status === 402 || noCredit)
    return as('fatal', 'the account has no credit; add some, or raise its limit')
  if (has(['data_residency_mismatch']))
    return as('fatal', "use the base URL of the project's region")
  if (has(BAD_KEY_CODES) || status === 401 || status === 403)
    return as('fatal', 'the key was refused; check it and its permissions')
  if (has(NO_MODEL_CODES) || (status === 404 && NO_MODEL.test(message.trim())))
    return as('fatal', "check the model's name and the base URL")
  if (status === 400 && /only for api versions/i.test(message))
    return as('fatal', 'set apiVersion, or OPENAI_API_VERSION, to that version')

  const isBadRequest = status === 400 || status === 422
  if (has(TOO_LONG_CODES) || (isBadRequest && TOO_LONG.test(message))) return as('outOfTokens')

  if (status === 429 && shouldRetry !== 'false')
    return { ...as('throttled'), retryAfterMs: retryDelayMs([details].flat()) }
  const isPassing = [408, 409, 429].includes(status) || status >= 500
  if (shouldRetry === 'true' || (isPassing && shouldRetry !== 'false')) return as('transient')
  return as(isPassing || status < 400 ? 'errored' : 'rejected')
}
