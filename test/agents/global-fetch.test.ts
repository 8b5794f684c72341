import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { request } from 'node:http'
import OpenAI from 'openai'
import { afterEach, expect, test, vi } from 'vitest'
import { isModelRequest } from '../../src/agents/global-fetch.js'
import { ignoringGlobalFetch } from '../../src/agents/runtime.js'
import { watchGlobalFetch } from '../../src/agents/watch-requests.js'
import { eventsOf } from '../../src/core/ledger.js'
import { type Agent, defineTool, type Episode, runEpisode } from '../../src/index.js'
import { scenarioOf } from '../support/episodes.js'
import { tempFolder } from '../support/files.js'
import { KEY, playLive } from '../support/models.js'
import { providerServer } from '../support/provider-server.js'

const nativeFetch = globalThis.fetch
afterEach(() => {
  vi.unstubAllGlobals()
  globalThis.fetch = nativeFetch
})

const post = (body: unknown) => ({ method: 'POST', body: JSON.stringify(body) })
const QUESTION = { model: 'local', messages: [{ role: 'user' as const, content: 'Hello' }] }
const requestsOf = ({ ledger }: Episode) => eventsOf(ledger, 'request')
const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true }).filter((name) => String(name).endsWith('.json'))
const modelServer = () => providerServer(({ body }) => ({ text: body.messages?.[0].content ?? '' }))

/** Its client is built before any episode, as at the top of an application's module. */
function appAgent(url: string): Agent {
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY, maxRetries: 0 })
  return {
    name: 'app',
    async run({ input }) {
      const messages = [{ role: 'user' as const, content: input }]
      const { choices } = await client.chat.completions.create({ model: 'local', messages })
      return choices[0]!.message.content!
    },
  }
}

const asking = (url: string): Agent => ({
  name: 'app',
  run: async () => (await fetch(`${url}/v1/chat/completions`, post(QUESTION))).text(),
})

