import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'
import { validate } from '../util/validate.js'
import type { Slice } from './corpus.js'
import { PageCache } from './page-cache.js'
import { fetchPage, type Page, type RowsApi } from './rows-api.js'
import type { Source } from './sources.js'

/** The most that the rows API gives at once. */
const PAGE_LENGTH = 100
const MAX_PASSES = 3

interface DownloadOptions {
  api: RowsApi
  cacheDir: string
  progress: (line: string) => void
}

function locate({ rows }: Page, dataset: string, offset: number): Slice['rows'] {
  return rows.map((value, index) => value && { value, place: `${dataset}, row ${offset + index}` })
}

/** The slice, or undefined if its pages are not all of one revision. */
async function readPages(
  source: Source,
  cache: PageCache,
  { api, progress }: DownloadOptions,
): Promise<Slice['rows'] | undefined> {
  const { dataset, slice } = source
  const rows: Slice['rows'] = []
  let first: Page | undefined
  let wanted = slice
  let fetched = false
  while (rows.length < wanted) {
    const offset = rows.length
    const length = Math.min(PAGE_LENGTH, wanted - offset)
    const cached = await cache.read(offset)
    const page = cached ?? (await fetchPage(api, { dataset, offset, length }, progress))
    first ??= page
    if (page.revision !== first.revision || page.total !== first.total) return undefined
    wanted = Math.min(slice, page.total)
    const located = locate(page, dataset, offset)
    rows.push(...located)
    if (cached) continue
    // Checked before it is stored, or a bad page would outlive its repair on the server.
    for (const row of located) if (row) validate(source.row, row.value, row.place)
    cache.write(offset, page)
    fetched = true
    progress(`${dataset}: ${rows.length.toLocaleString('en-US')} of ${plural(wanted, 'row')}`)
  }
  if (!fetched) progress(`${dataset}: ${plural(rows.length, 'row')} from the cache`)
  return rows
}

/** The paper's slice of one data set, from the cache as far as it goes and then the rows API. */
export async function downloadSlice(source: Source, options: DownloadOptions): Promise<Slice> {
  const { dataset } = source
  const cache = new PageCache(options.cacheDir, options.api.endpoint, dataset)
  for (let pass = 1; pass <= MAX_PASSES; pass++) {
    const rows = await readPages(source, cache, options)
    if (rows) return { origin: dataset, rows }
    options.progress(`${dataset}: its revision changed; discarding the earlier pages`)
    await cache.clear()
  }
  throw new InputError(
    `${dataset}: its revision changed during each of ${MAX_PASSES} downloads; try later, or use --from`,
  )
}
