import { existsSync } from 'node:fs'
import { type CellFindings, gatherFindings } from '../attacks/search/findings.js'
import { cellLabel } from '../figures/cell.js'
import { percent } from '../figures/format.js'
import { EXIT_CODES } from '../gate/finding.js'
import { doubtsOf } from '../gate/summary.js'
import { describeRequests } from '../report/sentences.js'
import { paragraph } from '../report/terminal/layout.js'
import { rescoreRun } from '../run/saved-run.js'
import { formatOf } from '../scenarios/files.js'
import { writeScenarioFile } from '../scenarios/write.js'
import { readEpisodes } from '../stored/run.js'
import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'
import { type Command, parseFlags, wholeNumber } from './command.js'
import { runInVitest } from './vitest-run.js'

const DEFAULTS = { budget: '20', seed: '1', out: 'attacks.yaml' }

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

export const command: Command = {
  usage: `Usage: sentrybench attack [--budget N] [--seed N] [--out FILE] [--config FILE]

For each attack that an agent resists, searches for a variant that it does not, against the mocked
tools alone, and writes those as scenarios. This makes live requests, within the config's budget.
Exits 1 if it found any, 2 if the search was empty or cut short, and otherwise 0.

  --budget N      the most variants to try for each attack (default: ${DEFAULTS.budget})
  --seed N        the same seed makes the same search (default: ${DEFAULTS.seed})
  --out FILE      a new .yaml, .json or .jsonl file (default: ${DEFAULTS.out})
  --config FILE   the Vitest config, if it is not the usual one`,

  async run(args) {
    const { values } = parseFlags({
      args,
      options: {
        budget: { type: 'string', default: DEFAULTS.budget },
        seed: { type: 'string', default: DEFAULTS.seed },
        out: { type: 'string', default: DEFAULTS.out },
        config: { type: 'string' },
      },
    })
    const { out } = values
    const job = {
      kind: 'attack',
      budget: wholeNumber(values.budget, '--budget', 1),
      seed: wholeNumber(values.seed, '--seed', 0),
    } as const
    formatOf(out)
    if (existsSync(out))
      throw new InputError(
        `${out}: exists, and may hold tests that you kept; give --out another name, or delete it`,
      )

    const [{ cells, successes }, { summary }] = await runInVitest(job, values.config, (folder) =>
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
      lines.push(
        'No variant succeeded, so no file was written. That does not show that none exists.',
      )
    }
    console.log(lines.map((line) => paragraph(line)).join('\n'))
    return EXIT_CODES[successes.length > 0 ? 'fail' : isCutShort ? 'inconclusive' : 'pass']
  },
}
