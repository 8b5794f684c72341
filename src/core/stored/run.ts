import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import type { Episode } from '../episode.js'
import { episodeSchema } from '../episode.js'
import { removeFiles } from '../files/file-set.js'
import { parseJson } from '../files/json.js'
import { readLines } from '../files/lines.js'
import { readText } from '../files/read-text.js'
import type { Rule } from '../pattern.js'
import { ruleSchema } from '../pattern.js'
import { InputError } from '../util/errors.js'
import { formatVersion, isRecord, validate } from '../util/validate.js'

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

/** The run's rules take the place of a line's own copy, which then needs no checking. */
function toEpisode(value: unknown, place: string, rules: Rule[] | undefined): Episode {
  if (!rules || !isRecord(value)) return validate(episodeSchema, value, place)
  return { ...validate(episodeSchema, { ...value, rules: undefined }, place), rules }
}

/** One at a time, since a large run's ledgers do not fit in a string. */
export async function* readEpisodes(folder: string, given?: Rule[]): AsyncGenerator<Episode> {
  const path = fileIn(folder, OUTPUT_FILES.episodes)
  // `report` may have held the run to other rules since, and keeps those in its plan.
  const plan = z.object({ rules: z.array(ruleSchema).optional() })
  const rules = given ?? (await readSummary(folder, { plan }).catch(() => undefined))?.plan.rules
  let number = 0
  for await (const lines of readLines(path))
    for (const line of lines.map((each) => String(each).trim())) {
      const place = `${path}, line ${++number}`
      if (line) yield toEpisode(parseJson(line, place), place, rules)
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
