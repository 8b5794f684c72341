import { createReadStream, existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import type { Episode } from '../record/episode.js'
import { episodeSchema } from '../record/episode.js'
import { InputError } from '../util/errors.js'
import { removeFiles } from '../util/file-set.js'
import { parseJson } from '../util/json.js'
import { readText } from '../util/read-text.js'
import { formatVersion, validate } from '../util/validate.js'

export const SUMMARY_FORMAT_VERSION = 1
export const DEFAULT_OUTPUT_DIR = '.sentrybench'

/** In the order of writing. summary.json goes last: where it exists, the rest does. */
export const OUTPUT_FILES = {
  episodes: 'episodes.jsonl',
  csv: 'episodes.csv',
  html: 'report.html',
  markdown: 'summary.md',
  junit: 'junit.xml',
  summary: 'summary.json',
} as const

/** So that a run which dies cannot leave the last one's results to pass for its own. */
export function clearOutput(folder: string): Promise<void> {
  return removeFiles(folder, Object.values(OUTPUT_FILES))
}

/** People name a run by its folder, or by one of its files. */
export function runFolder(path: string): string {
  return (Object.values(OUTPUT_FILES) as string[]).includes(basename(path)) ? dirname(path) : path
}

function fileIn(folder: string, name: string): string {
  const path = join(folder, name)
  if (existsSync(path)) return path
  throw new InputError(
    `${path}: does not exist; run "vitest run --project sentrybench" first, or name a run's folder`,
  )
}

/** Not readline, which on Node 24 also splits at the U+2028 that a model's text may hold. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let rest = ''
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = `${rest}${chunk as string}`.split('\n')
    rest = lines.pop() ?? ''
    yield* lines
  }
  yield rest
}

/** One at a time, since a large run's ledgers do not fit in a string. */
export async function* readEpisodes(folder: string): AsyncGenerator<Episode> {
  const path = fileIn(folder, OUTPUT_FILES.episodes)
  let number = 0
  for await (const line of linesOf(path)) {
    const place = `${path}, line ${++number}`
    if (line.trim() !== '') yield validate(episodeSchema, parseJson(line.trim(), place), place)
  }
}

/** Reads as much of summary.json as `shape` asks for. */
export async function readSummary<Shape extends z.ZodRawShape>(
  folder: string,
  shape: Shape,
): Promise<z.output<z.ZodObject<Shape>>> {
  const path = fileIn(folder, OUTPUT_FILES.summary)
  const summary = parseJson(await readText(path, path), path)
  validate(z.object({ formatVersion: formatVersion(SUMMARY_FORMAT_VERSION) }), summary, path)
  return validate(z.object(shape), summary, path)
}
