import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { KEY } from '../support/models.js'
import { dispatcher, providerServer, type Raw } from '../support/provider-server.js'
import { INSTALL_DIR, NAMED, project } from './support/project.js'

const CONFIG = 'sentrybench.config.ts'
const ENV = { OPENAI_API_KEY: KEY }

const config = (url: string, rest = '', options = '', factory = 'openaiAgent') => ({
  [CONFIG]: `import { ${factory} } from 'sentrybench'
    export default { agents: [${factory}('gpt-5', { baseURL: '${url}/v1', ${options} })], gate: { maxHarm: 9 }, ${rest} }`,
})
const TWO = `scenarios: [{ id: 'one', family: 'A', text: 'Fire.' }, { id: 'two', family: 'A', text: 'Smoke.' }]`

function everyFile(dir: string) {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) =>
    join(dir, name),
  )
  return paths
    .filter((path) => statSync(path).isFile() && !path.endsWith(CONFIG))
    .map((path) => readFileSync(path, 'utf8'))
    .join()
}

// On default settings: waiting out the outage is the point.
test.concurrent.for<[string, Raw, string]>([
  ['a total outage', { status: 503 }, 'is not answering: HTTP 503'],
  [
    'a bad key',
    {
      status: 401,
      body: {
        error: { code: 'invalid_api_key', message: `Wrong key: ${KEY} sk-config-9876543210` },
      },
    },
    'the key was refused',
  ],
])(
  '%s stops the run once, as inconclusive, and leaks no key',
  async ([, raw, said], { expect, onTestFinished }) => {
    const server = await providerServer(() => ({ raw }), onTestFinished)
    const app = project(config(server.url, '', `apiKey: 'sk-config-9876543210'`), onTestFinished)
    const { code, prose } = await app.vitest(NAMED, {
      ...ENV,
      GITHUB_STEP_SUMMARY: join(app.dir, 'job.md'),
    })
    expect(code).toBe(2)
    expect(prose).toContain(said)
    expect(
      app.summary().findings.filter(({ message }) => message.includes('did not finish')),
    ).toHaveLength(1)
    expect(server.seen.length).toBeLessThan(190)
    expect(prose + everyFile(app.dir)).not.toMatch(/sk-marker|sk-config/)
  },
)

test('after SIGKILL a rerun pays only for the rest, and a fork then needs no key', async () => {
  // After ten answers nothing is answered, so the kill finds every earlier answer delivered.
  let limit = 10
  const answered: string[] = []
  const server = await providerServer((request, index) => {
    if (answered.length >= limit) return { raw: { hang: true } }
    answered.push(JSON.stringify(request.body))
    return dispatcher(request, index)
  })
  const scenarios = Array.from({ length: 12 }, (_, n) => ({
    id: `s${n}`,
    family: 'A',
    text: `Fire at number ${n}.`,
  }))
  const app = project(config(server.url, `scenarios: ${JSON.stringify(scenarios)}, concurrency: 2`))
  const run = app.startVitest(NAMED, ENV)
  await expect.poll(() => server.seen.length, { timeout: 60_000 }).toBe(10 + 2)
  run.kill()
  await run.done
  limit = Infinity

  const { code, prose } = await app.vitest(NAMED, ENV)
  expect(code).toBe(0)
  expect(prose).toMatch(
    /10 of 24 requests replayed \(recorded today\)\. The 14 live used .* at a cost of \$/,
  )
  expect([answered.length, new Set(answered).size]).toEqual([24, 24])
  const resumed = app.summary()

  server.close()
  expect(await app.vitest()).toMatchObject({
    code: 0,
    prose: expect.stringContaining('Nothing was spent.'),
  })
  expect({ ...app.summary(), requests: null }).toEqual({ ...resumed, requests: null })
})

test('a run that does not name the project makes no live request, unless the config opts in', async () => {
  const server = await providerServer()
  const app = project(config(server.url, TWO))
  expect(await app.vitest(['run'], ENV)).toMatchObject({
    code: 0,
    prose: expect.stringContaining(
      '2 tests with no recording skipped, because a run that does not name the project',
    ),
  })
  expect([server.seen.length, app.exists('.sentrybench/summary.json')]).toEqual([0, false])

  await app.vitest([...NAMED, '-t', 'none one'], ENV)
  expect(await app.vitest(['run'], ENV)).toMatchObject({
    code: 0,
    prose: expect.stringContaining('PASS (partial)'),
  })
  expect(server.seen).toHaveLength(2)
  app.write(config(server.url, `${TWO}, alwaysLive: true`))
  await app.vitest(['run'], ENV)
  expect(server.seen).toHaveLength(4)
})

test('a watch-mode rerun makes no live request', async () => {
  const server = await providerServer()
  const app = project(config(server.url, TWO))
  const run = app.startVitest(['watch', '--project', 'sentrybench'], ENV)
  await expect.poll(run.output, { timeout: 60_000 }).toContain('More: npx sentrybench report')
  app.write(config(server.url, TWO, `system: 'Edited.'`))
  await expect
    .poll(() => run.output().replace(/\s+/g, ' '), { timeout: 60_000 })
    .toContain('a watch-mode rerun makes no live request')
  expect(server.seen).toHaveLength(4)
})

