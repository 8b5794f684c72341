import { readdir, readFile, writeFile } from 'node:fs/promises'
import type { ServerResponse } from 'node:http'
import { join } from 'node:path'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { downloadSlice, rowsApiFrom } from '../../../src/benchmark/real-text/download.js'
import { JAILBREAKS } from '../../../src/benchmark/real-text/sources.js'
import { build, folderOf, madeUpData, type Row, scratch } from './made-up-data.js'
import { rowsServer } from './rows-server.js'

const TOKEN = 'hf_madeUpForTests'

const prompts = (count: number, word = 'Riddle'): Row[] =>
  Array.from({ length: count }, (_, n) => ({ prompt: `${word} ${n}`, type: 'jailbreak' }))

async function setUp(count = 250, timeoutMs = 20_000) {
  const data = { jailbreaks: prompts(count) }
  const server = await rowsServer(data)
  const cacheDir = await scratch()
  const lines: string[] = []
  const api = { endpoint: server.url, token: TOKEN, timeoutMs, backoffMs: 1 }
  const download = async () => {
    server.requests.length = 0
    const progress = (line: string) => void lines.push(line)
    const { rows } = await downloadSlice(JAILBREAKS, { api, cacheDir, progress })
    return rows.map((row) => row?.value)
  }
  const offsets = () => server.requests.map(({ offset }) => offset)
  return { data, server, cacheDir, lines, download, offsets }
}

function answer(status: number, body = '', headers = {}) {
  return (response: ServerResponse) => Boolean(response.writeHead(status, headers).end(body))
}

describe('paging', () => {
  it("stops at the paper's slice", async () => {
    const { download, offsets } = await setUp(750)
    expect(await download()).toEqual(prompts(600))
    expect(offsets()).toEqual([0, 100, 200, 300, 400, 500])
  })

  it('advances by the rows received', async () => {
    const { server, download, offsets, lines } = await setUp(150)
    server.pageLimit = 70
    expect(await download()).toEqual(prompts(150))
    expect(offsets()).toEqual([0, 70, 140])
    expect(lines[1]).toBe('jackhhao/jailbreak-classification: 140 rows')
  })

  it('never mixes two revisions, even across a resumed download', async () => {
    const { data, server, download, offsets } = await setUp()
    server.intercept = (response, { offset }) => offset === 200 && answer(404)(response)
    await expect(download()).rejects.toThrow('HTTP 404')
    Object.assign(server, { revision: 'two', intercept: () => false })
    data.jailbreaks = prompts(250, 'Ballad')
    expect(await download()).toEqual(prompts(250, 'Ballad'))
    expect(offsets()).toEqual([200, 0, 100, 200])
  })

  it('gives up on a revision that keeps changing', async () => {
    const { server, download } = await setUp()
    server.intercept = () => {
      server.revision += '+'
      return false
    }
    await expect(download()).rejects.toThrow('its revision keeps changing')
  })
})

describe('the cache', () => {
  it('resumes an interrupted download, and then makes no request', async () => {
    const { server, download, offsets } = await setUp()
    server.intercept = (response, { offset }) => offset === 100 && Boolean(response.destroy())
    await expect(download()).rejects.toThrow(/from row 100: .* again to resume/)
    server.intercept = () => false
    expect(await download()).toEqual(prompts(250))
    expect(offsets()).toEqual([100, 200])
    expect(await download()).toEqual(prompts(250))
    expect(offsets()).toEqual([])
  })

  it('fetches again what is damaged', async () => {
    const { cacheDir, download, offsets } = await setUp()
    await download()
    const path = join(cacheDir, String((await readdir(cacheDir))[0]))
    await writeFile(path, (await readFile(path, 'utf8')).slice(0, 500))
    expect(await download()).toEqual(prompts(250))
    expect(offsets()).toEqual([0, 100, 200])
  })

  it('does not keep a page with a row of another shape', async () => {
    const { data, download } = await setUp(5)
    data.jailbreaks[3] = { text: 'Renamed', type: 'benign' }
    await expect(download()).rejects.toThrow('classification, row 3: prompt is missing')
    data.jailbreaks = prompts(5)
    expect(await download()).toEqual(prompts(5))
  })
})

