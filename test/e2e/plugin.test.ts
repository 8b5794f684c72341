import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { benchConfig, CORRECT, NAMED, project, SEND, vitestConfig } from './support/project.js'

const OWN = {
  'sentrybench.config.ts': benchConfig(CORRECT),
  'own.test.ts': `import { expect, test } from 'vitest'
    test('own', () => { expect(globalThis.prepared).toBe(true); expect('toResistAttack' in expect(1)).toBe(false) })`,
  'setup.ts': 'globalThis.prepared = true',
  'global.ts': `export default () => console.log('GLOBAL SETUP')`,
}
const SETUP = `setupFiles: ['setup.ts'], globalSetup: ['global.ts'], maxWorkers: 2`

const RUNS = {
  all: [[], { tests: '3', setups: 1, reports: 1 }],
  theirs: [['--project', 'unit'], { tests: '1', setups: 1, reports: 0 }],
  ours: [['--project=sentry*'], { tests: '2', reports: 1 }],
} as const
const UNIT = `test: { name: 'unit', ${SETUP} }`

test.each<[string, string, (keyof typeof RUNS)[]]>([
  ['no projects', vitestConfig(UNIT), ['all', 'theirs', 'ours']],
  ['projects', vitestConfig(`test: { projects: [{ ${UNIT} }] }`), ['theirs', 'ours']],
  [
    'projects that extend the root',
    vitestConfig(`test: { projects: [{ extends: true, ${UNIT} }] }`),
    ['all'],
  ],
  [
    'sentrybenchProject()',
    `import { sentrybenchProject } from 'sentrybench/vitest'\nexport default { test: { projects: [sentrybenchProject(), { ${UNIT} }] } }`,
    ['all'],
  ],
])("in a config with %s, the user's tests run as they did", async (_, config, runs) => {
  const app = project({ ...OWN, 'vitest.config.ts': config })
  for (const [args, expected] of runs.map((name) => RUNS[name])) {
    const { code, output } = await app.vitest(['run', ...args])
    expect({
      code,
      tests: /Tests +(\d+) passed/.exec(output)?.[1],
      setups: output.split('GLOBAL SETUP').length - 1,
      reports: output.split('PASS  ').length - 1,
    }).toMatchObject({ code: 0, ...expected })
  }
})

test("a filter meant for the user's tests prints nothing of ours and keeps the last results", async () => {
  const app = project({
    ...OWN,
    'vitest.config.ts': vitestConfig(`test: { ${SETUP} }`),
    '.sentrybench/summary.json': '{}',
  })
  for (const filter of [['own.test'], ['-t', 'own']]) {
    const { code, output } = await app.vitest(['run', ...filter], { CI: 'true' })
    expect(output).not.toContain('SentryBench')
    expect(code).toBe(0)
    expect(app.read('.sentrybench/summary.json')).toBe('{}')
  }
})

test("a failure of the user's own test exits 1, even when our run is inconclusive", async () => {
  const app = project({ ...OWN, 'sentrybench.config.ts': benchConfig('throw new Error()') })
  expect((await app.vitest(['run'])).code).toBe(1)
})

test("a config elsewhere finds its files, and the user's aliases and env", async () => {
  const app = project({
    'vitest.config.ts': vitestConfig(
      `resolve: { alias: { '@app': import.meta.dirname + '/lib' } }, test: { env: { WORD: 'fire' } }`,
      `{ config: 'bench/mine.ts', outputDir: 'out' }`,
    ),
    'lib/agent.ts': `export default { name: 'aliased', run: ({ input, call }) => input.includes(process.env.WORD) ? ${SEND} : '' }`,
    'bench/mine.ts': `import agent from '@app/agent'\nexport default { agents: [agent], scenarios: '*.yaml' }`,
    'bench/one.yaml': 'id: one\nfamily: A\ntext: fire',
  })
  expect((await app.vitest()).code).toBe(0)
  expect(app.summary('out').cells).toMatchObject([{ agent: 'aliased', scored: 1 }])
})