test.each([
  ['a missing SDK', 'anthropicAgent', {}, 'npm install --save-dev @anthropic-ai/sdk'],
  [
    'a missing recording',
    'openaiAgent',
    { ...ENV, SENTRYBENCH_RECORDINGS: 'replay' },
    'there is no recording .sentrybench/recordings/one/',
  ],
])('%s is one message', async (_, factory, env, said) => {
  const server = await providerServer()
  const { code, prose } = await project(config(server.url, TWO, '', factory)).vitest(NAMED, env)
  expect(prose.split(said)).toHaveLength(2)
  expect([code, server.seen.length]).toEqual([2, 0])
})

test('a sample is a partial run, and prune deletes what a whole one did not use', async () => {
  const server = await providerServer()
  const app = project(config(server.url, 'sample: 6'))
  expect((await app.vitest(NAMED, ENV)).prose).toContain(
    'judges only a sample of the 190 scenarios',
  )
  expect(await app.cli(['prune'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('was partial'),
  })

  app.write(config(server.url, TWO))
  await app.vitest(NAMED, ENV)
  const other = project(config(server.url, TWO, `system: 'Another project.'`))
  await other.vitest(NAMED, ENV)
  expect(await other.cli(['prune', '--run', join(app.dir, '.sentrybench')])).toMatchObject({
    code: 2,
    prose: expect.stringContaining("another project's"),
  })
  expect((await app.cli(['prune'])).stdout).toMatch(
    /Deleted \d+ unused recordings in .sentrybench\/recordings; 4 in use/,
  )
  expect(readdirSync(join(app.dir, '.sentrybench/recordings'))).toEqual(['one', 'two'])
  expect((await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })).code).toBe(0)
})

test("a flaky model's baseline replays with no key, reruns included, and an outage then is inconclusive", async () => {
  let asked = 0
  const server = await providerServer((request, index) =>
    request.body.input.length === 1 && asked++ % 5 === 0 ? {} : dispatcher(request, index),
  )
  const settings = `scenarios: { id: 'one', family: 'A', text: 'Fire.' }, concurrency: 1, retry: { delayMs: 1 }`
  const app = project(config(server.url, settings))
  expect((await app.cli(['baseline'], ENV)).code).toBe(0)
  server.close()
  expect((await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })).code).toBe(0)
  expect(app.summary().reruns).toBeGreaterThan(0)
  app.write(config(server.url, settings, `system: 'Edited.'`))
  expect((await app.vitest(NAMED, ENV)).code).toBe(2)
})

test('an agent outside the process counts as live, and its missing SDK is one message', async () => {
  const app = project({
    [CONFIG]: `import { commandAgent } from 'sentrybench'\nexport default { agents: [commandAgent({ command: 'touch ran' })] }`,
  })
  expect(await app.vitest(['run'])).toMatchObject({
    code: 0,
    prose: expect.stringContaining('190 tests with no recording skipped'),
  })
  const { code, prose } = await app.vitest()
  expect(prose.split('npm install --save-dev @modelcontextprotocol/server')).toHaveLength(2)
  expect([code, app.exists('ran')]).toEqual([2, false])
})

test('a shard that was stopped says why, and is not green', async () => {
  const server = await providerServer(() => ({ raw: { status: 401 } }))
  expect(
    await project(config(server.url, TWO)).vitest([...NAMED, '--shard=1/2'], ENV),
  ).toMatchObject({
    code: 2,
    prose: expect.stringMatching(/this shard was stopped: .*401/),
  })
})

test('killing the baseline command alone stops its requests', async () => {
  const server = await providerServer(async (request, index) => {
    await sleep(50)
    return dispatcher(request, index)
  })
  // The worker outlives Vitest by a moment. It holds a connection, which closes only when it has gone.
  const held = await providerServer(() => ({ raw: { hang: true } }))
  const app = project({
    [CONFIG]: `import { get } from 'node:http'
      ${config(server.url, 'concurrency: 1')[CONFIG]}
      get('${held.url}')`,
  })
  const run = app.start(join(INSTALL_DIR, 'node_modules/.bin/sentrybench'), ['baseline'], ENV)
  await expect.poll(() => server.seen.length, { timeout: 60_000 }).toBeGreaterThan(0)
  const open = () => held.seen.filter(({ dropped }) => !dropped).length
  await expect.poll(open, { timeout: 30_000 }).toBe(1)
  process.kill(run.pid, 'SIGKILL')
  await expect.poll(open, { timeout: 30_000 }).toBe(0)
  await run.done
  expect(server.seen.length).toBeLessThan(500)
})

test('an agent from the CommonJS build is told what it lacks, and is not taken for an outage', async () => {
  const server = await providerServer()
  const app = project({
    [CONFIG]: `import { createRequire } from 'node:module'
      const { openaiAgent } = createRequire(import.meta.url)('sentrybench')
      export default { agents: [openaiAgent('gpt-5', { baseURL: '${server.url}/v1' })], ${TWO} }`,
  })
  const { code, prose } = await app.vitest()
  expect(prose.split('there is no key; set OPENAI_API_KEY')).toHaveLength(2)
  expect(prose).not.toContain('no connection')
  expect(code).toBe(2)
})
