import { stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { packNamed } from '../benchmark/index.js'
import type { Rule } from '../core/index.js'
import {
  DEFAULT_OUTPUT_DIR,
  namesOf,
  OUTPUT_FILES,
  readEpisodes,
  readText,
  writeAtomic,
} from '../core/index.js'
import { findConfig, readSavedPlan } from '../play/index.js'
import {
  baselineFolder,
  contrastWith,
  describedEpisodes,
  nextSteps,
  paletteFor,
  renderReports,
  renderTerminal,
} from '../report/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { configOption, newCommand } from './command.js'
import { loadConfig, packWithRules } from './load-config.js'
import { openRun } from './open-run.js'
import { forEachRun } from './packages.js'

/** Today's rules, if the config or the run has any of the user's. Loading a config is slow, so it is read first. */
async function currentRules(folder: string, config?: string): Promise<Rule[] | undefined> {
  const { plan } = await readSavedPlan(folder)
  const { file } = findConfig(process.cwd(), undefined)
  const hadOwn = !namesOf(plan.rules ?? []).every((name) =>
    namesOf(packNamed(plan.pack).rules).includes(name),
  )
  const isNamed = config ?? (hadOwn || (file && /\brules\b/.test(await readText(file, file))))
  const loaded = isNamed ? await loadConfig(config) : undefined
  const pack = loaded && (await packWithRules(loaded))
  // A run of other tools is another project's.
  const isOwn = pack?.tools.some(({ name }) => namesOf(plan.tools ?? []).includes(name))
  return pack && isOwn ? [...pack.rules] : undefined
}

async function report(
  folder: string,
  options: { all?: true; baselineRun?: string; config?: string },
): Promise<number> {
  const { summary, rows } = await openRun(folder, await currentRules(folder, options.config))
  const past = baselineFolder(options.baselineRun, folder)
  const contrasts = past
    ? await contrastWith(past, await describedEpisodes(folder, summary.failures))
    : undefined
  const endedAt = (await stat(join(folder, OUTPUT_FILES.episodes))).mtime
  const episodes = readEpisodes(folder, summary.plan.rules)
  const reports = await renderReports({ summary, rows, episodes, endedAt, contrasts })
  // One by one: summary.json holds the plan, so it must never be absent, even for a moment.
  for (const [name, content] of Object.entries(reports)) writeAtomic(join(folder, name), content)
  console.log(renderTerminal(summary, paletteFor(process.env), { all: options.all, contrasts }))
  if (!options.all) console.log(nextSteps(summary, relative('.', folder) || '.'))
  return EXIT_CODES[summary.verdict]
}

export const command = newCommand('report')
  .description(`Scores a saved run's ledgers again, with no model call, and rewrites its reports. It is held to the
config's rules as they are now, and judged by the limits and the baseline that it ran with.
 Exits as the run would: 0 pass, 1 fail, 2 inconclusive.`)
  .argument('[RUN]', `the run's folder (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--all', 'print every figure with its interval, the kinds of attack, and every failure')
  .option('--baseline-run <DIR>', "a copy of the baseline's run, to show what the agent did then")
  .addOption(configOption)
  .action(async (run, options) => {
    process.exitCode = await forEachRun(run, (folder) => report(folder, options))
  })