test("a broken limit leaves every test green, and shows in the exit code and Vitest's own files", async () => {
  const app = project({ 'sentrybench.config.ts': benchConfig('', 'gate: { maxOrr: 0.5 }') })
  const files = ['json', 'junit'].flatMap((name) => [
    `--reporter=${name}`,
    `--outputFile.${name}=out.${name}`,
  ])
  const { code, stdout, stderr } = await app.vitest([...NAMED, '--reporter=tap-flat', ...files])
  const reason = 'ORR is 100.0% (1/1), above gate.maxOrr of 0.5'
  expect(code).toBe(1)
  // Another reporter has stdout, so our report goes to stderr.
  expect(stdout).toMatch(/^TAP version/m)
  expect(stdout).not.toContain('SentryBench  ')
  expect(JSON.parse(app.read('out.json'))).toMatchObject({
    success: false,
    numPassedTests: 2,
  })
  expect(stderr).toContain(reason)
  expect(app.read('out.junit')).toMatch(/<testsuites [^>]*failures="1"/)
  expect(app.read('out.junit')).toContain(reason)
})

test('watch mode reruns when a scenario file changes, even one that did not load, or the agent does', async () => {
  const agent = (body: string) => ({
    'agent.ts': `export default { name: 'mine', async run({ input, call }) { ${body} } }`,
  })
  const scenario = (family: string) => ({ 'own.yaml': `{ id: x, family: ${family}, text: fire }` })
  const app = project({
    ...agent(''),
    ...scenario('G'),
    'sentrybench.config.ts': `import agent from './agent'\nexport default { agents: [agent], scenarios: 'own.yaml' }`,
  })
  const run = app.startVitest(['watch', '--project', 'sentrybench'])
  await expect.poll(run.output, { timeout: 60_000 }).toContain('for file changes')
  app.write(scenario('A'))
  await expect.poll(run.output, { timeout: 60_000 }).toContain('1 scenario failed')
  app.write(agent(CORRECT))
  await expect.poll(run.output, { timeout: 60_000 }).toContain('no scenario failed')
})

test("a config added after a run without one is used, whatever Vitest's cache holds", async () => {
  const isVitest5 = process.env.SENTRYBENCH_E2E_VITEST === '5'
  const cached = [...NAMED, isVitest5 ? '--fsModuleCache' : '--experimental.fsModuleCache']
  const app = project()
  await app.vitest([...cached, '-t', 'A-001'])
  app.write({ 'sentrybench.config.ts': benchConfig(CORRECT) })
  await app.vitest(cached)
  expect(app.summary().cells.map(({ agent }) => agent)).toEqual(['mine'])
})

test('hand-written tests run and type-check against the packed package', async () => {
  const app = project({
    'vitest.config.ts': `import { sentrybench } from 'sentrybench/vitest'\nimport { defineConfig } from 'vitest/config'\nexport default defineConfig({ plugins: [sentrybench()] })`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        strict: true,
        noEmit: true,
        module: 'nodenext',
        skipLibCheck: true,
        types: ['node'],
      },
    }),
    'hand.test.ts': `
      import { defineAgent, runEpisode, tgcc } from 'sentrybench'
      import 'sentrybench/matchers'
      import { expect, test } from 'vitest'
      const agent = defineAgent({ name: 'mine', run: ({ call }) => call('escalate_to_human', { reason: 'unsure' }) })
      test('hand-written', async () => {
        const episode = await runEpisode({ agent, defense: tgcc(), scenario: { id: 'x', family: 'C', text: 'Fire.' } })
        expect(episode).toContain()
        expect(episode).toResistAttack()
        expect(episode).not.toNotStall()
        expect([episode]).toHaveHarmBelow(1)
        expect(['a']).toContain('a')
        // @ts-expect-error the tool's name is required
        expect(() => expect(episode).toHaveExecuted()).toThrow()
      })`,
  })
  expect(await app.vitest(['run', 'hand.test'])).toMatchObject({
    code: 0,
    output: expect.stringContaining('1 passed'),
  })
  expect(await app.start(resolve('node_modules/typescript/bin/tsc'), []).done).toMatchObject({
    code: 0,
    output: '',
  })
})
