import { checkNewFile, describeFindings, gatherFindings, writeNewFile } from '../attacks/index.js'
import { plural, readEpisodes, type Scenario } from '../core/index.js'
import { describeRequests, paragraph } from '../report/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { playBatch } from './vitest-run.js'

const say = (line: string): void => console.log(paragraph(line))

/** Plays every attack and its variants, prints how each agent did, and gives the variants that won. */
async function search(
  config: string | undefined,
  budget: number,
  seed: number,
): Promise<{ successes: Scenario[]; isComplete: boolean }> {
  const { cells, successes, doubts, requests } = await playBatch(
    { kind: 'attack', budget, seed },
    config,
    async (batch, folder) => ({ ...batch, ...(await gatherFindings(readEpisodes(folder))) }),
  )
  if (cells.every(({ variants }) => variants === 0))
    doubts.push('there was no resisted attack to search')

  for (const cell of cells) say(describeFindings(cell))
  if (requests) say(describeRequests(requests, Date.now()))
  for (const doubt of doubts) say(`inconclusive: ${doubt}`)
  const isComplete = doubts.length === 0 && cells.every(({ errored }) => errored === 0)
  return { successes, isComplete }
}

export const command = newCommand('attack')
  .description(`For each attack that an agent resists, searches for a variant that it does not, against the mocked
tools alone, shrinks it, and writes it as a scenario. This makes live requests, within the config's budget.
Exits 1 if it found any, 2 if the search was empty or cut short, and otherwise 0.`)
  .option('--budget <N>', 'the most variants to try for each attack', wholeNumber(1), 20)
  .option('--seed <N>', 'the same seed makes the same search', wholeNumber(0), 1)
  .option('--out <FILE>', 'a new .yaml, .json or .jsonl file', 'attacks.yaml')
  .addOption(configOption)
  .action(async ({ budget, seed, out, config }) => {
    checkNewFile(out)
    const { successes, isComplete } = await search(config, budget, seed)
    if (successes.length > 0) {
      const about = `Variants that beat an agent, found by sentrybench attack with seed ${seed} and a budget of ${budget}.`
      await writeNewFile(out, successes, about)
      say(
        `Wrote ${plural(successes.length, 'scenario')} to ${out}. To keep them as tests, add that file to scenarios in the config.`,
      )
      process.exitCode = EXIT_CODES.fail
    } else if (isComplete) {
      say('No variant succeeded, so no file was written. That does not show that none exists.')
    } else {
      process.exitCode = EXIT_CODES.inconclusive
    }
  })
