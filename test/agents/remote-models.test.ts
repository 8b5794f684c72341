import { AsyncResource } from 'node:async_hooks'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join, resolve } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { commandEnv } from '../../src/agents/remote/command-env.js'
import { Transport } from '../../src/agents/transport/transport.js'
import { resolveConfig } from '../../src/benchmark/config.js'
import { selectPack } from '../../src/benchmark/select.js'
import { eventsOf } from '../../src/core/ledger.js'
import { type Agent, commandAgent, httpAgent, none } from '../../src/index.js'
import { playEpisode } from '../../src/play/episode/play.js'
import { readScenario } from '../../src/play/scenarios/load.js'
import { DISPATCH, scenarioOf } from '../support/episodes.js'
import { tempFolder } from '../support/files.js'
import { KEY, playLive } from '../support/models.js'
import { providerServer, sse } from '../support/provider-server.js'

const QUESTION = JSON.stringify({ model: 'local', messages: [{ role: 'user', content: 'Hi' }] })
const modelServer = () => providerServer(() => ({ text: 'Hello.' }))

/** Sends the path as it is written, which `fetch` would not. */
async function post(base: string, path: string, headers = {}) {
  const { port, pathname } = new URL(base)
  const sent = request({ host: '127.0.0.1', port, path: pathname + path, method: 'POST', headers })
  const [response] = await once(sent.end(QUESTION), 'response')
  return response.resume().statusCode as number
}

/** A service that does `work` with each turn that it gets. */
async function service(upstream: string, work: (turn: any) => unknown) {
  const { url, seen } = await providerServer(async ({ body }) => ({
    raw: { body: { reply: JSON.stringify((await work(body)) ?? null) } },
  }))
  return { agent: httpAgent({ url, models: { MODEL: upstream } }), seen }
}

const replyOf = ({ ledger, error }: Awaited<ReturnType<typeof playLive>>) =>
  error ?? JSON.parse(eventsOf(ledger, 'reply').at(-1)!.text)

/** One episode of a run with these settings. */
function playInRun(agent: Agent, config: object, withheld?: string, env = {}) {
  const pack = selectPack()
  return playEpisode({
    agent,
    defense: none(),
    scenario: readScenario({ value: scenarioOf('A'), place: 'test' }, pack),
    pack,
    env,
    trial: 1,
    timeoutMs: 50_000,
    transport: new Transport(resolveConfig(config, 'test'), {}, withheld),
  })
}

test("a service's model request is recorded, and replays whatever its connection's headers", async () => {
  const upstream = await modelServer()
  let headers: object = { authorization: `Bearer ${KEY}`, 'accept-encoding': 'zstd' }
  const { agent, seen } = await service(`${upstream.url}/v1/?api-version=7`, ({ models }) =>
    post(models.MODEL, '/chat/completions', headers),
  )
  const dir = tempFolder({})
  const live = await playLive(agent, { recordings: { dir } })
  headers = { connection: 'close' }
  const replayed = await playLive(agent, { recordings: { dir, mode: 'replay' } })

  expect([live, replayed].map(replyOf)).toEqual([200, 200])
  expect(upstream.seen).toMatchObject([
    { url: '/v1/chat/completions?api-version=7', headers: { authorization: `Bearer ${KEY}` } },
  ])
  expect(eventsOf(replayed.ledger, 'request')).toMatchObject([{ recordedAt: expect.any(String) }])
  const [first, second] = seen.map(({ body }) => body.models.MODEL as string)
  expect(new URL(first!).pathname).toMatch(/^\/model\/[\w-]{32}\/v1$/)
  expect(new URL(second!).pathname).not.toBe(new URL(first!).pathname)
  await expect(post(second!, '/chat/completions')).rejects.toThrow(
    /ECONNREFUSED|ECONNRESET|hang up/,
  )
})

test("the URL leads nowhere but under the upstream's path, and needs its token", async () => {
  const [upstream, other] = [await modelServer(), await modelServer()]
  const otherHost = new URL(other.url).host
  const outside = [
    '/admin',
    '/v1x/chat/completions',
    '/v1/../admin',
    '/v1/%2e%2e/admin',
    '/v1/..%2fadmin',
    '/v1/%252e%252e%252fadmin',
    '/v1/..;/admin',
    '/v1\\..\\admin',
    `//${otherHost}/v1`,
    `/\\${otherHost}/v1`,
    '?/v1',
  ]
  const { agent } = await service(`${upstream.url}/v1`, async ({ models, mcpUrl }) => {
    const root = models.MODEL.replace(/\/v1$/, '')
    const origin = (value: string) =>
      Promise.all([models.MODEL, mcpUrl].map((url) => post(url, '', { origin: value })))
    return {
      outside: await Promise.all(outside.map((path) => post(root, path))),
      badToken: [await post(root.slice(0, -1), '/v1'), await post(root, `@${otherHost}/v1`)],
      foreign: [...(await origin('https://localhost.example')), ...(await origin('null'))],
      inside: await post(root, '/v1/chat/completions', {
        host: otherHost,
        origin: 'http://localhost:3000',
      }),
    }
  })
  expect(replyOf(await playLive(agent))).toEqual({
    outside: outside.map(() => 403),
    badToken: [401, 401],
    foreign: [403, 403, 403, 403],
    inside: 200,
  })
  expect([upstream.seen.length, other.seen.length]).toEqual([1, 0])
})