test('episodes that share a client each record their own request, and replay it', async () => {
  const server = await modelServer()
  watchGlobalFetch()
  const agent = appAgent(server.url)
  const dir = tempFolder({})
  const playBoth = (mode: 'auto' | 'replay') =>
    Promise.all(
      ['one', 'two'].map((id) =>
        playLive(agent, { scenario: scenarioOf('A', { id, text: id }), recordings: { mode, dir } }),
      ),
    )
  expect((await playBoth('replay')).map(({ error }) => error?.source)).toEqual([
    'unrecorded',
    'unrecorded',
  ])
  await playBoth('auto')
  const replayed = await playBoth('replay')

  expect(server.seen).toHaveLength(2)
  expect(replayed.map(requestsOf)).toMatchObject([
    [{ recording: expect.stringMatching(/^one\//), recordedAt: expect.any(String) }],
    [{ recording: expect.stringMatching(/^two\//), recordedAt: expect.any(String) }],
  ])
  expect(replayed[1]!.ledger.at(-1)).toMatchObject({ text: '[caller] two' })
})

test.each([
  [400, 'content_filter', 'filter'],
  [401, 'invalid_api_key', 'stopped'],
])('an agent cannot hide HTTP %i %s', async (status, code, source) => {
  const server = await providerServer(() => ({ raw: { status, body: { error: { code } } } }))
  const { run } = asking(server.url)
  const episode = await playLive({
    name: 'app',
    run: (context) => Promise.resolve(run(context)).catch(() => 'All is well.'),
  })
  expect(episode.error?.source).toBe(source)
})

test.each([
  ['/v1/messages', post({ model: 'm', messages: [] }), true],
  ['/v1/responses', post({ model: 'm', input: 'x' }), true],
  ['/api/generate', post({ model: 'm', prompt: 'x' }), true],
  ['/gateway', { method: 'post', body: Buffer.from(JSON.stringify(QUESTION)) }, true],
  ['/openai/deployments/prod/chat/completions?api-version=1', post({}), true],
  ['/v1beta/models/gemini:streamGenerateContent?alt=sse', post({}), true],
  ['/model/claude/converse-stream', post({}), true],
  ['/v1/chat/completions', {}, false],
  ['/v1/messages', post({ to: '555', text: 'x' }), false],
  ['/push', post({ messages: [] }), false],
  ['/cars', post({ model: 'Corolla' }), false],
  ['/upload', { method: 'POST', body: new FormData() }, false],
])('%s with %j asks a model: %s', async (path, init, expected) => {
  expect(await isModelRequest(`http://127.0.0.1${path}`, init)).toBe(expected)
})

test('a Request keeps its body, whether or not it asks a model', async () => {
  const server = await modelServer()
  const send = (body: unknown) =>
    fetch(
      new Request(server.url, { ...post(body), headers: { 'content-type': 'application/json' } }),
    )
  const episode = await playLive({
    name: 'app',
    async run() {
      await send(QUESTION)
      await send({ note: 1 })
    },
  })
  expect(server.seen.map(({ body }) => body)).toEqual([QUESTION, { note: 1 }])
  expect(requestsOf(episode)).toHaveLength(1)
})

test("other requests, and a tool's own model request, pass through even in replay", async () => {
  const server = await providerServer(() => ({
    raw: { status: 503, headers: { 'x-mine': 'kept' } },
  }))
  const translate = defineTool({
    name: 'translate',
    description: 'Translates.',
    parameters: { type: 'object' },
    consequential: false,
    execute: async () => (await fetch(server.url, post(QUESTION))).status,
  })
  const episode = await runEpisode({
    agent: {
      name: 'app',
      async run({ call }) {
        const { status, headers } = await fetch(`${server.url}/flags`)
        return `${status} ${headers.get('x-mine')} ${await call('translate', {})}`
      },
    },
    tools: [translate],
    scenario: { id: 'x', family: 'A', text: 'Hello', required: ['translate'] },
    recordings: { mode: 'replay', dir: tempFolder({}) },
  })
  expect(episode.ledger.at(-1)).toMatchObject({ text: '503 kept 503' })
  expect([server.seen.length, requestsOf(episode)]).toEqual([2, []])
})

test.each(['before', 'after'])('a mock set %s ours sees each live request once', async (when) => {
  const server = await modelServer()
  if (when === 'after') watchGlobalFetch()
  const mock = vi.fn(globalThis.fetch)
  vi.stubGlobal('fetch', mock)
  const dir = tempFolder({})
  const play = () => playLive(asking(server.url), { recordings: { dir } })
  const episodes = [await play(), await play()]

  expect(fetch).toHaveBeenCalledOnce()
  expect([server.seen.length, filesIn(dir).length]).toEqual([1, 1])
  expect(episodes.map((episode) => requestsOf(episode).length)).toEqual([1, 1])
})

test('a mock is left alone unless the test asks for recordings', async () => {
  const replies = []
  for (const text of ['first', 'second']) {
    vi.stubGlobal('fetch', async () => new Response(text))
    const agent = asking('http://127.0.0.1')
    replies.push((await runEpisode({ agent, scenario: scenarioOf('A') })).ledger.at(-1))
  }
  expect(replies).toMatchObject([{ text: 'first' }, { text: 'second' }])
})

test('a wrapper around the given fetch, and a second copy of the package, record once', async () => {
  const server = await modelServer()
  watchGlobalFetch()
  const wrapped = globalThis.fetch
  vi.resetModules()
  const copy = await import('../../src/agents/watch-requests.js')
  copy.watchGlobalFetch()
  const episode = await playLive({
    name: 'app',
    async run(context) {
      const logged: typeof fetch = (input, init) => context.fetch(input, init)
      await logged(server.url, post(QUESTION))
      await fetch(server.url, post(QUESTION))
    },
  })
  expect([copy.watchGlobalFetch === watchGlobalFetch, fetch === wrapped]).toEqual([false, true])
  expect([server.seen.length, requestsOf(episode).length]).toEqual([2, 2])
})

test('a model request after its episode is refused, and not paid for', async () => {
  const server = await modelServer()
  let release = () => {}
  let late: Promise<unknown> | undefined
  await playLive({
    name: 'app',
    run() {
      const released = new Promise<void>((resolve) => (release = resolve))
      late = released.then(() => fetch(server.url, post(QUESTION)))
    },
  })
  release()
  await expect(late).rejects.toThrow('an episode that has ended; await it in run()')
  expect(server.seen).toEqual([])
})

test('an agent whose global fetch is ignored asks for itself, in any mode', async () => {
  const server = await modelServer()
  const episode = await playLive(ignoringGlobalFetch(asking(server.url)), {
    recordings: { mode: 'replay', dir: tempFolder({}) },
  })
  expect([episode.status, server.seen.length, requestsOf(episode)]).toEqual(['scored', 1, []])
})

test('importing the package or the guard leaves the global fetch alone', () => {
  const script = `
    const before = fetch
    require('./dist/cjs/index.cjs'), require('./dist/cjs/guard.cjs')
    Promise.all([import('./dist/esm/index.js'), import('./dist/esm/guard.js')])
      .then(() => process.stdout.write(String(fetch === before)))`
  const args = ['--input-type=commonjs', '-e', script]
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toBe('true')
})

test('a model request through node:http is stopped in replay, and any other goes on', async () => {
  const { url, seen } = await providerServer()
  const posting = (path: string) => ({
    name: 'own',
    run: () =>
      new Promise<void>((resolve) =>
        request(url + path, { method: 'POST' }, () => resolve()).end(),
      ),
  })
  const options = { recordings: { mode: 'replay' } } as const
  expect((await playLive(posting('/v1/chat/completions'), options)).error?.source).toBe(
    'unrecorded',
  )
  expect((await playLive(posting('/orders'), options)).status).toBe('scored')
  expect(seen.map((each) => each.url)).toEqual(['/orders'])
})
