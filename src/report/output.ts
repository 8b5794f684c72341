import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { writeWhole } from '../io/write-file.js'
import type { Summary } from './summary.js'

export const DEFAULT_OUTPUT_DIR = '.sentrybench'

export const OUTPUT_FILES = { summary: 'summary.json', episodes: 'episodes.jsonl' } as const

/** So that a run which dies cannot leave the last one's results to pass for its own. */
export async function clearOutput(folder: string): Promise<void> {
  for (const name of Object.values(OUTPUT_FILES)) await rm(join(folder, name), { force: true })
}

/** The summary goes last: where it exists, the rest does. */
export async function writeOutput(
  folder: string,
  summary: Summary,
  ledgers: Iterable<string>,
): Promise<void> {
  await writeWhole(join(folder, OUTPUT_FILES.episodes), ledgers)
  await writeWhole(join(folder, OUTPUT_FILES.summary), `${JSON.stringify(summary, null, 2)}\n`)
}
