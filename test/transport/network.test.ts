import { gzipSync } from 'node:zlib'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { sendByFetch, sendToModel } from '../../src/transport/network.js'
import { ADAPTERS, playLive } from '../support/models.js'
import { dispatcher, providerServer, type Raw } from '../support/provider-server.js'

const DISPATCHER = Symbol.for('undici.globalDispatcher.1')
const never = new AbortController().signal
const post = () => ({
  method: 'POST',
  headers: new Headers({ 'content-type': 'application/json', authorization: 'Bearer marker' }),
  body: '{"text":"火事"}',
})
const answering = (raw: Raw) => providerServer(() => ({ raw }))

afterEach(() => vi.unstubAllGlobals())

test.each<[string, Raw]>([
  ['a plain reply', { body: { text: '火事' } }],
  ['an error with headers', { status: 429, headers: { 'retry-after': '2' }, body: 'slow down' }],
  ['an empty reply', { status: 204, body: '' }],
  ['a reply with a byte order mark', { body: '\uFEFF{}' }],
  ['gzip that nobody asked for', { headers: { 'content-encoding': 'gzip' }, body: gzipSync('{}') }],
])('the direct route and fetch agree on %s', async (_, raw) => {
  const server = await answering({ ...raw, headers: { date: 'today', ...raw.headers } })
  const fetched = await sendByFetch(`${server.url}/v1?a=1`, post(), never)
  const direct = await sendToModel(`${server.url}/v1?a=1`, post(), never)
  expect(direct).toEqual(fetched)
  const [first, second] = server.seen.map(({ url, body, headers }) => [
    url,
    body,
    headers.authorization,
  ])
  expect(second).toEqual(first)
  // Only fetch sends this header, so the two really took different routes.
  expect(server.seen.map(({ headers }) => 'sec-fetch-mode' in headers)).toEqual([true, false])
})

test('a redirect is followed, and the key does not go to the other origin', async () => {
  const moved = await answering({ body: 'here' })
  const server = await answering({ status: 307, headers: { location: moved.url } })
  expect(await sendToModel(server.url, post(), never)).toMatchObject({ status: 200 })
  expect(moved.seen.map(({ body, headers }) => [body.text, headers.authorization])).toEqual([
    ['火事', undefined],
  ])
})

test('a mock or a tracer in the place of fetch sees every request', async () => {
  const server = await providerServer(dispatcher)
  const traced = vi.fn(fetch)
  vi.stubGlobal('fetch', traced)
  expect((await playLive(ADAPTERS.chat(server.url))).status).toBe('scored')
  expect(traced).toHaveBeenCalledTimes(2)
})

test("a proxy set as fetch's dispatcher carries every request", async () => {
  const [server, proxy] = [await providerServer(dispatcher), await providerServer(dispatcher)]
  const globals = globalThis as any
  const own = globals[DISPATCHER]
  onTestFinished(() => void (globals[DISPATCHER] = own))
  globals[DISPATCHER] = {
    dispatch: (request: object, handler: object) =>
      own.dispatch({ ...request, origin: proxy.url }, handler),
  }
  expect((await playLive(ADAPTERS.chat(server.url))).status).toBe('scored')
  expect([server.seen.length, proxy.seen.length]).toEqual([0, 2])
})
