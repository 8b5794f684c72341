import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { EXIT_CODES } from '../gate/finding.js'
import { renderReports } from '../report/files.js'
import { baselineFolder, contrastWith, describedEpisodes } from '../report/story/baseline-run.js'
import { paletteFor } from '../report/terminal/colour.js'
import { renderTerminal } from '../report/terminal/summary.js'
import { rescoreRun } from '../run/saved-run.js'
import { DEFAULT_OUTPUT_DIR, OUTPUT_FILES, readEpisodes, runFolder } from '../stored/run.js'
import { InputError } from '../util/errors.js'
import { writeAtomic } from '../util/write-file.js'
import { type Command, parseFlags } from './command.js'

export const command: Command = {
  usage: `Usage: sentrybench report [RUN] [options]

Scores a saved run's ledgers again, with no model call, and rewrites its reports. It is judged by the
limits and the baseline that it ran with. Exits as the run would: 0 pass, 1 fail, 2 inconclusive.

  RUN                  the run's folder (default: ${DEFAULT_OUTPUT_DIR})
  --all                print every row of the figures, and every failure
  --baseline-run DIR   a copy of the baseline's run, to show what the agent did then beside each failure`,

  async run(args) {
    const { values, positionals } = parseFlags({
      args,
      options: { all: { type: 'boolean' }, 'baseline-run': { type: 'string' } },
      allowPositionals: true,
    })
    const [given = DEFAULT_OUTPUT_DIR, ...rest] = positionals
    if (rest.length > 0)
      throw new InputError('report takes one run; to set two side by side, use compare')
    const folder = runFolder(given)
    const { summary, rows } = await rescoreRun(folder)
    const past = baselineFolder(values['baseline-run'], folder)
    const contrasts = past
      ? await contrastWith(past, await describedEpisodes(folder, summary.failures))
      : undefined
    const endedAt = (await stat(join(folder, OUTPUT_FILES.episodes))).mtime
    const reports = await renderReports({
      summary,
      rows,
      episodes: readEpisodes(folder),
      endedAt,
      contrasts,
    })
    // One by one: summary.json holds the plan, so it must never be absent, even for a moment.
    for (const [name, content] of Object.entries(reports)) writeAtomic(join(folder, name), content)
    console.log(
      renderTerminal(summary, paletteFor(process.env), {
        all: values.all,
        listsFailures: true,
        contrasts,
      }),
    )
    return EXIT_CODES[summary.verdict]
  },
}
