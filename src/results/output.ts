import { removeFiles } from '../util/file-set.js'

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
