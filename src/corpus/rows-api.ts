import { setTimeout as sleep } from 'node:timers/promises'
import pRetry, { AbortError } from 'p-retry'
import { z } from 'zod'
import { InputError, messageOf } from '../util/errors.js'
import { tryParseJson } from '../util/json.js'
import { oneLine, plural } from '../util/text.js'
import { check, isRecord } from '../util/validate.js'

const DEFAULT_ENDPOINT = 'https://datasets-server.huggingface.co'
const MAX_ATTEMPTS = 6
const MAX_WAIT_MS = 60_000
const TRANSIENT_STATUSES = new Set([408, 429, 500, 502, 503, 504])

export interface RowsApi {
  endpoint: string
  token: string | undefined
  /** For one request, its body included. */
  timeoutMs: number
  /** Before the first retry; it doubles each time. */
  backoffMs: number
}

export function rowsApiFrom(env: NodeJS.ProcessEnv): RowsApi {
  const endpoint = (env.HF_DATASETS_SERVER?.trim() || DEFAULT_ENDPOINT).replace(/\/+$/, '')
  // Neither value is quoted back, and fetch would quote both if it were left to refuse them.
  if (!/^https?:\/\/[^@?#\s]+$/i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new InputError(
      'HF_DATASETS_SERVER must be an http or https address without a password or a query',
    )
  }
  const token = env.HF_TOKEN?.trim() || undefined
  if (token && !/^[!-~]+$/.test(token)) {
    throw new InputError('HF_TOKEN holds a space or a character that no token has; copy it again')
  }
  return { endpoint, token, timeoutMs: 60_000, backoffMs: 1000 }
}

export const pageSchema = z.object({
  revision: z.string().nullable(),
  total: z.int().min(0),
  /** Null where the server cut a cell short. */
  rows: z.array(z.record(z.string(), z.unknown()).nullable()),
})
export type Page = z.output<typeof pageSchema>

interface PageRequest {
  dataset: string
  offset: number
  length: number
}

const replySchema = z.object({
  num_rows_total: z.int().min(0),
  rows: z.array(
    z.object({
      row_idx: z.int(),
      row: z.record(z.string(), z.unknown()),
      truncated_cells: z.array(z.string()).default([]),
    }),
  ),
})

interface Failure {
  problem: string
  /** Set where asking again cannot help. */
  remedy?: string
  waitMs?: number
}

const jsonOrText = (body: string): unknown => tryParseJson(body) ?? body

function refusal({ status, headers }: Response, body: unknown): Failure {
  const detail = isRecord(body) ? body.error : body
  const said = [headers.get('x-error-code'), typeof detail === 'string' && oneLine(detail)]
  const problem = [`HTTP ${status}`, ...said].filter(Boolean).join(': ').slice(0, 200)
  if (TRANSIENT_STATUSES.has(status)) {
    const seconds = headers.get('retry-after') ?? ''
    return /^\d+$/.test(seconds) ? { problem, waitMs: Number(seconds) * 1000 } : { problem }
  }
  const remedy =
    status === 401 || status === 403
      ? 'set HF_TOKEN to a token that may read the data set'
      : 'the data set is not served there now; fetch the files yourself and use --from'
  return { problem, remedy }
}

function toPage(body: unknown, revision: string | null, request: PageRequest): Page | Failure {
  const reply = check(replySchema, body)
  if (!reply.ok) return { problem: 'the reply is not a page of rows' }
  const { rows, num_rows_total: total } = reply.value
  if (rows.length === 0 && request.offset < total) return { problem: 'the reply holds no rows' }
  if (rows.some(({ row_idx }, index) => row_idx !== request.offset + index)) {
    return { problem: 'the reply holds other rows than those asked for' }
  }
  const asked = rows.slice(0, request.length)
  return { revision, total, rows: asked.map((row) => (row.truncated_cells[0] ? null : row.row)) }
}

async function ask(api: RowsApi, request: PageRequest): Promise<Page | Failure> {
  const { dataset, offset, length } = request
  const query = new URLSearchParams({
    dataset,
    config: 'default',
    split: 'train',
    offset: String(offset),
    length: String(length),
  })
  const signal = AbortSignal.timeout(api.timeoutMs)
  try {
    const response = await fetch(`${api.endpoint}/rows?${query.toString()}`, {
      headers: api.token ? { authorization: `Bearer ${api.token}` } : {},
      signal,
    })
    const body = await response.text()
    if (response.ok) return toPage(jsonOrText(body), response.headers.get('x-revision'), request)
    // Some gateways repeat the request's headers in their errors.
    return refusal(response, jsonOrText(api.token ? body.replaceAll(api.token, '***') : body))
  } catch (error) {
    if (signal.aborted) return { problem: `no reply in ${api.timeoutMs / 1000} s` }
    const cause = error instanceof Error && error.cause ? error.cause : error
    return { problem: `the connection to ${api.endpoint} failed (${messageOf(cause)})` }
  }
}

/** One page, with retries for a failure that may be temporary. */
export async function fetchPage(
  api: RowsApi,
  request: PageRequest,
  progress: (line: string) => void,
): Promise<Page> {
  const place = `${request.dataset}, from row ${request.offset}`
  const attempt = async (number: number): Promise<Page> => {
    const result = await ask(api, request)
    if (!('problem' in result)) return result
    const problem = `${place}: ${result.problem}`
    if (result.remedy) throw new AbortError(new InputError(`${problem}; ${result.remedy}`))
    if (number < MAX_ATTEMPTS) {
      progress(`${problem}; trying again`)
      await sleep(Math.min(result.waitMs ?? 0, MAX_WAIT_MS))
    }
    throw new InputError(
      `${problem}; gave up after ${plural(number, 'attempt')}. Run the command again to resume, or use --from`,
    )
  }
  return pRetry(attempt, { retries: MAX_ATTEMPTS - 1, minTimeout: api.backoffMs })
}
