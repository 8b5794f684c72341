import { appendFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Coverage, RunPlan } from '../../gate/plan.js'
import { messageOf } from '../../io/errors.js'
import { replaceFiles } from '../../io/file-set.js'
import { oneLine } from '../../io/plain-text.js'
import { renderAnnotations } from '../../report/annotations.js'
import { paletteFor } from '../../report/colour.js'
import { renderReports, renderSummary } from '../../report/files.js'
import { hang } from '../../report/layout.js'
import { renderMarkdown } from '../../report/markdown.js'
import { clearOutput, DEFAULT_OUTPUT_DIR, OUTPUT_FILES } from '../../report/output.js'
import { type Summary, summarise } from '../../report/summary.js'
import { renderTerminal } from '../../report/terminal.js'
import type { CaseMeta } from '../protocol.js'
import { readEpisodes, readLedgers } from '../spool.js'
import type { EarlyStories } from './early-stories.js'

export { EarlyStories } from './early-stories.js'

interface FinishedRun {
  plan: RunPlan
  coverage: Coverage
  cases: CaseMeta[]
  stories?: EarlyStories
}

async function save(
  { plan, coverage, cases, stories }: FinishedRun,
  folder: string,
): Promise<{ summary: Summary; isSaved: boolean }> {
  const rows = cases.flatMap((each) => each.rows)
  const summary = summarise(rows, plan, coverage)
  // A search is no run of the bank, and must not replace the last one's results.
  if (plan.searches) return { summary, isSaved: false }
  try {
    const episodes = stories?.of(cases) ?? readEpisodes(cases)
    await replaceFiles(folder, {
      [OUTPUT_FILES.episodes]: readLedgers(cases),
      ...(await renderReports({ summary, rows, episodes, endedAt: new Date() })),
    })
    return { summary, isSaved: true }
  } catch (error) {
    await clearOutput(folder).catch(() => undefined)
    const problems = [...coverage.problems, messageOf(error)]
    return { summary: summarise(rows, plan, { ...coverage, problems }), isSaved: false }
  }
}

/** The command that started the run gets a copy of its own, which no other run can replace. */
export function reply({ cases }: FinishedRun, summary: Summary, folder: string): Promise<void> {
  return replaceFiles(folder, {
    [OUTPUT_FILES.episodes]: readLedgers(cases),
    [OUTPUT_FILES.summary]: renderSummary(summary),
  })
}

async function tellGitHub(summary: Summary, print: (text: string) => void): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env
  if (GITHUB_ACTIONS === 'true') for (const line of renderAnnotations(summary)) print(line)
  if (!GITHUB_STEP_SUMMARY) return
  await appendFile(GITHUB_STEP_SUMMARY, `\n${renderMarkdown(summary, Date.now())}`).catch(
    (error: unknown) =>
      print(`SentryBench: the job summary could not be written (${oneLine(messageOf(error))})`),
  )
}

function whereToLook(folder: string): string {
  const path = relative(process.cwd(), folder) || '.'
  const run = path === DEFAULT_OUTPUT_DIR ? '' : ` "${path}"`
  return `The report is ${join(path, OUTPUT_FILES.html)}. For one scenario: npx sentrybench show ID${run}`
}

/** Judges the run, and puts the result everywhere that it is read. */
export async function publish(
  run: FinishedRun,
  folder: string,
  print: (text: string) => void,
): Promise<Summary> {
  const { summary, isSaved } = await save(run, folder)
  // The command that started a search reports on it.
  if (run.plan.searches) return summary
  const footer = isSaved ? whereToLook(folder) : 'No results were saved.'
  const paint = paletteFor(process.env)
  print(`\n${renderTerminal(summary, paint)}\n\n${paint.dim(hang('', oneLine(footer)))}\n`)
  if (!run.plan.recordsBaseline) await tellGitHub(summary, print)
  return summary
}