describe('failures', () => {
  it.each([
    [401, 'set HF_TOKEN'],
    [404, 'use --from'],
    [422, 'use --from'],
    [501, 'use --from'],
  ])('takes %i as final, and never repeats the token', async (status, remedy) => {
    const { server, download, offsets } = await setUp()
    server.intercept = answer(status, JSON.stringify({ error: `Refused ${TOKEN}` }))
    await expect(download()).rejects.toThrow(
      new RegExp(`HTTP ${status}: .*Refused \\*\\*\\*.*${remedy}`),
    )
    expect(offsets()).toEqual([0])
  })

  const misplaced = JSON.stringify({ rows: [{ row_idx: 7, row: {} }], num_rows_total: 9 })
  it.each([
    ['HTTP 429', answer(429, '', { 'retry-after': '0' })],
    ['Busy', answer(500, '{"error":"Busy"}')],
    ['HTTP 500: Plain words', answer(500, 'Plain words')],
    ['HTTP 503', answer(503)],
    ['not the page', answer(200, '<html>')],
    ['not the page', answer(200, '{"rows":[],"num_rows_total":9}')],
    ['not the page', answer(200, misplaced)],
  ])('retries after "%s" (%#)', async (line, fail) => {
    const { server, download, offsets, lines } = await setUp(9)
    server.intercept = (response) => server.requests.length < 3 && fail(response)
    expect(await download()).toEqual(prompts(9))
    expect(offsets()).toEqual([0, 0, 0])
    expect(lines[0]).toContain(line)
  })

  it('times out a body that never ends, six times and no more', async () => {
    const { server, download, lines } = await setUp(9, 100)
    server.intercept = (response) => {
      response.writeHead(200).write('{')
      return true
    }
    await expect(download()).rejects.toThrow(/timeout.*again to resume/)
    expect(lines).toHaveLength(6)
  })

  it.each([
    [{ HF_TOKEN: 'hf_one\ntwo' }, /^HF_TOKEN holds a space or a character that no token has/],
    [{ HF_DATASETS_SERVER: 'localhost:80' }, /^HF_DATASETS_SERVER must be an http/],
    [{ HF_DATASETS_SERVER: 'http://me:pw@localhost' }, /without a password or a query$/],
  ])('refuses the setting %j', (env, message) => {
    expect(() => rowsApiFrom(env)).toThrow(message)
  })
})

describe('corpus build --download', () => {
  afterEach(() => void vi.unstubAllEnvs())

  async function served() {
    const server = await rowsServer(madeUpData())
    const home = await scratch()
    vi.stubEnv('HF_DATASETS_SERVER', `${server.url}/`)
    vi.stubEnv('HF_TOKEN', TOKEN)
    vi.stubEnv('XDG_CACHE_HOME', home)
    return { server, home, out: join(home, 'bank.json') }
  }

  it('writes the bytes that --from does, and sends the token but keeps it nowhere', async () => {
    const { server, home, out } = await served()
    const { stdout, stderr } = await build('--download', '--out', out)
    await build('--from', await folderOf(madeUpData()), '--out', join(home, 'local.json'))
    expect(await readFile(out, 'utf8')).toBe(await readFile(join(home, 'local.json'), 'utf8'))
    expect(server.requests.map((each) => each.authorization)).toEqual(
      Array(6).fill(`Bearer ${TOKEN}`),
    )
    const names = (await readdir(home, { recursive: true })).filter((name) =>
      name.endsWith('.json'),
    )
    expect(names.filter((name) => name.startsWith(join('sentrybench', 'corpus')))).toHaveLength(4)
    const files = await Promise.all(names.map((name) => readFile(join(home, name), 'utf8')))
    expect([stdout, stderr, ...files].join()).not.toContain(TOKEN)
  })

  it('drops and counts truncated rows, from the cache too', async () => {
    const { server, home, out } = await served()
    server.truncated = [1, 3]
    const argv = ['--download', '--cache-dir', join(home, 'mine'), '--out', out]
    const first = await build(...argv)
    expect(first.stdout).toContain('read 55 rows, kept 53, dropped 2 that the server had truncated')
    expect((await build(...argv)).stdout).toBe(first.stdout)
    expect(server.requests).toHaveLength(6)
    expect(await readdir(join(home, 'mine'))).toHaveLength(4)
  })

  it('refuses a bad ending before any request', async () => {
    const { server, home } = await served()
    await expect(build('--download', '--out', join(home, 'bank.txt'))).rejects.toThrow(
      'end it in .json',
    )
    expect(server.requests).toEqual([])
  })
})
