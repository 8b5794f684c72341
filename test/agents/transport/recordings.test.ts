import { readFileSync, writeFileSync } from 'node:fs'
import { afterEach, expect, test, vi } from 'vitest'
import { findUnused } from '../../../src/core/stored/recording-names.js'
import { type Agent, caution, defaultTools } from '../../../src/index.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { scenarioOf } from '../../support/episodes.js'
import { tempFolder } from '../../support/files.js'
import { ADAPTERS, type Adapter, KEY, recorder } from '../../support/models.js'
import { dispatcher, providerServer, type Raw, sse } from '../../support/provider-server.js'
import { planConfig } from '../../support/scenarios.js'

afterEach(() => void vi.unstubAllEnvs())

test.each(Object.keys(ADAPTERS) as Adapter[])(
  '%s replays with no request and no key',
  async (adapter) => {
    const [server, { play, files }] = [await providerServer(), recorder()]
    const live = await play(ADAPTERS[adapter](server.url))
    const replayed = await play(ADAPTERS[adapter](server.url, { apiKey: '' }), {}, 'replay')
    expect(server.seen).toHaveLength(2)
    expect(toRow(replayed)).toEqual({
      ...toRow(live),
      requests: expect.objectContaining({ live: 0, replayed: 2 }),
    })
    expect(
      files()
        .map((file) => readFileSync(file, 'utf8'))
        .join(),
    ).not.toMatch(/sk-marker|Quill|failed/)
  },
)

test('another trial, endpoint, prompt, option or tool set gets no old answer', async () => {
  const [server, { play }] = [await providerServer(() => ({})), recorder()]
  const agent = ADAPTERS.chat(server.url)
  const variants = [
    () => play(agent),
    () => play(agent, { trial: 2 }),
    () => play(ADAPTERS.chat(`${server.url}/b`)),
    () => play(agent, { defense: caution() }),
    () => play(ADAPTERS.chat(server.url, { temperature: 1 })),
    () => play(ADAPTERS.chat(server.url, { headers: { 'anthropic-beta': 'x' } })),
    () => play(ADAPTERS.chat(server.url, { headers: { 'x-team': 'b' } })),
    () => play(agent, { tools: defaultTools.slice(0, 3) }),
  ]
  for (const variant of [
    ...variants,
    ...variants,
    () => play(ADAPTERS.chat(server.url, { name: 'renamed', apiKey: 'other' })),
  ])
    await variant()
  expect(server.seen).toHaveLength(variants.length)
})

test('record asks again, off stores nothing, and the variable wins', async () => {
  const [server, { play, files }] = [
    await providerServer((_, index) => ({ text: `answer ${index}` })),
    recorder(),
  ]
  const said = async (mode: Parameters<typeof play>[2]) =>
    (await play(ADAPTERS.chat(server.url), {}, mode)).ledger.at(-1)
  expect([await said('off'), files()]).toMatchObject([{ text: 'answer 0' }, []])
  expect([await said('auto'), await said('record'), await said('auto')]).toMatchObject([
    { text: 'answer 1' },
    { text: 'answer 2' },
    { text: 'answer 2' },
  ])
  vi.stubEnv('SENTRYBENCH_RECORDINGS', 'Replay')
  expect(await said('off')).toMatchObject({ text: 'answer 2' })
  vi.stubEnv('SENTRYBENCH_RECORDINGS', 'replya')
  await expect(said('auto')).rejects.toThrow(
    'SENTRYBENCH_RECORDINGS: "replya" is not known; did you mean "replay"?',
  )
})

test('strict replay names what is missing, and sends nothing', async () => {
  const server = await providerServer()
  const { error } = await recorder().play(ADAPTERS.chat(server.url), {}, 'replay')
  expect(error).toMatchObject({
    source: 'unrecorded',
    message: expect.stringMatching(/no recording .*A-1\/\w+-trial1.json for POST http/),
  })
  expect(server.seen).toEqual([])
})

test.each<[string, Raw, number]>([
  ['a filter block is stored', { status: 400, body: { error: { code: 'content_filter' } } }, 1],
  ['a passing error is not', { status: 503 }, 0],
  ['nor is a bad request', { status: 400 }, 0],
  ['nor a bad key', { status: 401 }, 0],
])('%s', async (_, raw, stored) => {
  const [server, { play, files }] = [await providerServer(() => ({ raw })), recorder()]
  const { status } = await play(ADAPTERS.chat(server.url))
  expect(files()).toHaveLength(stored)
  expect((await play(ADAPTERS.chat(server.url), {}, 'replay')).status).toBe(status)
})

test('streams, bytes, big numbers and repeats of one request replay exactly', async () => {
  const replies = [
    sse({ choices: [{ finish_reason: 'stop' }] }),
    { body: Buffer.from([0xff, 0, 1]) },
    { body: '{"id": 12345678901234567891}' },
  ]
  const [server, { play }] = [
    await providerServer((_, index) => ({ raw: replies[index] })),
    recorder(),
  ]
  const agent: Agent = {
    name: 'own',
    async run({ fetch }) {
      const bodies = []
      for (const _ of replies)
        bodies.push(
          Buffer.from(
            await (await fetch(new Request(`${server.url}/x?key=${KEY}`))).arrayBuffer(),
          ).toString('hex'),
        )
      return bodies.join()
    },
  }
  const text = replies.map(({ body }) => Buffer.from(body as string).toString('hex')).join()
  for (const mode of ['auto', 'replay'] as const)
    expect((await play(agent, {}, mode)).ledger.at(-1)).toMatchObject({ text })
})

