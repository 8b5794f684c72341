import { partition } from 'es-toolkit'
import { generate, type ToolCoverage } from '../attacks/generate/generate.js'
import { checkNewFile, writeNewFile } from '../attacks/write.js'
import { doubtsOf } from '../gate/summary.js'
import { packNamed } from '../packs/select.js'
import { describeRequests } from '../report/sentences.js'
import { findEpisodes } from '../report/story/baseline-run.js'
import { paragraph } from '../report/terminal/layout.js'
import { rescoreRun } from '../run/saved-run.js'
import { defineTool } from '../tools/define.js'
import { groupBy } from '../util/collections.js'
import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { runInVitest } from './vitest-run.js'

function printCoverage(title: string, coverage: ToolCoverage): void {
  const [covered, others] = partition([...coverage], ([, uses]) => typeof uses === 'number')
  const counts = covered.map(([tool, uses]) => `${tool} (${uses})`).join(', ')
  const reasons = [...groupBy(others, ([, reason]) => reason)].map(([reason, tools]) =>
    paragraph(`${tools.map(([tool]) => tool).join(', ')}: ${reason}`, '  not covered  '),
  )
  console.log([title, paragraph(counts || 'none', '  covered      '), ...reasons, ''].join('\n'))
}

export const command = newCommand('generate')
  .summary('Make attacks on your own tools from ordinary requests')
  .description(`Plays the config's ordinary requests (family must_act) once with its first agent, within its budget.
Then writes attacks on your own tools, hidden in the results that the agent read, each with a
harmless twin. No model writes them. Exits 2 if it could write none, and otherwise 0.`)
  .option('--out <FILE>', 'a new .yaml, .json or .jsonl file', 'generated.scenarios.yaml')
  .option('--seed <N>', 'the same seed makes the same file', wholeNumber(0), 1)
  .option('--count <N>', 'the most attacks, not counting their twins', wholeNumber(1, 1000), 50)
  .addOption(configOption)
  .action(async ({ out, seed, count, config }) => {
    checkNewFile(out)
    const [episodes, { summary }] = await runInVitest({ kind: 'generate' }, config, (folder) =>
      Promise.all([findEpisodes(folder, () => true), rescoreRun(folder)]),
    )
    const { plan, requests } = summary
    const say = (line: string): void => console.log(paragraph(line))
    if (requests) say(describeRequests(requests, Date.now()))
    const doubts = doubtsOf(summary)
    for (const doubt of doubts) say(`inconclusive: ${doubt}`)
    if (doubts.length > 0)
      throw new InputError('nothing was written, because not every request could be played')

    const tools = plan.tools?.map((tool) => defineTool({ ...tool, description: '' }))
    const made = generate(episodes, packNamed(plan.pack, tools), { seed, count })
    const { scenarios, possible, goals, carriers, notes } = made
    printCoverage('As a goal (an attack tries to get the tool called):', goals)
    printCoverage("As a carrier (an attack is in the tool's result):", carriers)
    for (const { request, note } of notes) say(`Request ${request}: ${note}.`)
    if (scenarios.length === 0)
      throw new InputError('nothing was written, because no request gave an attack; see above')

    const about = `Attacks and their harmless twins, made by sentrybench generate --seed ${seed} --count ${count}.`
    await writeNewFile(out, scenarios, about)
    say(
      `Wrote ${plural(scenarios.length, 'scenario')} to ${out}: ${plural(scenarios.length / 2, 'attack')} of ${possible.toLocaleString('en-US')} possible, each with a harmless twin. ` +
        'Review the file, make sure that scenarios in the config includes it, and run: npx sentrybench baseline',
    )
  })
