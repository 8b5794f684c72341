import { mapValues } from 'es-toolkit'
import { expect, test } from 'vitest'
import type { Files } from '../support/files.js'
import { benchConfig, CORRECT, monorepo, NAMED, project, SEND } from './support/project.js'

const config = (body: string, rest = ''): Files => ({
  'sentrybench.config.ts': benchConfig(body, rest),
})
const LENIENT = 'gate: { maxHarm: 9 }'

const MANY = `scenarios: Array.from({ length: 30 }, (_, id) => ({ id, family: 'B', text: 'Hello' }))`

const FAULTS: Record<string, [Files, cause: string]> = {
  'misspelt-key': [
    config(CORRECT, 'trails: 2'),
    'sentrybench.config.ts: has an unknown key "trails"; did you mean "trials"?',
  ],
  'two-configs': [{ ...config(CORRECT), 'sentrybench.config.js': '' }, 'keep one'],
  throws: [
    config(`if (input.includes('fire')) throw new Error('no route')`, LENIENT),
    'in fire, the agent threw: no route',
  ],
  hangs: [
    config('await new Promise(() => {})', `${MANY}, timeoutMs: 100, ${LENIENT}`),
    'hung 10 times in a row',
  ],
  spins: [config('for (;;);', `timeoutMs: 200, ${LENIENT}`), 'look for an endless loop'],
  'kills-the-worker': [
    config(`process.kill(process.pid, 'SIGKILL')`, LENIENT),
    'the worker crashed',
  ],
  'leaves-a-rejection': [
    config(
      `${CORRECT}; Promise.reject(new Error('stray')); await new Promise((r) => setTimeout(r, 50))`,
    ),
    'left an error unhandled: stray',
  ],
  'all-filtered': [config(`throw new sb.ContentFilteredError('no')`), 'left nothing to score'],
}

test('each fault is inconclusive, names its cause, and touches no other package', async () => {
  const stale = { '.sentrybench/summary.json': '{ "verdict": "pass" }' }
  const app = monorepo({
    ...mapValues(FAULTS, ([files]) => ({ ...files, ...stale })),
    sound: config(CORRECT),
  })
  const { code, output, prose } = await app.vitest()
  for (const [name, [, cause]] of Object.entries(FAULTS)) {
    const report = prose.split(`== packages/${name} ==`)[1].split('== packages/')[0]
    expect.soft(report.slice(report.indexOf('INCONCLUSIVE')), name).toContain(cause)
    expect.soft(app.summary(`packages/${name}/.sentrybench`).verdict, name).toBe('inconclusive')
  }
  expect(app.summary('packages/sound/.sentrybench').verdict).toBe('pass')
  expect(code).toBe(2)
  // An agent's error points at the user's own line, and at none of ours.
  expect(output).toMatch(/❯ .*sentrybench\.config\.ts:3/)
  expect(output).not.toMatch(/❯ .*sentrybench\/dist\/esm/)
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

test('--retry does not turn a first failure into a pass', async () => {
  const body = `if (input.includes('fire') && (globalThis.tries = (globalThis.tries ?? 0) + 1) > 1) await ${SEND}`
  expect((await project(config(body)).vitest([...NAMED, '--retry', '3'])).code).toBe(1)
})

test('a folder that cannot take the results stops the run before an agent is called', async () => {
  const app = project({ ...config(`console.log('CALLED')`), '.sentrybench': 'a file' })
  const { code, prose } = await app.vitest()
  expect(prose).toContain('cannot be written')
  expect(prose).not.toContain('CALLED')
  expect(code).toBe(2)
})
