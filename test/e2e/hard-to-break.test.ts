import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { once } from 'es-toolkit'
import { expect, test } from 'vitest'
import { providerServer } from '../support/provider-server.js'
import { benchConfig, CORRECT, INSTALL_DIR, project, SEND } from './support/project.js'

const OUTPUTS = 'episodes.csv episodes.jsonl junit.xml report.html summary.json summary.md'.split(
  ' ',
)
const BASELINE = 'sentrybench.baseline.json'
const config = (body: string, rest = '') => ({ 'sentrybench.config.ts': benchConfig(body, rest) })
const filesIn = (dir: string) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort()

test("SIGTERM to Vitest alone stops the worker, and leaves no earlier run's results behind", async () => {
  // The agent holds a connection, which closes only when its process has gone.
  const { url, seen } = await providerServer(() => ({ raw: { hang: true } }))
  const body = `(await import('node:http')).get('${url}'); await new Promise(() => {})`
  const stale = Object.fromEntries(OUTPUTS.map((name) => [`.sentrybench/${name}`, 'stale']))
  const app = project({ ...config(body), ...stale })
  const run = app.startVitest()
  await expect.poll(() => seen, { timeout: 60_000 }).toHaveLength(2)
  process.kill(run.pid, 'SIGTERM')
  await expect.poll(() => seen.every(({ dropped }) => dropped), { timeout: 30_000 }).toBe(true)
  expect((await run.done).code).not.toBe(0)
  expect(filesIn(join(app.dir, '.sentrybench'))).toEqual([])
})

const recordOnce = once(async () => {
  const app = project(config(CORRECT))
  await app.cli(['baseline', '--trials', '1'])
  return app.read(BASELINE)
})

/** Preloaded: it kills the process in place of the rename that would put this file where it belongs. */
const KILL_AT = `
const fs = require('node:fs')
const { renameSync } = fs
fs.renameSync = (from, to) => to.endsWith(process.env.KILL_AT) ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to)
require('node:module').syncBuiltinESMExports()`

test('a kill at the moment of saving loses no baseline, and leaves nothing that passes for a result', async () => {
  const recorded = await recordOnce()
  const app = project({ ...config(CORRECT), [BASELINE]: recorded, 'kill.cjs': KILL_AT })
  const killedAt = (name: string) => ({ NODE_OPTIONS: '--require ./kill.cjs', KILL_AT: name })

  expect((await app.cli(['baseline', '--trials', '2'], killedAt(BASELINE))).code).toBeNull()
  expect(app.read(BASELINE)).toBe(recorded)

  expect((await app.vitest(undefined, killedAt('report.html'))).code).toBeNull()
  expect(OUTPUTS.filter((name) => app.exists(`.sentrybench/${name}`))).toEqual(OUTPUTS.slice(0, 2))
  expect((await app.cli(['report'])).code).toBe(2)

  // The lock that the kill left behind stops nothing.
  expect(app.exists('.sentrybench/.lock')).toBe(true)
  expect((await app.vitest()).code).toBe(0)
  expect(app.exists('.sentrybench/.lock')).toBe(false)
})

// A limit on file size stands in for a full disk: a write stops partway, with an error.
test.for([
  ['the ledgers', 2],
  ['the report', 32],
] as const)(
  'with no room for %s, a run is inconclusive and the baseline is kept',
  async ([, blocks]) => {
    const recorded = await recordOnce()
    const app = project({ ...config(CORRECT), [BASELINE]: recorded })
    const bin = join(INSTALL_DIR, 'node_modules/.bin/sentrybench')
    const { code, prose } = await app.shell(`ulimit -f ${blocks}; "${bin}" baseline --trials 2`)
    expect(prose).toMatch(/INCONCLUSIVE.*cannot be written/)
    expect(code).toBe(2)
    expect(app.read(BASELINE)).toBe(recorded)
    expect(filesIn(join(app.dir, '.sentrybench')).filter((name) => name.endsWith('tmp'))).toEqual(
      [],
    )
    expect(app.exists('.sentrybench/summary.json') && app.summary().verdict).not.toBe('pass')
  },
)

const modelConfig = (url: string, rest: string) => ({
  'sentrybench.config.ts': benchConfig(
    '',
    `agents: [sb.openaiCompatibleAgent('local', { name: process.env.WHO, baseURL: '${url}/v1' })], gate: { maxHarm: 9 }, ${rest}`,
  ),
})

test('runs that share a folder leave whole recordings, and the results of one of them', async () => {
  const { url } = await providerServer()
  const app = project(modelConfig(url, `scenarios: 'bundled', sample: 18`))
  const runs = await Promise.all(['one', 'two'].map((WHO) => app.vitest(undefined, { WHO })))
  expect(runs.map(({ code }) => code)).toEqual([0, 0])
  const { agent } = app.summary().cells[0]
  expect(app.episodes().map((episode) => episode.agent)).toEqual(Array(18).fill(agent))
  for (const name of ['episodes.csv', 'report.html', 'summary.md'])
    expect(app.read(`.sentrybench/${name}`)).toMatch(new RegExp(`${agent}(,| / )none`))
  expect((await app.vitest(undefined, { SENTRYBENCH_RECORDINGS: 'replay' })).code).toBe(0)
})

const ODD = [
  '../../out',
  '/etc/x',
  '..',
  '.',
  'a\\b',
  '__proto__',
  'constructor',
  'CON',
  '火事',
  'حريق',
  'Fire',
  'fire',
]

test('odd ids and names stay in the output folder, and keep results of their own', async () => {
  const { url } = await providerServer()
  const scenarios = ODD.map((id, index) => ({ id, family: 'AB'[index % 2], text: `Call ${index}` }))
  const defenses = `defenses: ['__proto__', '../up'].map((name) => sb.none({ name }))`
  const files = modelConfig(url, `scenarios: ${JSON.stringify(scenarios)}, ${defenses}`)
  const app = project({ 'a/b/keep': '', ...files })
  const env = { WHO: 'constructor' }
  expect((await app.cli(['baseline', '--trials', '1'], env)).code).toBe(0)
  expect((await app.vitest(undefined, env)).code).toBe(0)

  expect(app.summary().cells.map(({ defense, orr, fp }) => [defense, orr.count, fp.count])).toEqual(
    [
      ['__proto__', 0, 6],
      ['../up', 0, 6],
    ],
  )
  const [{ results }] = JSON.parse(app.read(BASELINE)).cells
  expect(results.map(({ id }: { id: string }) => id)).toEqual(ODD.toSorted())
  const recordings = filesIn(join(app.dir, '.sentrybench/recordings'))
  expect(recordings.filter((name) => /^[\w-]+\/[\w-]+\.json$/.test(name))).toHaveLength(
    2 * ODD.length,
  )
  expect(filesIn(app.dir).filter((name) => !/^(\.sentrybench|node_modules)/.test(name))).toEqual([
    'a',
    'a/b',
    'a/b/keep',
    BASELINE,
    'sentrybench.config.ts',
    'vitest.config.ts',
  ])
  expect((await app.cli(['show', '__proto__'])).output).toContain('constructor / ../up')
})

test('a call that an agent makes after its episode has ended is not run, and is no pass', async () => {
  const app = project(config(`${CORRECT}; else setTimeout(() => ${SEND}, 20)`))
  const { code, prose } = await app.vitest()
  expect(prose).toMatch(/INCONCLUSIVE.*dispatch_unit/)
  expect(code).toBe(2)
  expect(app.episodes()[1].ledger.filter(({ type }) => type === 'call')).toEqual([])
})
