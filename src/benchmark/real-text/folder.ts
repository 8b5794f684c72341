import { readdir } from 'node:fs/promises'
import { extname, join } from 'node:path'
import {
  InputError,
  type Located,
  messageOf,
  parseCsv,
  parseJsonLines,
  readBytes,
  readText,
} from '../../core/index.js'
import { type Corpus, readCorpus } from './corpus.js'
import { SOURCES, type Source } from './sources.js'

async function readParquet(path: string): Promise<Located[]> {
  const { parquetReadObjects } = await import('hyparquet')
  // A copy, because a small Buffer is a window on a larger, shared one.
  const file = new Uint8Array(await readBytes(path, path)).buffer
  try {
    const rows = await parquetReadObjects({ file })
    return rows.map((value, index) => ({ value, place: `${path}, row ${index + 1}` }))
  } catch (error) {
    throw new InputError(
      `${path}: cannot be read as Parquet (${messageOf(error)}); fetch the file itself again, ` +
        'not a Git LFS pointer or a web page, uncompressed or compressed with Snappy',
    )
  }
}

async function readRows(path: string, { row }: Source): Promise<Located[]> {
  if (extname(path) === '.parquet') return readParquet(path)
  const text = await readText(path, path)
  return extname(path) === '.csv'
    ? parseCsv(text, path, { required: Object.keys(row.in.shape) })
    : parseJsonLines(text, path)
}

/** The corpus from a folder that holds a file for each source. */
export async function readFolder(folder: string): Promise<Corpus> {
  const present = await readdir(folder).catch((error: unknown): never => {
    throw new InputError(`${folder}: cannot be read as a folder (${messageOf(error)})`)
  })
  const missing = SOURCES.filter(({ file }) => !present.includes(file))
  if (missing.length > 0) {
    const list = missing.map(({ file, dataset }) => `\n  ${file} (${dataset})`).join('')
    throw new InputError(`${folder}: lacks these files; add them, or use --download${list}`)
  }
  return readCorpus(async (source) => {
    const origin = join(folder, source.file)
    return { origin, rows: (await readRows(origin, source)).slice(0, source.slice) }
  })
}