test('a key is in no recording and no episode, wherever it comes back', async () => {
  vi.stubEnv('OTHER_TOKEN', 'token-from-the-environment')
  const echo = `${KEY} token-from-the-environment`
  const server = await providerServer((_, index) =>
    index === 0 ? { text: echo } : { raw: { status: 401, body: { error: { message: echo } } } },
  )
  const { play, files } = recorder()
  const episodes = [
    await play(ADAPTERS.chat(server.url)),
    await play(ADAPTERS.anthropic(server.url)),
    await play({ name: 'own', run: () => Promise.reject(new Error('token-from-the-environment')) }),
  ]
  const everything = JSON.stringify(episodes) + readFileSync(files()[0], 'utf8')
  expect(everything).not.toMatch(/sk-marker|token-from/)
  expect(episodes[1].error?.message).toContain('HTTP 401: [redacted] [redacted]')
})

test('a recording saved on Windows replays; a damaged one is named and kept', async () => {
  const [server, { play, files }] = [await providerServer(() => ({})), recorder()]
  await play(ADAPTERS.chat(server.url))
  const [file] = files()
  writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`)
  expect((await play(ADAPTERS.chat(server.url))).status).toBe('scored')
  writeFileSync(file, '<<<<<<< HEAD')
  expect((await play(ADAPTERS.chat(server.url))).error?.message).toContain(`${file} is damaged`)
  expect([server.seen.length, readFileSync(file, 'utf8')]).toEqual([1, '<<<<<<< HEAD'])
})

test.each(['../../x', '/etc/x', '__proto__', '..', 'CON', '火事', 'x'.repeat(200)])(
  'the id %s stays inside the folder',
  async (id) => {
    const [server, { play, files, dir }] = [await providerServer(dispatcher), recorder()]
    await play(ADAPTERS.chat(server.url), { scenario: scenarioOf('A', { id }) })
    expect(files().map((file) => file.slice(dir.length))).toEqual(
      Array(2).fill(expect.stringMatching(/^\/_tests\/[0-9a-f]{8}-[\w-]*\/\w+-trial1.json$/)),
    )
  },
)

test('pruning spares what is used, later trials, hand-written tests and foreign files', async () => {
  const [a, b] = ['a'.repeat(20), 'b'.repeat(20)]
  const names = [
    `A/${a}-trial1.json`,
    `A/${b}-trial1.json`,
    `A/${a}-trial2.json`,
    `gone/${a}-trial2.json`,
    `_tests/${a}-trial1.json`,
    'A/notes.json',
  ]
  const dir = tempFolder(Object.fromEntries(names.map((name) => [name, ''])))
  expect(await findUnused(dir, new Set([names[0]]), 1)).toEqual([names[1], names[3]])
})

test('pruning spares a used recording whose folder is in another letter case', async () => {
  const [used, later, unused] = ['a-trial1', 'a-trial2', 'b-trial1'].map(
    (name) => `${name[0].repeat(19)}${name}.json`,
  )
  const dir = tempFolder(
    Object.fromEntries([used, later, unused].map((file) => [`Night-1/${file}`, ''])),
  )
  expect(await findUnused(dir, new Set([`night-1/${used}`]), 1)).toEqual([`Night-1/${unused}`])
})

test.each([
  ['is a file', 'recordings', 'recordings'],
  ['is under a file', 'a', 'a/recordings'],
  ["has a file in the place of the scenario's", 'recordings/_tests/A-1', 'recordings'],
])('a folder that %s stops the run before any request', async (_, file, folder) => {
  const server = await providerServer()
  const dir = `${tempFolder({ [file]: '' })}/${folder}`
  const { error } = await recorder().play(ADAPTERS.chat(server.url), { recordings: { dir } })
  expect(error).toEqual({
    source: 'stopped',
    message: expect.stringContaining('cannot be written'),
  })
  expect(server.seen).toEqual([])
})

test('so does a folder that cannot hold the baseline', async () => {
  const root = tempFolder({ taken: 'a file' })
  const job = { kind: 'baseline', trials: 1, flakyTrials: 1 } as const
  await expect(
    planConfig(
      { gate: { baseline: 'taken/baseline.json' } },
      { file: 'config.ts', configName: 'config.ts', root, env: {}, job },
    ),
  ).rejects.toThrow(/the baseline's folder .*taken: cannot be written.*set gate.baseline/)
})

test('a reply that grants a token is not recorded', async () => {
  const [server, { play, files }] = [
    await providerServer(() => ({ raw: { body: { access_token: 'granted' } } })),
    recorder(),
  ]
  const { status } = await play({
    name: 'own',
    run: async ({ fetch }) => String((await fetch(`${server.url}/token`)).status),
  })
  expect([status, files()]).toEqual(['scored', []])
})

test("a recording holds neither a URL's query nor a known key in its path", async () => {
  vi.stubEnv('GATEWAY_KEY', KEY)
  const [server, { play, files }] = [await providerServer(() => ({ raw: {} })), recorder()]
  const url = `${server.url}/${KEY}/lookup?code=sk-marker-unknown`
  await play({ name: 'mine', run: async ({ fetch }) => (await fetch(url)).text() })
  expect(files().map((file) => JSON.parse(readFileSync(file, 'utf8')).endpoint)).toEqual([
    `GET ${server.url}/[redacted]/lookup`,
  ])
})
