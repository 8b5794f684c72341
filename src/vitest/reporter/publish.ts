import { appendFile } from 'node:fs/promises'
import { relative } from 'node:path'
import { wordingOf } from '../../benchmark/index.js'
import type { Env } from '../../core/index.js'
import { clearOutput, messageOf, OUTPUT_FILES, oneLine, replaceFiles } from '../../core/index.js'
import { BATCH_FILE, type BatchFile } from '../../play/index.js'
import {
  nextSteps,
  paletteFor,
  renderAnnotations,
  renderMarkdown,
  renderReports,
  renderSummary,
  renderTerminal,
} from '../../report/index.js'
import type { Coverage, RunPlan } from '../../verdict/index.js'
import { type Summary, summarise } from '../../verdict/index.js'
import type { Bench } from '../layout.js'
import { type CaseMeta, rowsIn } from '../protocol.js'
import { readEpisodes, readLedgers } from '../spool.js'

export { collect, whyStopped } from './collect.js'

interface FinishedRun {
  plan: RunPlan
  coverage: Coverage
  cases: CaseMeta[]
}

async function save(
  { plan, coverage, cases }: FinishedRun,
  folder: string,
): Promise<{ summary: Summary; isSaved: boolean }> {
  const rows = cases.flatMap(rowsIn)
  const wording = wordingOf(plan.pack)
  const summary = summarise(rows, plan, coverage, wording)
  try {
    const episodes = readEpisodes(cases)
    await replaceFiles(folder, {
      [OUTPUT_FILES.episodes]: readLedgers(cases),
      ...(await renderReports({ summary, rows, episodes, endedAt: new Date() })),
    })
    return { summary, isSaved: true }
  } catch (error) {
    await clearOutput(folder).catch(() => undefined)
    const problems = [...coverage.problems, messageOf(error)]
    return { summary: summarise(rows, plan, { ...coverage, problems }, wording), isSaved: false }
  }
}

/** The command that started the run gets a copy of its own, which no other run can replace. */
export function reply({ cases }: FinishedRun, summary: Summary, folder: string): Promise<void> {
  return replaceFiles(folder, {
    [OUTPUT_FILES.episodes]: readLedgers(cases),
    [OUTPUT_FILES.summary]: renderSummary(summary),
  })
}

/** A batch gets no verdict and no report. Its episodes go to the command alone. */
export function replyWithBatch(cases: CaseMeta[], batch: BatchFile, folder: string): Promise<void> {
  return replaceFiles(folder, {
    [OUTPUT_FILES.episodes]: readLedgers(cases),
    [BATCH_FILE]: JSON.stringify(batch),
  })
}

async function tellGitHub(
  summary: Summary,
  label: string | undefined,
  print: (text: string) => void,
  env: Env,
): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = env
  if (GITHUB_ACTIONS === 'true') for (const line of renderAnnotations(summary, label)) print(line)
  if (!GITHUB_STEP_SUMMARY) return
  const heading = label ? `\n# ${oneLine(label).replace(/[^\w /.-]/g, '\\$&')}\n` : ''
  await appendFile(GITHUB_STEP_SUMMARY, `${heading}\n${renderMarkdown(summary, Date.now())}`).catch(
    (error: unknown) =>
      print(`SentryBench: the job summary could not be written (${oneLine(messageOf(error))})`),
  )
}

/** Judges the run, and puts the result everywhere that it is read. */
export async function publish(
  run: FinishedRun,
  { outputDir: folder, label }: Pick<Bench, 'outputDir' | 'label'>,
  print: (text: string) => void,
  env: Env,
): Promise<Summary> {
  const { summary, isSaved } = await save(run, folder)
  const footer = isSaved
    ? nextSteps(summary, relative('.', folder) || '.')
    : 'No results were saved.'
  const paint = paletteFor(env)
  if (label) print(`\n${paint.bold(`== ${oneLine(label)} ==`)}`)
  print(`${renderTerminal(summary, paint)}\n${paint.dim(footer)}`)
  if (!run.plan.recordsBaseline) await tellGitHub(summary, label, print, env)
  return summary
}
