import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { EXIT_CODES } from '../gate/finding.js'
import { renderReports } from '../report/files.js'
import { baselineFolder, contrastWith, describedEpisodes } from '../report/story/baseline-run.js'
import { paletteFor } from '../report/terminal/colour.js'
import { renderTerminal } from '../report/terminal/summary.js'
import { rescoreRun } from '../run/saved-run.js'
import { DEFAULT_OUTPUT_DIR, OUTPUT_FILES, readEpisodes } from '../stored/run.js'
import { writeAtomic } from '../util/write-file.js'
import { newCommand } from './command.js'
import { forEachRun } from './packages.js'

async function report(
  folder: string,
  options: { all?: true; baselineRun?: string },
): Promise<number> {
  const { summary, rows } = await rescoreRun(folder)
  const past = baselineFolder(options.baselineRun, folder)
  const contrasts = past
    ? await contrastWith(past, await describedEpisodes(folder, summary.failures))
    : undefined
  const endedAt = (await stat(join(folder, OUTPUT_FILES.episodes))).mtime
  const episodes = readEpisodes(folder)
  const reports = await renderReports({ summary, rows, episodes, endedAt, contrasts })
  // One by one: summary.json holds the plan, so it must never be absent, even for a moment.
  for (const [name, content] of Object.entries(reports)) writeAtomic(join(folder, name), content)
  const layout = { all: options.all, listsFailures: true, contrasts }
  console.log(renderTerminal(summary, paletteFor(process.env), layout))
  return EXIT_CODES[summary.verdict]
}

export const command = newCommand('report')
  .summary('Score a saved run again, with no model call')
  .description(`Scores a saved run's ledgers again, with no model call, and rewrites its reports. It is judged by the
limits and the baseline that it ran with. Exits as the run would: 0 pass, 1 fail, 2 inconclusive.`)
  .argument('[RUN]', `the run's folder (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--all', 'print every row of the figures, and every failure')
  .option('--baseline-run <DIR>', "a copy of the baseline's run, to show what the agent did then")
  .action(async (run, options) => {
    process.exitCode = await forEachRun(run, (folder) => report(folder, options))
  })
