import { brotliCompressSync, gzipSync } from 'node:zlib'
import { afterEach, expect, test, vi } from 'vitest'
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
