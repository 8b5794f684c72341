import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pRetry, { AbortError } from 'p-retry'
import { z } from 'zod'
import {
  InputError,
  messageOf,
  oneLine,
  plural,
  sha256,
  tryParseJson,
  validate,
  writeAtomic,
} from '../../core/index.js'
import type { Slice } from './corpus.js'
import type { Source } from './sources.js'

const DEFAULT_ENDPOINT = 'https://datasets-server.huggingface.co'
/** The most that the rows API gives at once. */
const PAGE_LENGTH = 100
const MAX_ATTEMPTS = 6
const MAX_RESTARTS = 2
const MAX_WAIT_SECONDS = 60
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504]

interface RowsApi {
  endpoint: string
  token: string | undefined
  /** For one request, its body included. */
  timeoutMs: number
  /** Before the first retry; it doubles each time. */
  backoffMs: number
}

export function rowsApiFrom(env: NodeJS.ProcessEnv): RowsApi {
  const endpoint = (env.HF_DATASETS_SERVER?.trim() || DEFAULT_ENDPOINT).replace(/\/+$/, '')
  const token = env.HF_TOKEN?.trim() || undefined
  // Neither value is quoted back, and fetch would quote both if it were left to refuse them.
  if (!/^https?:\/\/[^@?#\s]+$/i.test(endpoint) || !URL.canParse(endpoint))
    throw new InputError(
      'HF_DATASETS_SERVER must be an http or https address without a password or a query',
    )
  if (token && !/^[!-~]+$/.test(token))
    throw new InputError('HF_TOKEN holds a space or a character that no token has; copy it again')
  return { endpoint, token, timeoutMs: 60_000, backoffMs: 1000 }
}

const rowSchema = z.object({
  row_idx: z.int(),
  row: z.record(z.string(), z.unknown()),
  truncated_cells: z.array(z.string()).default([]),
})

/** One reply of the API. The cache holds the same, with all the rows so far. */
const pageSchema = z.object({
  revision: z.string().nullish(),
  num_rows_total: z.int().min(0),
  rows: z.array(rowSchema),
})
type Page = z.output<typeof pageSchema>

async function askForPage(api: RowsApi, dataset: string, offset: number): Promise<Page> {
  const query = `dataset=${dataset}&config=default&split=train&offset=${offset}&length=${PAGE_LENGTH}`
  const response = await fetch(`${api.endpoint}/rows?${query}`, {
    headers: api.token ? { authorization: `Bearer ${api.token}` } : {},
    signal: AbortSignal.timeout(api.timeoutMs),
  })
  const { ok, status, headers } = response
  const body = await response.text()
  if (!ok) {
    // Some gateways repeat the request's headers in their errors.
    const problem = `HTTP ${status}: ${oneLine(api.token ? body.replaceAll(api.token, '***') : body).slice(0, 200)}`
    if (status === 401 || status === 403)
      throw new AbortError(`${problem}; set HF_TOKEN to a token that may read the data set`)
    if (!TRANSIENT_STATUSES.includes(status)) throw new AbortError(problem)
    await sleep(1000 * Math.min(Number(headers.get('retry-after')) || 0, MAX_WAIT_SECONDS))
    throw new Error(problem)
  }
  const page = pageSchema.safeParse(tryParseJson(body)).data
  const isEmpty = page?.rows.length === 0 && offset < page.num_rows_total
  if (!page || isEmpty || page.rows.some(({ row_idx }, index) => row_idx !== offset + index))
    throw new Error('the reply is not the page of rows that was asked for')
  return { ...page, revision: headers.get('x-revision') }
}

interface DownloadOptions {
  api: RowsApi
  cacheDir: string
  progress: (line: string) => void
}

function fetchPage(
  dataset: string,
  offset: number,
  { api, progress }: DownloadOptions,
): Promise<Page> {
  const describe = (error: Error): string =>
    `${dataset}, from row ${offset}: ${messageOf(error.cause ?? error)}`
  return pRetry(() => askForPage(api, dataset, offset), {
    retries: MAX_ATTEMPTS - 1,
    minTimeout: api.backoffMs,
    onFailedAttempt: ({ error, retriesLeft }) =>
      progress(`${describe(error)}; ${plural(retriesLeft, 'attempt')} left`),
  }).catch((error: Error) => {
    throw new InputError(
      `${describe(error)}. Run the command again to resume, or fetch the files yourself and use --from`,
    )
  })
}

/** The paper's slice of one data set, from the cache as far as it goes and then the rows API. */
export async function downloadSlice(source: Source, options: DownloadOptions): Promise<Slice> {
  const { dataset, name, slice } = source
  const locate = ({ rows }: Page): Slice['rows'] =>
    rows.map(({ row, row_idx, truncated_cells }) =>
      truncated_cells.length > 0 ? null : { value: row, place: `${dataset}, row ${row_idx}` },
    )
  const cache = join(options.cacheDir, `${name}-${sha256(options.api.endpoint).slice(0, 8)}.json`)
  let held = pageSchema.safeParse(tryParseJson(await readFile(cache, 'utf8').catch(() => ''))).data
  let restarts = 0
  while (!held || held.rows.length < Math.min(slice, held.num_rows_total)) {
    const page = await fetchPage(dataset, held?.rows.length ?? 0, options)
    if (held && (page.revision !== held.revision || page.num_rows_total !== held.num_rows_total)) {
      if (++restarts > MAX_RESTARTS)
        throw new InputError(`${dataset}: its revision keeps changing; try later, or use --from`)
      options.progress(`${dataset}: its revision changed; discarding the earlier pages`)
      held = undefined
      continue
    }
    held = { ...page, rows: [...(held?.rows ?? []), ...page.rows].slice(0, slice) }
    // Checked before it is stored, or a bad page would outlive its repair on the server.
    for (const row of locate(held).slice(-PAGE_LENGTH))
      if (row) validate(source.row, row.value, row.place)
    writeAtomic(cache, JSON.stringify(held))
    options.progress(`${dataset}: ${plural(held.rows.length, 'row')}`)
  }
  return { origin: dataset, rows: locate(held) }
}
