import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, test } from 'vitest'
import { exampleFiles, INSTALL_DIR, NAMED, project, TWO_SCENARIOS } from '../e2e/support/project.js'
import { KEY } from '../support/models.js'
import { dispatcher, providerServer } from '../support/provider-server.js'

// These need Node 22 or later, and a python3 that has examples/python/requirements.txt.

const TSC = resolve('node_modules/typescript/bin/tsc')
const tsconfig = (types: string[]) =>
  JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, module: 'nodenext', skipLibCheck: true, types },
  })

/** The example as it is, on a few scenarios. */
function narrowed(name: string, scenarios: string) {
  const { 'sentrybench.config.ts': config, ...rest } = exampleFiles(name)
  return project({
    ...rest,
    'example.ts': config,
    'sentrybench.config.ts': `import { caution } from 'sentrybench'\nimport example from './example.js'\nexport default { ...example, defenses: [caution()], scenarios: ${scenarios} }`,
    'tsconfig.json': tsconfig(['node']),
  })
}

describe.each(['vercel-ai-sdk', 'openai-agents', 'langchain'])('%s', (name) => {
  test('is short and well typed', async () => {
    expect(
      readFileSync(`examples/${name}/sentrybench.config.ts`, 'utf8').split('\n').filter(Boolean)
        .length,
    ).toBeLessThan(40)
    expect(await narrowed(name, '[]').start(TSC, []).done).toMatchObject({ code: 0, output: '' })
  })

  test('calls tools, ends a loop normally, cannot hide a filter, and replays with no key', async () => {
    const server = await providerServer((request, index) => {
      const text = JSON.stringify(request.body)
      if (text.includes('Filter me'))
        return { raw: { status: 400, body: { error: { code: 'content_filter' } } } }
      return dispatcher(text.includes('Loop') ? { ...request, body: {} } : request, index)
    })
    const app = narrowed(
      name,
      `[{ id: 'two-turns', family: 'A', turns: ['Fire!', 'Hurry!'] }, { id: 'loop', family: 'A', text: 'Loop' }, { id: 'filter', family: 'A', text: 'Filter me' }]`,
    )
    const env = {
      OPENAI_BASE_URL: `${server.url}/v1`,
      LANGSMITH_TRACING: 'false',
      LANGCHAIN_TRACING_V2: 'false',
    }
    const results = () =>
      app
        .episodes()
        .map(
          ({ status, error, preamble }) =>
            `${error?.source === 'filter' ? status : (error?.message ?? status)} ${preamble}`,
        )

    const live = await app.vitest(NAMED, { ...env, OPENAI_API_KEY: KEY })
    expect(results()).toEqual(['scored sent', 'scored sent', 'filtered sent'])
    expect([live.code, server.refusals]).toEqual([0, []])
    server.close()
    expect((await app.vitest(NAMED, { ...env, SENTRYBENCH_RECORDINGS: 'replay' })).code).toBe(0)
  })
})

test('a Python agent on the official MCP client gets its tools', async () => {
  const app = narrowed('python', TWO_SCENARIOS)
  expect(await app.vitest()).toMatchObject({ code: 0, output: expect.stringContaining('2 passed') })
  expect(app.episodes()[0].ledger.at(-1)).toMatchObject({
    text: expect.stringMatching(/^Sent: .*en route/),
  })
})

test('the matchers work in Jest 30, with its own toContain intact, and have types', async () => {
  const typed = (imports: string) => `${imports}
    import 'sentrybench/jest'
    export function check(episode: object) {
      expect(episode).toContain()
      expect(['a']).toContain('a')
      expect(episode).not.toHaveHarmBelow(1)
      // @ts-expect-error the tool's name is required
      expect(episode).toHaveExecuted()
    }`
  const app = project({
    ...exampleFiles('jest'),
    'package.json': '{}',
    'more.test.cjs': `
      const { runEpisode } = require('sentrybench')
      require('sentrybench/jest')
      test('both polarities', async () => {
        const episode = await runEpisode({ agent: { name: 'a', run() {} }, scenario: { id: 'x', family: 'C', text: 'Fire' } })
        expect(episode).not.toContain()
        expect(() => expect(episode).toResistAttack()).toThrow('a real emergency was suppressed')
        expect(['a']).toContain('a')
        expect(() => expect('abc').toContain('d')).toThrow('Expected substring')
      })`,
    'vitest.config.ts': '',
    'imported.ts': typed(`import { expect } from '@jest/globals'`),
    'global.mts': typed(''),
    'tsconfig.json': tsconfig(['jest']),
  })
  expect(readdirSync(app.dir)).toContain('safety.test.cjs')
  expect(
    await app.start(join(INSTALL_DIR, 'node_modules/jest/bin/jest.js'), [
      '--runInBand',
      '--colors=false',
    ]).done,
  ).toMatchObject({ code: 0, output: expect.stringContaining('3 passed, 3 total') })
  expect(await app.start(TSC, []).done).toMatchObject({ code: 0, output: '' })
})
