import { readFile, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import { sha256 } from '../util/hash.js'
import { writeAtomic } from '../util/write-file.js'
import { type Page, pageSchema } from './rows-api.js'

const entrySchema = z.object({ formatVersion: z.literal(1), sha256: z.string(), page: pageSchema })

const digest = (value: unknown): string => sha256(JSON.stringify(value))

/** Outside the project, where no commit can pick the rows up. */
export function defaultCacheDir(env: NodeJS.ProcessEnv): string {
  const root = env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), '.cache')
  return join(root, 'sentrybench', 'corpus')
}

/** The pages of one data set from one server, a file each, so that a download can resume. */
export class PageCache {
  readonly #folder: string

  constructor(cacheDir: string, endpoint: string, dataset: string) {
    this.#folder = join(cacheDir, `${dataset.replace('/', '--')}-${digest(endpoint).slice(0, 8)}`)
  }

  /** Undefined where the page is missing or damaged: either way it is fetched again. */
  async read(offset: number): Promise<Page | undefined> {
    try {
      const { sha256, page } = entrySchema.parse(
        JSON.parse(await readFile(this.#path(offset), 'utf8')),
      )
      return sha256 === checksum(offset, page) ? page : undefined
    } catch {
      return undefined
    }
  }

  write(offset: number, page: Page): void {
    const entry = { formatVersion: 1, sha256: checksum(offset, page), page }
    writeAtomic(this.#path(offset), JSON.stringify(entry))
  }

  clear(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true })
  }

  #path(offset: number): string {
    return join(this.#folder, `${offset}.json`)
  }
}

function checksum(offset: number, { revision, total, rows }: Page): string {
  return digest([offset, revision, total, rows])
}
