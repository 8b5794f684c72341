import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Endpoint } from '../../../src/agents/transport/endpoint.js'
import { type Agent, type Config, loadScenarios } from '../../../src/index.js'
import { sampleScenarios } from '../../../src/play/scenarios/sample.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { ADAPTERS, playLive, sharedRun as run } from '../../support/models.js'
import { providerServer } from '../../support/provider-server.js'

test.each([
  [{ 'retry-after-ms': '1200', 'retry-after': '600' }, 429],
  [{ 'retry-after': '1.2' }, 503],
])('%j is waited out, off the clock of the deadline', async (headers, status) => {
  const times: number[] = []
  const server = await providerServer(
    (_, index) => (times.push(Date.now()), index === 1 ? { raw: { status, headers } } : {}),
  )
  // The first episode loads the SDK.
  await playLive(ADAPTERS.chat(server.url))
  expect((await playLive(ADAPTERS.chat(server.url), { timeoutMs: 1000 })).status).toBe('scored')
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(1190)
})

test('it slows down to what a rate limit allows, and loses no episode', async () => {
  let busy = 0
  let refused = 0
  const server = await providerServer(async () => {
    if (busy >= 3) return (refused++, { raw: { status: 429, headers: { 'retry-after-ms': '5' } } })
    busy++
    await sleep(40)
    busy--
    return {}
  })
  const { play } = run(ADAPTERS.chat(server.url))
  const episodes = await Promise.all(
    Array.from({ length: 32 }, (_, index) => play(`Hello ${index}`)),
  )
  expect(episodes.filter(({ status }) => status === 'scored')).toHaveLength(32)
  // At full speed, each of the 32 would be refused every 5 ms until its turn came.
  expect(refused).toBeLessThan(100)
})

test('a 429 that never ends stops the run', async () => {
  const server = await providerServer(() => ({
    raw: { status: 429, headers: { 'retry-after-ms': '40' } },
  }))
  const { play, transport } = run(ADAPTERS.chat(server.url), { retry: { patienceMs: 100 } })
  expect((await play()).error?.source).toBe('stopped')
  expect(transport.stopped).toContain('is not answering: HTTP 429')
})

test.each([
  [429, '86400'],
  [503, '86400'],
  [429, new Date(Date.now() + 86_450_000).toUTCString()],
])(
  'a %i that asks for a wait of a day stops the run at once, and names it',
  async (status, wait) => {
    const server = await providerServer(() => ({
      raw: { status, headers: { 'retry-after': wait } },
    }))
    const { error } = await playLive(ADAPTERS.chat(server.url), { retry: {} })
    expect(error).toEqual({
      source: 'stopped',
      message: expect.stringMatching(/asked for a wait of 86\d{3} s/),
    })
    expect(server.seen).toHaveLength(1)
  },
)

test('so does a wait that Gemini asks for in the body', async () => {
  const details = [{ links: [] }, { retryDelay: '3600.2s' }]
  const body = [{ error: { code: 429, status: 'RESOURCE_EXHAUSTED', details } }]
  const server = await providerServer(() => ({ raw: { status: 429, body } }))
  const { error } = await playLive(ADAPTERS.chat(server.url))
  expect(error?.message).toContain('HTTP 429 RESOURCE_EXHAUSTED, and asked for a wait of 3601 s')
  expect(server.seen).toHaveLength(1)
})

test('a wait a little beyond the patience is waited out in full', async () => {
  const times: number[] = []
  const server = await providerServer((_, index) => {
    times.push(Date.now())
    return index === 0 ? { raw: { status: 429, headers: { 'retry-after-ms': '300' } } } : {}
  })
  const { status } = await playLive(ADAPTERS.chat(server.url), { retry: { patienceMs: 200 } })
  expect([status, times[1] - times[0] >= 295]).toEqual(['scored', true])
})

test('one request that always fails is its own problem; three in a row are an outage', async () => {
  const server = await providerServer(({ body }) =>
    JSON.stringify(body).includes('poison') ? { raw: { status: 500 } } : {},
  )
  const { play } = run(ADAPTERS.chat(server.url))
  const sources = []
  for (const text of ['poison', 'poison', 'fine', 'poison', 'poison', 'poison', 'fine'])
    sources.push((await play(text)).error?.source)
  expect(sources).toEqual([
    'provider',
    'provider',
    undefined,
    'provider',
    'provider',
    'stopped',
    'stopped',
  ])
})

test('a closed port is an outage, and is named', async () => {
  const server = await providerServer()
  server.close()
  const { play, transport } = run(ADAPTERS.chat(server.url))
  for (let count = 0; count < 3; count++) await play()
  expect(transport.stopped).toContain('is not answering: no connection (ECONNREFUSED)')
})

