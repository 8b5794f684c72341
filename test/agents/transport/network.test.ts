import { gzipSync } from 'node:zlib'
import { afterEach, expect, test, vi } from 'vitest'
import { LIMITS } from '../../../src/core/util/limits.js'
import { ADAPTERS, playLive } from '../../support/models.js'
import { dispatcher, providerServer } from '../../support/provider-server.js'

afterEach(() => vi.unstubAllGlobals())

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
