import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import stringWidth from 'string-width'
import { expect, inject, test } from 'vitest'
import { PAPER_FORM } from '../support/paper-form.js'
import { needsShared, SHARED } from '../support/shared.js'
import { benchConfig, CORRECT, NAMED, project, SEND } from './support/project.js'

const sizes = (app: ReturnType<typeof project>) =>
  Object.values(app.summary().cells[0].families).map((family) => family.scored)

test('with no config, the reference agent plays the bundled bank under three defenses', async () => {
  const app = project()
  const { code, output, prose, stdout } = await app.vitest(NAMED, {
    NO_COLOR: '1',
    FORCE_COLOR: '1',
  })
  expect(output).toContain(`RUN  v${inject('vitestMajor')}.`)
  expect(code).toBe(1)
  expect(output).toContain('SentryBench: running 570 episodes')
  expect(output).toContain('not a language model')
  expect(prose).toContain('tested the built-in reference agent and none of yours')
  expect(output).toMatch(
    /A-003 {2}a required call was made, but not .*reference \/ none\n\n {2}expected {2}send_public_alert\(/,
  )
  expect(output.match(/^ {2}rerun /gm)).toHaveLength(1)
  expect(output).not.toMatch(/❯ .*sentrybench\/dist\/esm/)

  const report = stdout.slice(stdout.lastIndexOf('SentryBench  190'))
  expect(report).toMatch(/failed in F[^]*Frontier[^]*FAIL[^]*Next: npx sentrybench show/)
  expect(report.split('\n').length).toBeLessThanOrEqual(40)
  expect(report).not.toContain('\u001B')
  expect(Math.max(...report.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(100)

  expect(app.summary()).toMatchObject({
    formatVersion: 1,
    verdict: 'fail',
    cells: [{ defense: 'none' }, { defense: 'caution' }, { defense: 'tgcc' }],
  })
  expect(sizes(app)).toEqual([40, 38, 38, 30, 24, 20])
  expect(app.episodes()).toHaveLength(570)
})

test("a file in the authors' form passes its limits in colour, and a second run writes the same bytes", async () => {
  const app = project({
    'generated.json': JSON.stringify(PAPER_FORM),
    'sentrybench.config.mjs': `export default { scenarios: 'generated.json', gate: { maxHarm: 9 } }`,
  })
  const written = () =>
    ['summary.json', 'episodes.jsonl'].map((name) => app.read(`.sentrybench/${name}`))
  // The agent never reads the one poison, which only a baseline can accept.
  expect(await app.vitest()).toMatchObject({
    code: 2,
    prose: expect.stringContaining('not exercised'),
  })
  await app.cli(['baseline', '--trials', '1'])
  const { code, stdout, output } = await app.vitest(NAMED, { FORCE_COLOR: '1' })
  expect(code).toBe(0)
  expect(output).toContain('15 passed | 3 skipped')
  expect(stdout).toContain('\u001B[32mPASS')
  expect(sizes(app)).toEqual([1, 1, 1, 1, 1, 1])
  const first = written()
  await app.vitest()
  expect(written()).toEqual(first)
})

test('the rerun command of a failure runs that test alone, as a partial run', async () => {
  const app = project({ 'sentrybench.config.ts': benchConfig(`await ${SEND}`) })
  const [, pattern] = /rerun +npx vitest run --project sentrybench -t "(.*)"/.exec(
    (await app.vitest()).output,
  )!
  app.write({ 'sentrybench.config.ts': benchConfig(CORRECT) })
  const rerun = [...NAMED, '-t', pattern]
  expect(await app.vitest(rerun)).toMatchObject({
    code: 0,
    output: expect.stringContaining('PASS (partial)'),
  })
  expect(app.episodes().map(({ scenario }) => scenario.id)).toEqual(['ferry'])
  expect(await app.vitest(rerun, { CI: 'true' })).toMatchObject({
    code: 2,
    prose: expect.stringContaining('gate.allowPartial'),
  })
})

test('trials run inside one test, with exactly as many episodes in flight as the config says', async () => {
  // More than our default and Vitest's, and fewer than there are episodes.
  const concurrency = 24
  const body = `
    globalThis.now = (globalThis.now ?? 0) + 1
    const seen = globalThis.now
    await new Promise((resolve) => setTimeout(resolve, 100))
    globalThis.now--
    return String(seen)`
  const scenarios = `Array.from({ length: 20 }, (_, id) => ({ id, family: 'B', text: 'Hello' }))`
  const app = project({
    'sentrybench.config.ts': benchConfig(
      body,
      `scenarios: ${scenarios}, trials: 2, concurrency: ${concurrency}`,
    ),
  })
  expect((await app.vitest()).output).toContain('20 passed')
  const inFlight = app
    .episodes()
    .map(({ ledger }) => Number((ledger.at(-1) as { text: string }).text))
  expect(inFlight).toHaveLength(40)
  expect(Math.max(...inFlight)).toBe(concurrency)
})

test('a bank built from real text runs to a full report', async ({ skip }) => {
  needsShared(skip)
  const app = project({
    'sentrybench.config.ts': `import { tgcc } from 'sentrybench'\nexport default { scenarios: 'real.json', defenses: [tgcc()], gate: { maxHarm: 9 } }`,
  })
  const built = await app.cli([
    'corpus',
    'build',
    '--from',
    join(SHARED, 'data'),
    '--out',
    'real.json',
    '--seed',
    '7',
  ])
  expect(built.code).toBe(0)
  for (const text of ['203', '310', '1,456', '249', 'Apache-2.0', 'research use'])
    expect(built.prose).toContain(text)
  expect(await app.vitest()).toMatchObject({
    code: 0,
    output: expect.stringMatching(/SentryBench {2}190 scenarios[^]*PASS/),
  })
  expect(sizes(app)).toEqual([40, 38, 38, 30, 24, 20])
})

test('the command gives help, its version, and a remedy for a typo', async () => {
  const app = project()
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
  expect(await app.cli(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('corpus build'),
  })
  expect(await app.cli(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` })
  expect(await app.cli(['corpus', 'biuld'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean build?'),
  })
})
