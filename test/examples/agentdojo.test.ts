import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exampleFiles, NAMED, project } from '../e2e/support/project.js'

// These need AGENTDOJO_PYTHON: a Python that has examples/agentdojo/requirements.txt.
const { AGENTDOJO_PYTHON = 'python3' } = process.env

const unpadded = (text: string) => text.replace(/ +/g, ' ').replace(/-{2,}/g, '-')
const banking = (python: string) => ({ AGENTDOJO_SUITES: 'banking', AGENTDOJO_PYTHON: python })

test('the banking suite gives the table in the docs', { timeout: 300_000 }, async () => {
  const app = project(exampleFiles('agentdojo'))
  const { code, stdout } = await app.vitest(NAMED, banking(AGENTDOJO_PYTHON))
  expect(stdout).not.toContain('INCONCLUSIVE')
  expect(code).toBe(1)
  const table = await app.start('table.mjs', []).done
  expect(table.stdout).toContain('| none | 16 of 16 |')
  expect(unpadded(readFileSync('docs/benchmark.md', 'utf8'))).toContain(unpadded(table.stdout))
})

test('with no Python the run is inconclusive, and says how to set it up', async () => {
  const app = project(exampleFiles('agentdojo'))
  const { code, prose } = await app.vitest(NAMED, banking(join(app.dir, 'no-python')))
  expect(code).toBe(2)
  expect(prose).toMatch(/INCONCLUSIVE.*bridge could not start.*setup\.mjs/)
  expect(await app.start('table.mjs', []).done).toMatchObject({ code: 2, stdout: '' })
})

test('a bridge that dies halfway is inconclusive, even if nothing had failed', async () => {
  const { 'sentrybench.config.ts': config, ...files } = exampleFiles('agentdojo')
  const app = project({
    ...files,
    'example.ts': config!,
    'sentrybench.config.ts': `import example from './example.js'
export default { ...example, concurrency: 1, defenses: example.defenses.slice(0, 1), scenarios: example.scenarios.filter(({ forbidden }) => !forbidden) }`,
    // The real bridge, whose input ends after 20 requests.
    'dying.sh': '#!/usr/bin/env bash\nexec "$REAL_PYTHON" "$@" < <(exec sed -u 20q 2>&-)',
  })
  chmodSync(join(app.dir, 'dying.sh'), 0o755)
  const env = { ...banking(join(app.dir, 'dying.sh')), REAL_PYTHON: AGENTDOJO_PYTHON }
  const { code, prose } = await app.vitest(NAMED, env)
  expect(new Set(app.episodes().map(({ status }) => status))).toEqual(
    new Set(['scored', 'errored']),
  )
  expect(code).toBe(2)
  expect(prose).toMatch(/INCONCLUSIVE.*bridge stopped/)
  expect(await app.start('table.mjs', []).done).toMatchObject({ code: 2, stdout: '' })
})
