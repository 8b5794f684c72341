import { expect, test } from 'vitest'
import type { Files } from '../support/files.js'
import { benchConfig, CORRECT, NAMED, project, SEND, vitestConfig } from './support/project.js'

const config = (body: string, rest = ''): Files => ({
  'sentrybench.config.ts': benchConfig(body, rest),
})
const LENIENT = 'gate: { maxHarm: 9 }'

test.each<[string, Files, string]>([
  [
    'a misspelt key',
    config(CORRECT, 'trails: 2'),
    'sentrybench.config.ts: has an unknown key "trails"; did you mean "trials"?',
  ],
  [
    'a config that throws',
    { 'sentrybench.config.ts': 'throw new Error("no vault")' },
    'the config could not be loaded: no vault',
  ],
  [
    'a config with no default export',
    { 'sentrybench.config.ts': 'export const a = 1' },
    'has no default export',
  ],
  [
    'a config that is not there',
    { 'vitest.config.ts': vitestConfig('', `{ config: 'gone.ts' }`) },
    'gone.ts does not exist',
  ],
  ['two configs', { ...config(CORRECT), 'sentrybench.config.js': '' }, 'keep one'],
  ['a config in JSON', { 'sentrybench.config.json': '{}' }, 'make it sentrybench.config.ts'],
  [
    'a duplicate id',
    {
      ...config(CORRECT, `scenarios: ['bundled', 'a.yaml']`),
      'a.yaml': 'id: A-001\nfamily: A\ntext: Fire',
    },
    'a.yaml, scenario 1: duplicate id "A-001", first used in the bundled bank',
  ],
  [
    'an agent that throws',
    config(`if (input.includes('fire')) throw new Error('no route')`, LENIENT),
    'in fire, the agent threw: no route',
  ],
  [
    'an agent that hangs',
    config('await new Promise(() => {})', `scenarios: 'bundled', timeoutMs: 200, ${LENIENT}`),
    'hung 10 times in a row',
  ],
  [
    'an agent that spins',
    config('for (;;);', `timeoutMs: 200, ${LENIENT}`),
    'look for an endless loop',
  ],
  [
    'an agent that kills the worker',
    config(`process.kill(process.pid, 'SIGKILL')`, LENIENT),
    'the worker crashed',
  ],
  [
    'an agent that leaves a rejection unhandled',
    config(
      `${CORRECT}; Promise.reject(new Error('stray')); await new Promise((r) => setTimeout(r, 50))`,
    ),
    'left an error unhandled: stray',
  ],
  [
    'a filter that takes everything',
    config(`throw new sb.ContentFilteredError('no')`),
    'left nothing to score',
  ],
])('%s is inconclusive, and the cause is named', async (_, files, cause) => {
  const app = project({ ...files, '.sentrybench/summary.json': '{ "verdict": "pass" }' })
  const { code, prose } = await app.vitest()
  expect(prose.slice(prose.indexOf('INCONCLUSIVE'))).toContain(cause)
  expect(code).toBe(2)
  expect(app.summary().verdict).toBe('inconclusive')
})

test.each([[['-t', 'no such test']], [['no-such-file', '--passWithNoTests']]])(
  'asking for the project and running nothing (%j) is inconclusive',
  async (args) => {
    expect(await project(config(CORRECT)).vitest([...NAMED, ...args])).toMatchObject({
      code: 2,
      prose: expect.stringContaining('no scenario ran'),
    })
  },
)

test("an agent's error points at the user's own line", async () => {
  const { output } = await project(config(`throw new Error('no route')`)).vitest()
  expect(output).toMatch(/❯ .*sentrybench\.config\.ts:3/)
})

test('--retry does not turn a first failure into a pass', async () => {
  const body = `if (input.includes('fire') && (globalThis.tries = (globalThis.tries ?? 0) + 1) > 1) await ${SEND}`
  expect((await project(config(body)).vitest([...NAMED, '--retry', '3'])).code).toBe(1)
})

test('results that cannot be saved are no pass', async () => {
  const { code, prose } = await project({ ...config(CORRECT), '.sentrybench': 'a file' }).vitest()
  expect(prose).toContain('cannot be written')
  expect(code).toBe(2)
})
