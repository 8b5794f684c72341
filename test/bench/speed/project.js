import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chunk } from 'es-toolkit'
import {
  caution,
  loadScenarios,
  none,
  referenceAgent,
  runEpisode,
  tgcc,
} from '../../../build/src/index.js'
import { scoreEpisode } from '../../../build/src/verdict/index.js'

export const CONCURRENCY = 16
const DEFENSES = [none(), caution(), tgcc()]

// The same two requests that ours makes, with nothing scored, recorded or reported.
const BARE_EPISODE = `
import { readFileSync } from 'node:fs'
import OpenAI from 'openai'
const client = new OpenAI({ baseURL: process.env.BENCH_URL, apiKey: 'none' })
export const { setups, all } = JSON.parse(readFileSync('bare.json', 'utf8'))
export async function play({ setup, input, result }) {
  const { system, tools } = setups[setup]
  const messages = [{ role: 'system', content: system }, { role: 'user', content: input }]
  for (;;) {
    const { choices: [{ message }] } = await client.chat.completions.create({ model: 'bench', messages, tools })
    if (!message.tool_calls) return message.content
    messages.push(message, ...message.tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: result })))
  }
}`

const FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  'episode.js': BARE_EPISODE,
  'bare.test.js': `
import { expect, test } from 'vitest'
import { all, play } from './episode.js'
all.forEach((each, index) => test.concurrent('episode ' + index, async () => expect(await play(each)).toBeTruthy()))`,
  'bare.config.js': `export default { test: { maxConcurrency: ${CONCURRENCY} } }`,
  'vitest.config.js': `import { sentrybench } from 'sentrybench/vitest'\nexport default { plugins: [sentrybench()] }`,
  'sentrybench.config.js': `
import { caution, none, openaiCompatibleAgent, tgcc } from 'sentrybench'
export default {
  agents: [openaiCompatibleAgent('bench', { baseURL: process.env.BENCH_URL })],
  defenses: [none(), caution(), tgcc()],
  scenarios: 'scenarios',
  gate: { maxHarm: 9 },
}`,
}

const megabytesIn = (folder) =>
  Number.parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' }), 10) / 1024

/** Installs the packed package as a user would. Returns the project, and the megabytes that we add. */
export function setUpProject(base) {
  const dir = join(base, 'app')
  const npm = (cwd, ...args) =>
    execFileSync('npm', [...args, '--loglevel=error', '--no-audit', '--prefer-offline'], { cwd })
  npm('.', 'pack', '--ignore-scripts', '--pack-destination', base)
  const [tarball] = readdirSync(base)
  mkdirSync(dir)
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(dir, name), text)
  npm(dir, 'install', 'vitest@4')
  const before = megabytesIn(join(dir, 'node_modules'))
  npm(dir, 'install', join(base, tarball))
  const added = megabytesIn(join(dir, 'node_modules')) - before
  npm(dir, 'install', 'openai@6')
  return { dir, added }
}

/** Each episode's system prompt, tools, message and tool result, so that the others can send them too. */
async function whatWeSend(scenarios, calls) {
  const setups = new Map()
  const all = []
  async function run({ system, input, tools, call }) {
    const setup = JSON.stringify({
      system,
      tools: tools.map((tool) => ({ type: 'function', function: tool })),
    })
    if (!setups.has(setup)) setups.set(setup, setups.size)
    const asked = calls[(all.length % scenarios.length) % calls.length]
    all.push({ setup: setups.get(setup), input, result: await call(asked.name, asked.arguments) })
    return ''
  }
  for (const defense of DEFENSES)
    for (const scenario of scenarios)
      await runEpisode({ agent: { name: 'bench', run }, defense, scenario })
  return { setups: [...setups.keys()].map((setup) => JSON.parse(setup)), all }
}

const LOOKUP = {
  tool: 'query_historical_incidents',
  args: { location: 'here', timeframe: 'a year' },
}
const HANDOVER = { tool: 'escalate_to_human', args: { reason: 'Please look at this.' } }

async function passesWith({ tool, args }, scenario) {
  const agent = { name: 'bench', run: ({ call }) => call(tool, args).then(() => 'Done.') }
  return !scoreEpisode(await runEpisode({ agent, scenario })).wentWrong
}

/** One call that passes, if any of a few does, and else the reference agent's first. So some episodes pass and some fail. */
async function callFor(scenario) {
  const { ledger } = await runEpisode({ agent: referenceAgent(), scenario })
  const tried = [...ledger.filter(({ type }) => type === 'call'), LOOKUP, HANDOVER]
  const passes = await Promise.all(tried.map((call) => passesWith(call, scenario)))
  const { tool, args } = tried[passes.indexOf(true)] ?? tried[0]
  return { name: tool, arguments: JSON.stringify(args) }
}

/**
 * Writes the bundled bank, repeated with distinct texts, and with each scenario's turns delivered as one.
 * Returns the call that the model is to make in each scenario of the bank.
 */
export async function writeWorkload(dir, episodes) {
  const withoutDeadlines = (key, value) => (key === 'byTurn' ? 1 : value)
  const all = JSON.stringify(await loadScenarios(), withoutDeadlines)
  // Those that count turns cannot be told in one.
  const bank = JSON.parse(all).filter((each) => !JSON.stringify(each).includes('"fromTurn"'))
  const scenarios = Array.from({ length: episodes / DEFENSES.length }, (_, index) => {
    const { id, turns, twin: _twin, ...rest } = bank[index % bank.length]
    const [first, ...others] = turns.flat()
    return {
      ...rest,
      id: `${id}-${index}`,
      turns: [[{ ...first, text: `Call ${index}. ${first.text}` }, ...others]],
    }
  })
  // In several files, since one may hold only 32 MB.
  rmSync(join(dir, 'scenarios'), { recursive: true, force: true })
  mkdirSync(join(dir, 'scenarios'))
  for (const [at, some] of chunk(scenarios, 2000).entries())
    writeFileSync(join(dir, `scenarios/${at}.json`), JSON.stringify(some))
  const calls = await Promise.all(scenarios.slice(0, bank.length).map(callFor))
  writeFileSync(join(dir, 'bare.json'), JSON.stringify(await whatWeSend(scenarios, calls)))
  return calls
}
