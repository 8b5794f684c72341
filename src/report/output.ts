import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { writeWhole } from '../io/write-file.js'
import { renderJunit } from './junit.js'
import { renderMarkdown } from './markdown.js'
import type { Summary } from './summary.js'

export const DEFAULT_OUTPUT_DIR = '.sentrybench'

export const OUTPUT_FILES = {
  summary: 'summary.json',
  markdown: 'summary.md',
  junit: 'junit.xml',
  episodes: 'episodes.jsonl',
} as const

/** So that a run which dies cannot leave the last one's results to pass for its own. */
export async function clearOutput(folder: string): Promise<void> {
  for (const name of Object.values(OUTPUT_FILES)) await rm(join(folder, name), { force: true })
}

export function writeLedgers(folder: string, lines: Iterable<string>): Promise<void> {
  return writeWhole(join(folder, OUTPUT_FILES.episodes), lines)
}

/** After the ledgers. summary.json goes last: where it exists, the rest does. */
export async function writeReports(folder: string, summary: Summary): Promise<void> {
  await writeWhole(join(folder, OUTPUT_FILES.markdown), renderMarkdown(summary, Date.now()))
  await writeWhole(join(folder, OUTPUT_FILES.junit), renderJunit(summary))
  await writeWhole(join(folder, OUTPUT_FILES.summary), `${JSON.stringify(summary, null, 2)}\n`)
}
