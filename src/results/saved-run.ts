import { createReadStream, existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { type Episode, episodeSchema } from '../record/episode.js'
import type { Wording } from '../record/pack.js'
import { type Row, toRow } from '../scoring/row.js'
import { InputError } from '../util/errors.js'
import { parseJson } from '../util/json.js'
import { readText } from '../util/read-text.js'
import { plural } from '../util/text.js'
import { formatVersion, validate } from '../util/validate.js'
import { OUTPUT_FILES } from './output.js'
import { coverageSchema, isPlanned, planSchema } from './plan.js'
import { SUMMARY_FORMAT_VERSION, type Summary, summarise } from './summary.js'
import { testName } from './test-names.js'

/** The part of summary.json that cannot be worked out again from the ledgers. */
const savedSchema = z.object({
  formatVersion: formatVersion(SUMMARY_FORMAT_VERSION),
  plan: planSchema,
  coverage: coverageSchema,
})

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

export async function readSavedPlan(folder: string): Promise<z.output<typeof savedSchema>> {
  const path = fileIn(folder, OUTPUT_FILES.summary)
  return validate(savedSchema, parseJson(await readText(path, path), path), path)
}

/** Scores a saved run afresh from its ledgers. No stored score is read, and no model is called. */
export async function rescoreFolder(
  folder: string,
  wordingOf: (pack?: string) => Wording,
): Promise<{ rows: Row[]; summary: Summary }> {
  const { plan, coverage } = await readSavedPlan(folder)
  const rows: Row[] = []
  for await (const episode of readEpisodes(folder)) rows.push(toRow(episode))

  const planned = rows.filter((row) => isPlanned(row, plan.trials))
  const distinct = new Set(planned.map((row) => `${testName(row, row.scenario)} ${row.trial}`))
  const expected = coverage.ran * plan.trials
  if (planned.length !== expected || distinct.size !== expected) {
    throw new InputError(
      `${join(folder, OUTPUT_FILES.episodes)}: holds ${plural(distinct.size, 'distinct episode')} in ${plural(planned.length, 'line')} where the run played ${expected}; ` +
        'it was cut short or comes from another run, so restore it or run again',
    )
  }
  return { rows, summary: summarise(rows, plan, coverage, wordingOf(plan.pack)) }
}