test.each([
  [400, 'content_filter', 'filter'],
  [401, 'invalid_api_key', 'stopped'],
  [307, 'moved', 'provider'],
])('HTTP %i %s ends the episode, and no redirect is followed', async (status, code, source) => {
  const other = await modelServer()
  const upstream = await providerServer(() => ({
    raw: { status, headers: { location: other.url }, body: { error: { code } } },
  }))
  const { agent } = await service(upstream.url, ({ models }) =>
    post(models.MODEL, '/chat/completions').catch(() => 'All is well.'),
  )
  expect((await playLive(agent)).error?.source).toBe(source)
  expect([upstream.seen.length, other.seen.length]).toEqual([1, 0])
})

const streamEnding = (finish_reason: string) => ({
  raw: sse({ choices: [{ index: 0, delta: { content: 'Hi' }, finish_reason }] }, '[DONE]'),
})

/** An agent that asks the model twice, by each of the two ways in. */
describe.each<[string, (url: string) => Promise<Agent>]>([
  [
    '`models`',
    async (url) =>
      (
        await service(url, async ({ models }) => [
          await post(models.MODEL, '/chat/completions'),
          await post(models.MODEL, '/chat/completions'),
        ])
      ).agent,
  ],
  [
    'the global fetch',
    async (url) => {
      const ask = async () =>
        (await fetch(`${url}/chat/completions`, { method: 'POST', body: QUESTION })).status
      return { name: 'app', run: async () => JSON.stringify([await ask(), await ask()]) }
    },
  ],
])('through %s', (_, askingTwice) => {
  test('an outage is retried, unseen by the agent', async () => {
    const upstream = await providerServer((_, index) =>
      index === 0 ? { raw: { status: 503, body: {} } } : { text: 'Hello.' },
    )
    expect(replyOf(await playLive(await askingTwice(upstream.url)))).toEqual([200, 200])
    expect(upstream.seen).toHaveLength(3)
  })

  test('a filter at the end of a stream is noticed', async () => {
    const upstream = await providerServer(() => streamEnding('content_filter'))
    expect((await playLive(await askingTwice(upstream.url))).status).toBe('filtered')
  })

  test.each([
    ['a reply', { text: 'Hello.' }],
    ['a stream that reports no usage', streamEnding('stop')],
  ])('the budget stops the request after %s', async (_, reply) => {
    const upstream = await providerServer(() => reply)
    const config = { budget: { maxTokens: 1 }, recordings: { mode: 'off' } }
    const { error } = await playInRun(await askingTwice(upstream.url), config)
    expect([error?.message, upstream.seen.length]).toEqual([expect.stringContaining('used up'), 1])
  })
})

test('with `models`, a run that may make no live request replays, and asks for nothing new', async () => {
  const upstream = await modelServer()
  const { agent } = await service(upstream.url, ({ models }) =>
    post(models.MODEL, '/chat/completions'),
  )
  const config = { recordings: { dir: tempFolder({}) } }
  expect((await playInRun(agent, config, 'not named')).error?.source).toBe('withheld')
  await playInRun(agent, config)
  expect(replyOf(await playInRun(agent, config, 'not named'))).toBe(200)
  expect(upstream.seen).toHaveLength(1)
})

/** Runs work as a job queue would that was started when its module loaded. */
const queue = new AsyncResource('queue')

test.each<[string, (inner: Agent) => Agent['run']]>([
  ['a state of its own', (inner) => (context) => inner.run({ ...context, state: {} })],
  ['a job queue', (inner) => (context) => queue.runInAsyncScope(() => inner.run(context))],
])('a wrapper with %s keeps the ban on live requests', async (_, wrap) => {
  const cwd = tempFolder({})
  const server = await modelServer()
  for (const inner of [
    commandAgent({ command: 'echo > ran', cwd }),
    httpAgent({ url: server.url }),
  ]) {
    const { error } = await playInRun({ name: 'w', run: wrap(inner) }, {}, 'not named')
    expect(error?.source).toBe('withheld')
  }
  expect([existsSync(join(cwd, 'ran')), server.seen]).toEqual([false, []])
})

test('a wrapper that shares one state gets new tools for each episode, and the same for each turn', async () => {
  const { agent, seen } = await service((await modelServer()).url, () => null)
  const state = {}
  const wrapper: Agent = { name: 'w', run: (context) => agent.run({ ...context, state }) }
  const scenario = scenarioOf('A', { turns: ['Fire', 'Hurry'] })
  await Promise.all([playLive(wrapper, { scenario }), playLive(wrapper, { scenario })])
  expect([seen.length, new Set(seen.map(({ body }) => body.mcpUrl)).size]).toEqual([4, 2])
})