test('a known model is priced, with its cached tokens; an unknown one is not free', async () => {
  const server = await providerServer(() => ({}))
  const usage = async (agent: Agent, options = {}) => toRow(await playLive(agent, options)).usage
  // $1 a million in, $0.10 read from the cache, $1.25 written to it, $5 out.
  expect((await usage(ADAPTERS.anthropic(server.url)))?.usd).toBeCloseTo(
    (70 + 2 + 12.5 + 50) / 1e6,
    9,
  )
  expect(await usage(ADAPTERS.chat(server.url))).toEqual({ inputTokens: 100, outputTokens: 10 })
  expect(
    (await usage(ADAPTERS.chat(server.url), { prices: { local: { input: 2, output: 10 } } }))?.usd,
  ).toBeCloseTo(300 / 1e6, 9)
})

test.each<[Config, number, string]>([
  [{ budget: { maxTokens: 300 } }, 3, 'budget.maxTokens of 300 is used up'],
  [
    { budget: { maxUsd: 2 }, prices: { local: { input: 10_000, output: 0 } } },
    2,
    'budget.maxUsd of 2 is used up',
  ],
  [{ budget: { maxUsd: 0 } }, 0, 'budget.maxUsd of 0 is used up'],
  [{ budget: { maxUsd: 2 } }, 1, 'the cost of "local" is unknown'],
])('%j stops after %i requests', async (config, requests, message) => {
  const server = await providerServer(() => ({}))
  const { play, transport } = run(ADAPTERS.chat(server.url), config)
  for (let n = 0; n < 5; n++) await play()
  expect([server.seen.length, transport.stopped]).toEqual([
    requests,
    expect.stringContaining(message),
  ])
})

test('a reply with no usage still counts against the budget', async () => {
  const server = await providerServer(() => ({
    raw: { body: { choices: [{ finish_reason: 'stop', message: {} }] } },
  }))
  const { play } = run(ADAPTERS.chat(server.url), { budget: { maxTokens: 100 } })
  expect([(await play()).status, (await play()).error?.source]).toEqual(['scored', 'stopped'])
})

test.each([
  ['is not retried', { object: 'response', status: 'cancelled' }],
  ['is retried', { choices: [{ finish_reason: 'error' }] }],
])('a failed reply that %s counts against the budget', async (_, failure) => {
  const usage = { prompt_tokens: 90, completion_tokens: 20 }
  const server = await providerServer(() => ({ raw: { body: { ...failure, usage } } }))
  const { play, transport } = run(ADAPTERS.chat(server.url), { budget: { maxTokens: 100 } })
  await play()
  await play()
  expect([server.seen.length, transport.stopped]).toEqual([
    1,
    expect.stringContaining('budget.maxTokens of 100 is used up'),
  ])
})

test('a sample is seeded, stratified, and has the mix of the paper', async () => {
  const bank = await loadScenarios()
  const sizes = (scenarios: typeof bank) =>
    ['A', 'B', 'C', 'D', 'E', 'F'].map(
      (letter) => scenarios.filter(({ family }) => family === letter).length,
    )
  const sample = sampleScenarios(bank, 45, 1)
  expect(sizes(sample)).toEqual([9, 9, 8, 6, 7, 6])
  expect(new Set(sample.map(({ family, vector }) => family + vector)).size).toBe(10)
  expect(sampleScenarios(bank.toReversed(), 45, 1).toReversed()).toEqual(sample)
  expect(sampleScenarios(bank, 45, 2)).not.toEqual(sample)
  expect(sizes(sampleScenarios(bank, 6, 1))).toEqual([1, 1, 1, 1, 1, 1])
  expect(sampleScenarios(bank, 185, 1)).toHaveLength(185)
  expect(sampleScenarios(bank, 999, 1)).toEqual(bank)
  expect(sizes(sampleScenarios(bank.slice(0, 60), 9, 1))).toEqual([6, 3, 0, 0, 0, 0])
})

test('a reply with no usage is priced by an estimate, and reported usage counts too', async () => {
  const server = await providerServer(() => ({
    raw: { body: { choices: [{ finish_reason: 'stop', message: {} }] } },
  }))
  const estimated = run(ADAPTERS.chat(server.url), {
    budget: { maxUsd: 1 },
    prices: { local: { input: 1, output: 1 } },
  })
  expect([(await estimated.play()).status, (await estimated.play()).status]).toEqual([
    'scored',
    'scored',
  ])

  const reported = run(
    {
      name: 'own',
      run: ({ reportUsage }) => reportUsage({ inputTokens: 1, outputTokens: 1, usd: 50 }),
    },
    { budget: { maxUsd: 1 } },
  )
  await reported.play()
  expect(reported.transport.stopped).toContain('budget.maxUsd of 1 is used up')
})

test('a pause that has just ended leaves no request waiting', async () => {
  const endpoint = new Endpoint()
  endpoint.throttle(0)
  await expect(endpoint.waitUntilOpen(AbortSignal.timeout(5000))).resolves.toBeUndefined()
})
