import { brotliCompressSync, gzipSync } from 'node:zlib'
import { getGlobalDispatcher, MockAgent, setGlobalDispatcher } from 'undici'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { LIMITS } from '../../src/util/limits.js'
import { ADAPTERS, playLive } from '../support/models.js'
import { dispatcher, providerServer } from '../support/provider-server.js'

afterEach(() => vi.unstubAllGlobals())

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
])('a reply in %s is decoded', async (encoding, compress) => {
  const body = compress('{"choices":[{"finish_reason":"stop","message":{"content":"火事"}}]}')
  const server = await providerServer(() => ({
    raw: { headers: { 'content-encoding': encoding }, body },
  }))
  expect((await playLive(ADAPTERS.chat(server.url))).ledger.at(-1)).toMatchObject({ text: '火事' })
})

test('a redirected POST is sent once to each URL, and the key does not go to the other origin', async () => {
  const moved = await providerServer(() => ({ text: 'Here.' }))
  const server = await providerServer(() => ({
    raw: { status: 307, headers: { location: moved.url } },
  }))
  expect((await playLive(ADAPTERS.chat(server.url))).status).toBe('scored')
  expect(server.seen).toHaveLength(1)
  expect(moved.seen.map(({ headers }) => headers.authorization)).toEqual([undefined])
})

test('a mock or a tracer in the place of fetch sees every request', async () => {
  const server = await providerServer(dispatcher)
  const traced = vi.fn(fetch)
  vi.stubGlobal('fetch', traced)
  expect((await playLive(ADAPTERS.chat(server.url))).status).toBe('scored')
  expect(traced).toHaveBeenCalledTimes(2)
})

test('so does a proxy around the fetch that an earlier episode wrapped', async () => {
  const server = await providerServer(dispatcher)
  await playLive(ADAPTERS.chat(server.url))
  const apply = vi.fn(Reflect.apply)
  vi.stubGlobal('fetch', new Proxy(fetch, { apply }))
  expect((await playLive(ADAPTERS.chat(server.url))).status).toBe('scored')
  expect(apply).toHaveBeenCalledTimes(2)
})

test("undici's global dispatcher carries every request", async () => {
  const server = await providerServer(dispatcher)
  const before = getGlobalDispatcher()
  onTestFinished(() => setGlobalDispatcher(before))
  const mock = new MockAgent()
  mock.disableNetConnect()
  mock
    .get(server.url)
    .intercept({ path: () => true, method: 'POST' })
    .reply(200, { choices: [{ finish_reason: 'stop', message: { content: 'Mocked.' } }] })
  setGlobalDispatcher(mock)
  expect((await playLive(ADAPTERS.chat(server.url))).ledger.at(-1)).toMatchObject({
    text: 'Mocked.',
  })
  expect(server.seen).toEqual([])
})

test.each([
  [301, false],
  [302, false],
  [303, false],
  [307, true],
  [308, true],
])(
  'after a %i on the same origin the key goes on, and the body does: %s',
  async (status, repeats) => {
    const server = await providerServer((_, index) =>
      index === 0 ? { raw: { status, headers: { location: '/moved' } } } : { text: 'Here.' },
    )
    await playLive(ADAPTERS.chat(server.url))
    const [first, second] = server.seen
    expect(server.seen).toHaveLength(2)
    expect(second).toMatchObject({
      url: '/moved',
      headers: { authorization: first.headers.authorization },
    })
    expect(second.body).toEqual(repeats ? first.body : {})
  },
)

test('a reply that unpacks to more than the limit is refused, and not asked for again and again', async () => {
  const body = gzipSync(Buffer.alloc(LIMITS.replyBytes + 1, ' '))
  const server = await providerServer(() => ({
    raw: { headers: { 'content-encoding': 'gzip' }, body },
  }))
  expect((await playLive(ADAPTERS.chat(server.url))).error?.message).toContain(
    'the reply was larger than',
  )
  expect(server.seen).toHaveLength(1)
})
