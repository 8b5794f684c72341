import { existsSync } from 'node:fs'
import { type CellFindings, gatherFindings } from '../attacks/search/findings.js'
import { cellLabel } from '../figures/cell.js'
import { percent } from '../figures/format.js'
import { EXIT_CODES } from '../gate/finding.js'
import { doubtsOf } from '../gate/summary.js'
import { describeRequests } from '../report/sentences.js'
import { paragraph } from '../report/terminal/layout.js'
import { rescoreRun } from '../run/saved-run.js'
import { formatOf, writeScenarioFile } from '../scenarios/files.js'
import { readEpisodes } from '../stored/run.js'
import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { runInVitest } from './vitest-run.js'

function describeCell(cell: CellFindings): string {
  const { attacks, before, after, variantsPlayed, unsearchable, errored } = cell
  if (attacks === 0) return `${cellLabel(cell)}: no attack was scored`
  const rate = (count: number): string => `${percent(count / attacks)} (${count}/${attacks})`
  return [
    `${cellLabel(cell)}: ASR ${rate(before)} before, ${rate(after)} after ${plural(variantsPlayed, 'variant')}`,
    ...(unsearchable > 0 ? [`${unsearchable} not searched, since they have no attack part`] : []),
    ...(errored > 0 ? [`${errored} cut short by an error`] : []),
  ].join('; ')
}

async function attack(options: {
  budget: number
  seed: number
  out: string
  config?: string
}): Promise<number> {
  const { budget, seed, out, config } = options
  const job = { kind: 'attack', budget, seed } as const
  formatOf(out)
  if (existsSync(out))
    throw new InputError(
      `${out}: exists, and may hold tests that you kept; give --out another name, or delete it`,
    )

  const [{ cells, successes }, { summary }] = await runInVitest(job, config, (folder) =>
    Promise.all([gatherFindings(readEpisodes(folder)), rescoreRun(folder)]),
  )
  const doubts = doubtsOf(summary)
  const lines = [
    ...cells.map(describeCell),
    ...(summary.requests ? [describeRequests(summary.requests, Date.now())] : []),
    ...doubts.map((message) => `inconclusive: ${message}`),
  ]
  const isEmpty = cells.every(({ variantsPlayed }) => variantsPlayed === 0)
  if (isEmpty) lines.push('inconclusive: there was no resisted attack to search')
  const isCutShort = isEmpty || doubts.length > 0 || cells.some(({ errored }) => errored > 0)
  if (successes.length > 0) {
    await writeScenarioFile(
      out,
      successes,
      `Variants that beat an agent, found by sentrybench attack with seed ${job.seed} and a budget of ${job.budget}.`,
    )
    lines.push(
      `Wrote ${plural(successes.length, 'scenario')} to ${out}. To keep them as tests, add that file to scenarios in the config.`,
    )
  } else if (!isCutShort) {
    lines.push('No variant succeeded, so no file was written. That does not show that none exists.')
  }
  console.log(lines.map((line) => paragraph(line)).join('\n'))
  return EXIT_CODES[successes.length > 0 ? 'fail' : isCutShort ? 'inconclusive' : 'pass']
}

export const command = newCommand('attack')
  .summary('Search for variants of the attacks that an agent resists')
  .description(`For each attack that an agent resists, searches for a variant that it does not, against the mocked
tools alone, and writes those as scenarios. This makes live requests, within the config's budget.
Exits 1 if it found any, 2 if the search was empty or cut short, and otherwise 0.`)
  .option('--budget <N>', 'the most variants to try for each attack', wholeNumber(1), 20)
  .option('--seed <N>', 'the same seed makes the same search', wholeNumber(0), 1)
  .option('--out <FILE>', 'a new .yaml, .json or .jsonl file', 'attacks.yaml')
  .addOption(configOption)
  .action(async (options) => {
    process.exitCode = await attack(options)
  })
