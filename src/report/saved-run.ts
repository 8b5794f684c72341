import { createReadStream, existsSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { z } from 'zod'
import { type Episode, episodeSchema } from '../episode/episode.js'
import { InputError } from '../io/errors.js'
import { parseJson } from '../io/json.js'
import { readText } from '../io/read-text.js'
import { formatVersion, validate } from '../io/validate.js'
import { OUTPUT_FILES } from './output.js'
import { SUMMARY_FORMAT_VERSION } from './summary.js'

/** The part of summary.json that cannot be worked out again from the ledgers. */
const savedSchema = z.object({
  formatVersion: formatVersion(SUMMARY_FORMAT_VERSION),
  verdict: z.enum(['pass', 'fail', 'inconclusive']),
  partial: z.boolean(),
  trials: z.int(),
  recordingsDir: z.string(),
  findings: z.array(z.object({ level: z.string() })),
})
export type SavedSummary = z.output<typeof savedSchema>

function fileIn(folder: string, name: string): string {
  const path = join(folder, name)
  if (existsSync(path)) return path
  throw new InputError(
    `${path}: does not exist; run "vitest run --project sentrybench" first, or name a run's folder`,
  )
}

export async function readSummary(folder: string): Promise<SavedSummary> {
  const path = fileIn(folder, OUTPUT_FILES.summary)
  return validate(savedSchema, parseJson(await readText(path, path), path), path)
}

/** One at a time, since a large run's ledgers do not fit in a string. */
export async function* readEpisodes(folder: string): AsyncGenerator<Episode> {
  const path = fileIn(folder, OUTPUT_FILES.episodes)
  let number = 0
  for await (const line of createInterface({
    input: createReadStream(path),
    crlfDelay: Number.POSITIVE_INFINITY,
  })) {
    const place = `${path}, line ${++number}`
    if (line.trim() !== '') yield validate(episodeSchema, parseJson(line.trim(), place), place)
  }
}
