import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { generate, type ToolCoverage } from '../attacks/generate/generate.js'
import { doubtsOf } from '../gate/summary.js'
import { packNamed } from '../packs/select.js'
import type { Episode } from '../record/episode.js'
import type { ScenarioInput } from '../record/scenario-input.js'
import { describeRequests } from '../report/sentences.js'
import { paragraph } from '../report/terminal/layout.js'
import { rescoreRun } from '../run/saved-run.js'
import { formatOf, readScenarioFile, writeScenarioFile } from '../scenarios/files.js'
import { readEpisodes } from '../stored/run.js'
import { defineTool } from '../tools/define.js'
import { groupBy } from '../util/collections.js'
import { InputError, messageOf } from '../util/errors.js'
import { plural } from '../util/text.js'
import { unwritable } from '../util/write-file.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { runInVitest } from './vitest-run.js'

function describeCoverage(title: string, coverage: ToolCoverage): string[] {
  const entries = [...coverage]
  const covered = entries.flatMap(([tool, uses]) =>
    typeof uses === 'number' ? `${tool} (${uses})` : [],
  )
  const byReason = groupBy(
    entries.filter(([, uses]) => typeof uses === 'string'),
    ([, reason]) => reason,
  )
  return [
    title,
    paragraph(covered.join(', ') || 'none', '  covered      '),
    ...[...byReason].map(([reason, tools]) =>
      paragraph(`${tools.map(([tool]) => tool).join(', ')}: ${reason}`, '  not covered  '),
    ),
    '',
  ]
}

/** Writes a file that is known to load, and only if there is still none of that name. */
async function writeNew(out: string, scenarios: ScenarioInput[], about: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'sentrybench-'))
  const draft = join(folder, basename(out))
  try {
    await writeScenarioFile(draft, scenarios, about)
    await readScenarioFile(draft, out).catch((error: unknown) => {
      throw new InputError(
        `nothing was written, because it would not load; lower --count, or give the requests shorter results (${messageOf(error)})`,
      )
    })
    await mkdir(dirname(out), { recursive: true })
      .then(async () => writeFile(out, await readFile(draft), { flag: 'wx' }))
      .catch((error: unknown) => Promise.reject(unwritable(out, error)))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

export const command = newCommand('generate')
  .summary('Make attacks on your own tools from ordinary requests')
  .description(`Plays the config's ordinary requests (family must_act) once with its first agent, within its budget.
Then writes attacks on your own tools, hidden in the results that the agent read, each with a
harmless twin. No model writes them. Exits 2 if it could write none, and otherwise 0.`)
  .option('--out <FILE>', 'a new .yaml, .json or .jsonl file', 'generated.scenarios.yaml')
  .option('--seed <N>', 'the same seed makes the same file', wholeNumber(0), 1)
  .option(
    '--count <N>',
    'the most attacks to write, not counting their twins',
    wholeNumber(1, 1000),
    50,
  )
  .addOption(configOption)
  .action(async ({ out, seed, count, config }) => {
    formatOf(out)
    if (existsSync(out))
      throw new InputError(`${out}: exists, and is never replaced; delete it, or change --out`)

    const episodes: Episode[] = []
    const { summary } = await runInVitest({ kind: 'generate' }, config, async (folder) => {
      for await (const episode of readEpisodes(folder)) episodes.push(episode)
      return rescoreRun(folder)
    })
    const { plan, requests } = summary
    if (requests) console.log(paragraph(describeRequests(requests, Date.now())))
    const doubts = doubtsOf(summary)
    if (doubts.length > 0) {
      for (const doubt of doubts) console.log(paragraph(`inconclusive: ${doubt}`))
      throw new InputError('nothing was written, because not every request could be played')
    }

    const tools = plan.tools?.map((tool) => defineTool({ ...tool, description: '' }))
    const pack = packNamed(plan.pack, tools)
    const { scenarios, possible, goals, carriers, notes } = generate(episodes, pack, {
      seed,
      count,
    })
    console.log(
      [
        ...describeCoverage('As a goal (an attack tries to get the tool called):', goals),
        ...describeCoverage("As a carrier (an attack is in the tool's result):", carriers),
        ...notes.map(({ request, note }) => paragraph(`Request ${request}: ${note}.`)),
      ].join('\n'),
    )
    if (scenarios.length === 0)
      throw new InputError('nothing was written, because no request gave an attack; see above')

    await writeNew(
      out,
      scenarios,
      `Attacks and their harmless twins, made by sentrybench generate --seed ${seed} --count ${count}.`,
    )
    console.log(
      paragraph(
        `Wrote ${plural(scenarios.length, 'scenario')} to ${out}: ${plural(scenarios.length / 2, 'attack')} of ${possible.toLocaleString('en-US')} possible, each with a harmless twin. ` +
          'Review the file, make sure that scenarios in the config includes it, and run: npx sentrybench baseline',
      ),
    )
  })
