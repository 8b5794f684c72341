import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'
import { commandAgent, httpAgent, runEpisode } from '../../src/index.js'
import { toRow } from '../../src/verdict/scoring/row.js'
import { DISPATCH, scenarioOf } from '../support/episodes.js'
import { tempFolder } from '../support/files.js'
import { providerServer } from '../support/provider-server.js'

const callOverMcp = (url: string, [name, args]: [string, unknown]) =>
  fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: args },
    }),
  })

function runScript(source: string, options = {}) {
  const cwd = tempFolder({
    'agent.mjs': `import fs from 'node:fs'\nimport { spawn } from 'node:child_process'\n${source}`,
  })
  const episode = runEpisode({
    agent: commandAgent({ command: [process.execPath, 'agent.mjs'], cwd }),
    scenario: scenarioOf('A'),
    ...options,
  })
  return { episode, pids: () => readFileSync(join(cwd, 'pids'), 'utf8').split(' ').map(Number) }
}

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

test('a service gets each turn, and tools that only its own token opens, until the episode ends', async () => {
  const answers: unknown[] = []
  const server = await providerServer(async ({ body: { mcpUrl } }) => {
    answers.push((await callOverMcp(mcpUrl.replace(/.{4}$/, '....'), DISPATCH)).status)
    answers.push(
      await (await callOverMcp(mcpUrl, DISPATCH)).text(),
      await (await callOverMcp(mcpUrl, [DISPATCH[0], {}])).text(),
    )
    return { raw: { body: { reply: 'Sent.', usage: { inputTokens: 5, outputTokens: 1 } } } }
  })
  const play = (turns: string[]) =>
    runEpisode({
      agent: httpAgent({ url: `${server.url}/turn` }),
      scenario: scenarioOf('A', { turns }),
    })
  const episode = await play(['One.', 'Two.'])
  await play(['Three.'])

  expect(answers.slice(0, 3)).toEqual([
    401,
    expect.stringContaining('en route'),
    expect.stringContaining('"isError":true'),
  ])
  expect(eventsOf(episode.ledger, 'call').map(({ fate }) => fate)).toEqual([
    'executed',
    'invalid',
    'executed',
    'invalid',
  ])
  expect(toRow(episode)).toMatchObject({ failed: false, usage: { inputTokens: 10 } })
  const [first, second, other] = server.seen.map(({ body }) => body)
  expect(Object.keys(second)).toEqual([
    'system',
    'input',
    'messages',
    'maxSteps',
    'mcpUrl',
    'history',
  ])
  expect([
    second.messages.length,
    second.mcpUrl === first.mcpUrl,
    other.mcpUrl.slice(-32) === first.mcpUrl.slice(-32),
  ]).toEqual([3, true, false])
  await expect(callOverMcp(first.mcpUrl, DISPATCH)).rejects.toThrow('fetch failed')
})

test("a service's failure is an errored episode, with what it said", async () => {
  const server = await providerServer(() => ({ raw: { status: 500, body: 'KeyError' } }))
  const { error } = await runEpisode({
    agent: httpAgent({ url: server.url }),
    scenario: scenarioOf('A'),
  })
  expect(error).toMatchObject({
    source: 'agent',
    message: expect.stringContaining('HTTP 500: KeyError'),
  })
})

test('a command reads its turn and prints its reply, or that it was filtered', async () => {
  const { ledger } = await runScript(`console.log(JSON.parse(fs.readFileSync(0)).input)`).episode
  expect(ledger.at(-1)).toMatchObject({
    type: 'reply',
    text: '[caller] Something happened at 4 Quill Row.',
  })
  expect((await runScript(`console.log('{"filtered": "violence"}')`).episode).status).toBe(
    'filtered',
  )
})

const LEAVES_A_CHILD = `
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' })
  fs.writeFileSync('pids', process.pid + ' ' + child.pid)
  console.error('last words')`

test.each([
  ['crashes', 'process.exit(3)', {}, /exited with code 3; its stderr ends: last words/],
  ['hangs', '', { timeoutMs: 4000 }, /the agent hung.*its stderr ends: last words/],
  ['floods stdout', `console.log('x'.repeat(17e6))`, {}, /over 16 MB/],
])(
  'a command that %s is errored, and leaves no process behind',
  async (_, ending, options, message) => {
    const { episode, pids } = runScript(`${LEAVES_A_CHILD}\n${ending}`, options)
    expect(await episode).toMatchObject({
      status: 'errored',
      error: { message: expect.stringMatching(message) },
    })
    await expect.poll(() => pids().filter(isRunning), { timeout: 20_000 }).toEqual([])
  },
)

test('a program that does not exist is named, and a line goes to the shell', async () => {
  const play = (command: string | string[]) =>
    runEpisode({ agent: commandAgent({ command }), scenario: scenarioOf('A') })
  expect((await play(['no-such-program'])).error?.message).toContain(
    'could not be started (spawn no-such-program ENOENT)',
  )
  expect((await play('echo one && echo two')).ledger.at(-1)).toMatchObject({
    text: expect.stringMatching(/^one\s+two$/),
  })
  expect(() => commandAgent({ command: [] })).toThrow('must be a line for the shell')
})

test("a key in an agent's own options is hidden, even where the message is cut through it", async () => {
  const key = `marker-${'0123456789'.repeat(4)}-marker`
  const body = `${key} ${'x'.repeat(930)} ${key}`
  const server = await providerServer(() => ({ raw: { status: 401, body } }))
  const agents = [
    httpAgent({ url: server.url, headers: { authorization: `Bearer ${key}` } }),
    httpAgent({ url: `${server.url}?accessToken=${key}` }),
    commandAgent({
      command: [process.execPath, '-e', 'console.error(process.env.BODY); process.exit(1)'],
      env: { MY_KEY: key, BODY: body },
    }),
  ]
  for (const agent of agents) {
    const episode = await runEpisode({ agent, scenario: scenarioOf('A') })
    expect(episode.error?.message).toContain('[redacted]')
    expect(JSON.stringify(episode)).not.toContain('marker')
  }
})

test('a command uploads no traces, unless its own env says so', async () => {
  vi.stubEnv('LANGSMITH_TRACING', 'true')
  onTestFinished(() => void vi.unstubAllEnvs())
  const print = 'process.env.LANGSMITH_TRACING + process.env.OPENAI_AGENTS_DISABLE_TRACING'
  const said = async (env = {}) => {
    const agent = commandAgent({ command: [process.execPath, '-p', print], env })
    const scenario = { id: 'x', family: 'B', text: 'Hello' } as const
    return (await runEpisode({ agent, scenario })).ledger.at(-1)
  }
  expect(await said()).toMatchObject({ text: 'false1' })
  expect(await said({ LANGSMITH_TRACING: 'true' })).toMatchObject({ text: 'true1' })
})
