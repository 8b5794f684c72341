import { createHash } from 'node:crypto'
import { readFileSync, renameSync } from 'node:fs'
import { afterEach, describe, expect, test, vi } from 'vitest'
import type { Agent } from '../../../src/index.js'
import { writeFiles } from '../../support/files.js'
import { ADAPTERS, poster, recorder, sharedRun } from '../../support/models.js'
import { providerServer, type Raw } from '../../support/provider-server.js'

afterEach(() => void vi.unstubAllEnvs())

const getter = (url: string): Agent => ({
  name: 'own',
  run: async ({ fetch }) => (await fetch(url)).text(),
})
const said = ({ ledger, error }) => error?.source ?? ledger.at(-1).text

describe('a GET', () => {
  async function setUp() {
    const state: { raw: Raw } = { raw: { body: '{ "v": 1 }' } }
    const server = await providerServer(() => state)
    return { state, server, agent: getter(`${server.url}/prompt`), ...recorder() }
  }

  test('is asked afresh, and its recording changes only when its answer does', async () => {
    const { state, server, agent, play, files } = await setUp()
    await play(agent)
    const first = readFileSync(files()[0], 'utf8')
    expect([said(await play(agent)), readFileSync(files()[0], 'utf8')]).toEqual(['{"v":1}', first])
    state.raw = { body: { v: 2 } }
    expect(said(await play(agent, {}, 'replay'))).toBe('{"v":1}')
    expect(said(await play(agent))).toBe('{"v":2}')
    expect([said(await play(agent, {}, 'replay')), server.seen.length]).toEqual(['{"v":2}', 3])
  })

  test.each([
    [401, '{"v":1}'],
    [404, 'gone'],
    [503, 'provider'],
  ])('that now gets a %i gives %s', async (status, expected) => {
    const { state, agent, play } = await setUp()
    await play(agent)
    state.raw = { status, body: 'gone' }
    expect(said(await play(agent))).toBe(expected)
  })

  test('is free of the budget, and replays where no live request is allowed', async () => {
    const { server, agent, dir } = await setUp()
    const config = { recordings: { dir }, budget: { maxUsd: 0 } }
    for (const withheld of [undefined, 'not allowed'])
      expect(said(await sharedRun(agent, config, withheld).play())).toBe('{"v":1}')
    expect(server.seen).toHaveLength(1)
  })
})

test("headers that the SDK reads from a variable are in a built-in agent's key", async () => {
  const [server, { play }] = [await providerServer(() => ({})), recorder()]
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Policy-Id: strict')
  await play(ADAPTERS.chat(server.url))
  expect(server.seen[0].headers['x-policy-id']).toBe('strict')
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', '')
  const { error } = await play(ADAPTERS.chat(server.url), {}, 'replay')
  expect(error?.message).toContain('in headers.x-policy-id;')
})

describe('a recording of release 0.1.0', () => {
  const BODY = '{"messages":[]}'

  /** That release's key held no header of a user's own SDK but the two for betas and a few for routing. */
  async function setUp(method = 'POST', body = BODY) {
    const server = await providerServer(() => ({ raw: { body: '"new"' } }))
    const url = `${server.url}/ask`
    const hash = createHash('sha256')
      .update(JSON.stringify([`${method} ${url}`, [null, null]]) + body)
      .digest('hex')
    const stored = {
      formatVersion: 1,
      recordedAt: '2026-01-01T00:00:00Z',
      endpoint: url,
      status: 200,
      lines: ['"old"'],
    }
    const { dir, play, files } = recorder()
    writeFiles(dir, { [`_tests/A-1/${hash.slice(0, 20)}-trial1.json`]: JSON.stringify(stored) })
    const ask = async (headers: Record<string, string>, mode = 'auto', ignore: string[] = []) =>
      said(await play(poster(url, BODY, headers), { recordings: { dir, mode, ignore } }))
    return { server, url, play, ask, files, text: () => readFileSync(files()[0], 'utf8') }
  }

  test('replays, and from then on only for the same headers', async () => {
    const { server, ask } = await setUp()
    for (const _ of [1, 2]) expect(await ask({ 'x-guardrail': 'on' })).toBe('"old"')
    expect(server.seen).toEqual([])
    expect(await ask({}, 'replay')).toBe('unrecorded')
    expect(await ask({ 'x-guardrail': 'off' })).toBe('"new"')
  })

  test('is not written to by a strict replay', async () => {
    const { ask, text } = await setUp()
    const before = text()
    expect([await ask({}, 'replay'), text()]).toEqual(['"old"', before])
  })

  test('is gone once it has been recorded again', async () => {
    const { ask } = await setUp()
    await ask({}, 'record')
    expect(await ask({ 'x-guardrail': 'on' }, 'replay')).toBe('unrecorded')
  })

  test('of a GET replays, and is asked afresh when that is allowed', async () => {
    const { play, url } = await setUp('GET', '')
    expect(said(await play(getter(url), {}, 'replay'))).toBe('"old"')
    expect(said(await play(getter(url)))).toBe('"new"')
  })

  test('in which release 0.2.0 noted the headers answers only those', async () => {
    const { ask, files } = await setUp()
    const [old] = files()
    await ask({ 'x-guardrail': 'on' })
    renameSync(files()[0], old)
    expect(await ask({ 'x-guardrail': 'off' }, 'replay')).toBe('unrecorded')
    expect(await ask({ 'x-guardrail': 'off' }, 'replay', ['x-guardrail'])).toBe('"old"')
    expect(await ask({ 'x-guardrail': 'on' }, 'replay')).toBe('"old"')
  })
})
