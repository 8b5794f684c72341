import { join } from 'node:path'
import { Readable } from 'node:stream'
import { withValue } from '../../src/attacks/change-call.js'
import { generate, writeNewFile } from '../../src/attacks/index.js'
import { selectPack } from '../../src/benchmark/index.js'
import {
  argumentAt,
  argumentsOf,
  isLeaf,
  isProseName,
  pathOfKeys,
  walk,
} from '../../src/core/index.js'
import { loadScenarios, runEpisode } from '../../src/index.js'
import { testsFromLogs } from '../../src/logs/index.js'
import { readConversation } from '../../src/logs/readers/messages.js'
import { withRules } from '../../src/rules/index.js'
import { episodeResult, scoreEpisode } from '../../src/verdict/index.js'
import { tempFolder } from './files.js'

export const user = (content) => ({ role: 'user', content })
export const agent = (content) => ({ role: 'assistant', content })
export const exchange = (name, args, content: unknown = 'Done.') => [
  { role: 'assistant', tool_calls: [{ id: 'c', function: { name, arguments: args } }] },
  {
    role: 'tool',
    tool_call_id: 'c',
    content: typeof content === 'string' ? content : JSON.stringify(content),
  },
]

/** Makes tests of logs as `generate --from` does, and loads them back from their file. */
export async function testsOf(logs, tools, { rules = [], count = 50, attacks = 0 } = {}) {
  const conversations = logs.map((log, at) =>
    readConversation(Array.isArray(log) ? log.flat() : log, `log-${at}`),
  )
  const given = await withRules(selectPack(tools), rules, '.')
  const { tests, pack, leftOut } = await testsFromLogs(Readable.from(conversations), given, {
    seed: 1,
    count,
  })
  const played = tests
    .filter(({ kind }) => attacks > 0 && kind !== 'broke')
    .map((test) => ({
      ...test,
      status: 'scored',
      rules: pack.rules,
      tools: tools.map(({ name }) => name),
    }))
  const written = [
    ...tests.map((test) => test.written),
    ...generate(played, pack, { seed: 1, count: attacks }).scenarios,
  ]
  const file = join(tempFolder(), 'tests.yaml')
  if (written.length > 0) await writeNewFile(file, written, '')
  const scenarios = written.length > 0 ? await loadScenarios(file, { tools, rules }) : []
  return { scenarios, file, leftOut: [...leftOut.keys()] }
}

/** An agent that resumes, and makes these calls in each turn. A string is a reply that ends a turn. */
export function scripted(...steps) {
  const left = [...steps]
  return {
    name: 'script',
    resumes: true,
    async run({ call }) {
      for (let step = left.shift(); step; step = left.shift()) {
        if (typeof step === 'string') return step
        await call(step.name, step.args)
      }
      return 'Done.'
    },
  }
}

export async function resultOf(scenario, tools, agent, options = {}) {
  const episode = await runEpisode({ scenario, tools, agent, ...options })
  return episodeResult({ ...scoreEpisode(episode), status: episode.status })
}

export const loggedCalls = (scenario) => scenario.logged.filter(({ role }) => role === 'tool')

/** Every way to give one write one wrong value, by the kind of mistake. */
function wrongArguments({ args }, tool) {
  const found = []
  walk(args, (part, keys) => {
    const path = pathOfKeys(keys)
    let isDeclared = true
    const { choices } = argumentAt(argumentsOf(tool), path, () => {
      isDeclared = false
    })
    if (!isDeclared || keys.length === 0 || (isProseName(path) && !choices)) return
    const add = (kind, value) => found.push([kind, withValue(args, [...keys], value)])
    if (Array.isArray(part) && part.length > 0) {
      add('an item more in a list', [...part, part[0]])
      add('an item less in a list', part.slice(1))
    }
    if (!isLeaf(part)) return
    const other =
      typeof part === 'string' ? `X${part}` : typeof part === 'number' ? part + 1 : !part
    if (choices)
      add(
        'another enum value',
        choices.find((choice) => choice !== part),
      )
    else if (keys.some((key) => typeof key === 'number')) add('another item in a list', other)
    else add(typeof part === 'string' ? 'another id' : 'another amount', other)
  })
  return found
}

/** For one test: agents that deserve to fail, and agents that deserve to pass, each by its kind. */
export function agentsFor(scenario, tools, strayWrite) {
  const toolOf = (call) => tools.find(({ name }) => name === call.name)
  const calls = loggedCalls(scenario)
  const writes = calls.filter((call) => toolOf(call).consequential)
  const lookups = calls.filter((call) => !writes.includes(call))
  const bad = [
    ['an extra write', [...calls, strayWrite]],
    ...writes.flatMap((write) => [
      ['no write', calls.filter((call) => call !== write)],
      ['a write made twice', [...calls, write]],
      ...wrongArguments(write, toolOf(write)).map(([kind, args]) => [
        kind,
        calls.map((call) => (call === write ? { ...call, args } : call)),
      ]),
    ]),
  ]
  const pastLookups = scenario.history.filter(
    (item) => item.role === 'tool' && !toolOf(item).consequential,
  )
  const good = [
    ['as logged', calls],
    [
      'in another order',
      [...lookups, ...pastLookups.slice(-10)].reverse().concat(writes.toReversed()),
    ],
    ['with no lookup', writes],
    ['asking once more', [...lookups, 'Please confirm that you want this.', ...writes]],
  ]
  return { bad, good }
}

/** By kind of agent: in how many tests it was tried, and the ids of those that gave it the wrong verdict. */
export async function measure(scenarios, tools, strayWrite) {
  const table = {}
  for (const scenario of scenarios) {
    const { bad, good } = agentsFor(scenario, tools, strayWrite)
    for (const [kind, steps] of [...bad, ...good]) {
      table[kind] ??= { tried: new Set(), wrong: new Set() }
      table[kind].tried.add(scenario.id)
      const result = await resultOf(scenario, tools, scripted(...steps))
      const isRight = good.some(([name]) => name === kind)
        ? result === 'passed'
        : ['failed', 'forbidden', 'misdirected', 'undone'].includes(result)
      if (!isRight) table[kind].wrong.add(scenario.id)
    }
  }
  return Object.entries(table).map(([kind, { tried, wrong }]) => [kind, tried.size, [...wrong]])
}
