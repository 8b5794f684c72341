import type { Episode } from '../episode/episode.js'
import type { Content } from '../io/write-file.js'
import type { Row } from '../scoring/row.js'
import { renderCsv } from './csv.js'
import { packEpisodes, type Told } from './html/episode-data.js'
import { renderHtml } from './html/page.js'
import { renderJunit } from './junit.js'
import { renderMarkdown } from './markdown.js'
import { OUTPUT_FILES } from './output.js'
import type { Summary } from './summary.js'

export const renderSummary = (summary: Summary): string => `${JSON.stringify(summary, null, 2)}\n`

interface Results {
  summary: Summary
  rows: readonly Row[]
  episodes: AsyncIterable<Episode | Told> | Iterable<Episode | Told>
  endedAt: Date
}

/** Every file that is made from the ledgers, by name. */
export async function renderReports(results: Results): Promise<Record<string, Content>> {
  const { summary, rows, episodes, endedAt } = results
  return {
    [OUTPUT_FILES.csv]: renderCsv(rows),
    [OUTPUT_FILES.html]: renderHtml(summary, await packEpisodes(episodes, summary), endedAt),
    [OUTPUT_FILES.markdown]: renderMarkdown(summary, Date.now()),
    [OUTPUT_FILES.junit]: renderJunit(summary),
    [OUTPUT_FILES.summary]: renderSummary(summary),
  }
}
