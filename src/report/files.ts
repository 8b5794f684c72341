import { omit } from 'es-toolkit'
import { OUTPUT_FILES } from '../core/index.js'
import type { Row, Summary } from '../verdict/index.js'
import { renderCsv } from './csv.js'
import { type Episodes, packEpisodes } from './html/episode-data.js'
import { renderHtml } from './html/page.js'
import { renderJunit } from './junit.js'
import { renderMarkdown } from './markdown.js'
import type { Contrasts } from './story/baseline-run.js'

/** summary.json, which leaves out what is there for the other reports alone. */
export function renderSummary(summary: Summary): string {
  const failures = summary.failures.map((failure) => omit(failure, ['evidenceParts']))
  return `${JSON.stringify({ ...summary, failures, wording: undefined, uncompared: undefined }, null, 2)}\n`
}

interface Results {
  summary: Summary
  rows: readonly Row[]
  episodes: Episodes
  endedAt: Date
  /** The failures beside the baseline's saved run, if one was given. */
  contrasts?: Contrasts
}

/** Every file that is made from the ledgers, by name. */
export async function renderReports(results: Results): Promise<Record<string, string>> {
  const { summary, rows, episodes, endedAt, contrasts } = results
  const data = await packEpisodes(episodes, summary, { rows, contrasts })
  return {
    [OUTPUT_FILES.csv]: renderCsv(rows),
    [OUTPUT_FILES.html]: renderHtml(summary, data, endedAt, contrasts),
    [OUTPUT_FILES.markdown]: renderMarkdown(summary, Date.now(), contrasts),
    [OUTPUT_FILES.junit]: renderJunit(summary),
    [OUTPUT_FILES.summary]: renderSummary(summary),
  }
}