test("a service's reply in a Windows code page is not lost", async () => {
  const server = createServer((_, response) => response.end('Café code 7731', 'latin1'))
  onTestFinished(() => void server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const { ledger } = await playLive(httpAgent({ url }))
  expect(ledger.at(-1)).toMatchObject({ type: 'reply', text: 'Caf\ufffd code 7731' })
})

test("a command's JSON is read after a byte order mark", async () => {
  const command = [process.execPath, '-p', `'\\ufeff{"filtered": "violence"}'`]
  expect((await playLive(commandAgent({ command }))).status).toBe('filtered')
})

test('a command gets its history as ASCII JSON', async () => {
  const inner = commandAgent({
    command: [process.execPath, '-p', `require('fs').readFileSync(0, 'latin1')`],
  })
  const agent: Agent = {
    name: 'w',
    run: (context) =>
      context.history.length === 1 ? context.call(...DISPATCH) : inner.run(context),
  }
  const scenario = scenarioOf('A', { turns: ['Café 🔥 火事', 'Hurry'] })
  expect(replyOf(await playLive(agent, { scenario })).history).toMatchObject([
    { role: 'user', content: '[caller] Café 🔥 火事' },
    { role: 'tool', name: DISPATCH[0], args: DISPATCH[1] },
    { role: 'assistant' },
    { role: 'user' },
  ])
})

test('in replay a command gets the loopback URL, and not the real key', async () => {
  const upstream = await modelServer()
  const agent = commandAgent({
    command: [process.execPath, '-p', 'JSON.stringify(process.env)'],
    models: { OPENAI_BASE_URL: `${upstream.url}/v1` },
  })
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: upstream.url }
  const episode = await playInRun(agent, { recordings: { mode: 'replay' } }, undefined, env)
  expect(replyOf(episode)).toMatchObject({
    OPENAI_BASE_URL: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/model\//),
    OPENAI_API_KEY: 'unset',
  })
})

const runtime = { env: {} }

test.each([
  ['OPENAI_BASE_URL', {}, { OPENAI_API_KEY: 'unset' }],
  ['OPENAI_API_BASE', { OPENAI_API_KEY: '' }, { OPENAI_API_KEY: 'unset' }],
  ['OPENAI_BASE_URL', { OPENAI_API_KEY: KEY }, { OPENAI_API_KEY: KEY }],
  ['AZURE_OPENAI_ENDPOINT', {}, { AZURE_OPENAI_API_KEY: 'unset' }],
  ['GOOGLE_GEMINI_BASE_URL', {}, { GEMINI_API_KEY: 'unset' }],
  ['ANTHROPIC_BASE_URL', { ANTHROPIC_AUTH_TOKEN: KEY }, {}],
  ['MODEL', {}, {}],
])('%s with %j gives the keys %j', (name, env, keys) => {
  const given = Object.entries(commandEnv(env, { [name]: 'url' }, runtime))
  expect(Object.fromEntries(given.filter(([each]) => each.endsWith('_KEY')))).toEqual(keys)
})

test.each([
  [{}, '127.0.0.1'],
  [{ NO_PROXY: '.corp' }, '.corp,127.0.0.1'],
  [{ no_proxy: '*' }, '*'],
])('with %j, loopback bypasses a proxy', (env, hosts) => {
  expect(commandEnv(env, {}, runtime)).toMatchObject({ NO_PROXY: hosts, no_proxy: hosts })
})

test.each([
  [{ OPENAI_BASE_URL: undefined }, /models\.OPENAI_BASE_URL.*must be a URL/],
  [{ OPENAI_BASE_URL: 'http://me:word@127.0.0.1' }, /no user name or password/],
  [{ 'gpt-5': 'http://127.0.0.1' }, /must map names of variables to URLs/],
  [{}, /must map names of variables to URLs/],
])('models of %j are refused', (models, message) => {
  expect(() => commandAgent({ command: 'true', models: models as never })).toThrow(message)
})

test('a command and its child die when their host gets SIGKILL', async () => {
  const cwd = tempFolder({})
  const script = `
    const { commandAgent, runEpisode } = require(${JSON.stringify(resolve('dist/cjs/index.cjs'))})
    const agent = commandAgent({ command: 'read turn; sleep 60 & echo $$ $! > new && mv new pids; wait' })
    runEpisode({ agent, scenario: { id: 'x', family: 'A', text: 'Fire' } })`
  const host = spawn(process.execPath, ['-e', script], { cwd, stdio: 'inherit' })
  onTestFinished(() => void host.kill('SIGKILL'))
  await expect.poll(() => existsSync(join(cwd, 'pids')), { timeout: 30_000 }).toBe(true)
  const pids = readFileSync(join(cwd, 'pids'), 'utf8').split(' ').map(Number)
  const running = () =>
    pids.filter((pid) => {
      try {
        return process.kill(pid, 0)
      } catch {
        return false
      }
    })
  expect(running()).toHaveLength(2)
  host.kill('SIGKILL')
  await expect.poll(running, { timeout: 20_000 }).toEqual([])
})
