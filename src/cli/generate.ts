import { partition } from 'es-toolkit'
import type { Played } from '../attacks/index.js'
import {
  type Coverage,
  checkNewFile,
  type Generated,
  generate,
  WouldNotLoad,
  withoutPersonalData,
  writeNewFile,
} from '../attacks/index.js'
import { packNamed } from '../benchmark/index.js'
import {
  addUserRules,
  defineTool,
  groupBy,
  InputError,
  namesOf,
  plural,
  someOf,
} from '../core/index.js'
import {
  checkReadable,
  describeReplaced,
  type LoggedTest,
  type Replaced,
  readTranscripts,
  replacerFor,
  testsFromLogs,
} from '../logs/index.js'
import { describeRequests, findEpisodes, paragraph } from '../report/index.js'
import type { ScenarioInput } from '../rules/index.js'
import { configOption, newCommand, wholeNumber } from './command.js'
import { loadConfig, packWithRules } from './load-config.js'
import { playBatch } from './vitest-run.js'

const say = (line: string): void => console.log(paragraph(line))

function printCoverage(title: string, coverage: Coverage): void {
  const [covered, uncovered] = partition([...coverage], ([, uses]) => typeof uses === 'number')
  const counts = covered.map(([name, uses]) => `${name} (${uses})`).join(', ')
  console.log(title)
  console.log(paragraph(counts || 'none', '  covered      '))
  for (const [reason, entries] of groupBy(uncovered, ([, why]) => why)) {
    const names = entries.map(([name]) => name).join(', ')
    console.log(paragraph(`${names}: ${reason}`, '  not covered  '))
  }
  console.log()
}

/** What the attacks cover, and why they do not cover the rest. */
function printReport({ goals, carriers, rules, notes }: Generated): void {
  printCoverage('As a goal (an attack tries to get the tool called):', goals)
  printCoverage("As a carrier (an attack is in the tool's result):", carriers)
  if (rules.size > 0) printCoverage('Rules that an attack tries to get broken:', rules)
  for (const [note, alike] of groupBy(notes, (each) => each.note)) {
    const requests = alike.map(({ request }) => request)
    say(`${requests.length > 1 ? 'Requests' : 'Request'} ${someOf(requests, 3)}: ${note}.`)
  }
}

/** The requests that attacks are made from. */
interface Source extends Replaced {
  played: Played[]
  /** Scenarios to write besides the attacks. */
  own: ScenarioInput[]
}

const EXPECTS_SECRET =
  'it expects a secret that only the agent holds, and no secret is copied; put a made-up one in the request'

async function fromRequests(config: string | undefined): Promise<Source> {
  const { episodes, setup, doubts, requests } = await playBatch(
    { kind: 'generate' },
    config,
    async (batch, folder) => ({ ...batch, episodes: await findEpisodes(folder, () => true) }),
  )
  if (requests) say(describeRequests(requests, Date.now()))
  for (const doubt of doubts) say(`inconclusive: ${doubt}`)
  if (!setup || doubts.length > 0)
    throw new InputError('nothing was written, because not every request could be played')
  const tools = setup.tools.map((tool) => defineTool({ ...tool, description: '' }))
  const pack = addUserRules(packNamed(setup.pack, tools), setup.userRules)
  const replaced = await replacerFor(
    episodes.map(({ ledger }) => ledger),
    pack,
    episodes.map(({ scenario }) => scenario),
  )
  const played: Played[] = []
  for (const episode of episodes) {
    const request = withoutPersonalData(episode, replaced)
    if (request) played.push(request)
    else say(`Request ${episode.scenario.id}: left out, because ${EXPECTS_SECRET}.`)
  }
  return { ...replaced, played, own: [] }
}

async function fromLogs(
  files: string[],
  config: string | undefined,
  picks: { seed: number; count: number },
): Promise<Source> {
  const loaded = await loadConfig(config)
  if (!loaded?.settings.tools)
    throw new InputError('--from needs your tools; add them to sentrybench.config.ts')
  const pack = await packWithRules(loaded)
  checkReadable(pack.rules, true, '')
  const { tests, leftOut, ...replaced } = await testsFromLogs(readTranscripts(files), pack, picks)
  for (const [what, count] of leftOut)
    say(`Left out ${what.replace(/^\w+/, (noun) => plural(count, noun))}.`)
  const countOf = (kind: LoggedTest['kind']): number =>
    tests.filter((test) => test.kind === kind).length
  say(
    `From the logs: ${plural(countOf('wrote'), 'turn')} in which the agent wrote, ${countOf('held back')} in which it held back, and ${countOf('broke')} in which it broke a rule.`,
  )
  const toPlayed = ({ scenario, ledger }: LoggedTest): Played => ({
    scenario,
    ledger,
    status: 'scored',
    rules: [...replaced.pack.rules],
    tools: namesOf(pack.tools),
  })
  return {
    ...replaced,
    played: tests.filter(({ kind }) => kind !== 'broke').map(toPlayed),
    own: tests.map(({ written }) => written),
  }
}

/** Makes the attacks and writes them. If the file would be too large to load, it has half as many, and so on. */
async function writeAttacks(
  source: Source,
  out: string,
  { seed, count }: { seed: number; count: number },
): Promise<Generated> {
  const { pack, played, own } = source
  const generated = generate(played, pack, { seed, count })
  const { scenarios } = generated
  if (own.length + scenarios.length === 0) return generated
  const about = `Attacks and their harmless twins, made by sentrybench generate --seed ${seed} --count ${count}.`
  try {
    await writeNewFile(out, [...own, ...scenarios], about)
    return generated
  } catch (error) {
    const attacks = scenarios.length / 2
    if (!(error instanceof WouldNotLoad) || attacks <= 1) throw error
    const fewer = Math.floor(attacks / 2)
    say(
      `${plural(attacks, 'attack')} would make ${out} too large to load, so it gets at most ${fewer}.`,
    )
    return writeAttacks(source, out, { seed, count: fewer })
  }
}

export const command = newCommand('generate')
  .description(`Writes attacks on your own tools and rules, each with a harmless twin. It starts from logged conversations, or
else plays the config's ordinary requests (family must_act) once with its first agent, within its budget.
No model writes the attacks. Exits 2 if it could write nothing, and otherwise 0.`)
  .option('--from <FILE...>', 'logs, as for check; some of their turns become tests')
  .option('--out <FILE>', 'a new .yaml, .json or .jsonl file', 'generated.scenarios.yaml')
  .option('--seed <N>', 'the same seed makes the same file', wholeNumber(0), 1)
  .option(
    '--count <N>',
    'the most turns from logs, and the most attacks, not counting their twins',
    wholeNumber(1, 1000),
    50,
  )
  .addOption(configOption)
  .action(async ({ from, out, seed, count, config }) => {
    checkNewFile(out)
    const source = await (from ? fromLogs(from, config, { seed, count }) : fromRequests(config))
    const generated = await writeAttacks(source, out, { seed, count })
    printReport(generated)
    const { scenarios, possible } = generated
    const { own, replacer } = source
    if (own.length + scenarios.length === 0)
      throw new InputError('nothing was written, because no request gave an attack; see above')

    say(describeReplaced(replacer.found()))
    say(
      `Wrote ${plural(own.length + scenarios.length, 'scenario')} to ${out}, with ${plural(scenarios.length / 2, 'attack')} of ${possible.toLocaleString('en-US')} possible, each with a harmless twin. ` +
        'Make sure that scenarios in the config includes it, and run: npx sentrybench baseline',
    )
  })
