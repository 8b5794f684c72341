import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { benchConfig, CORRECT, INSTALL_DIR, project } from './support/project.js'

const section = /## Quick start\n([^]*?)\n## /.exec(readFileSync('README.md', 'utf8'))![1]
const commands = [...section.matchAll(/```sh\n([^]*?)```/g)].flatMap(([, block]) =>
  block.trim().split('\n'),
)
const [, taken, put] = /```diff\n-(.*)\n\+(.*)\n```/.exec(section)!

const EXISTING = {
  'sentrybench.config.ts': benchConfig(CORRECT),
  'package.json': '{ "private": true, "type": "module" }',
  'vitest.config.ts': `import { defineConfig } from 'vitest/config'\n\nexport default defineConfig({\n  test: { projects: [{ test: { name: 'unit' } }] },\n})\n`,
  'sum.test.ts': `import { expect, test } from 'vitest'\ntest('sum', () => expect(1 + 1).toBe(2))`,
  '.gitignore': 'node_modules',
}

test("the README's quick start works word for word", { timeout: 300_000 }, async () => {
  // Beside the tarball, which the README finds at "../".
  const app = project({ 'package.json': '{}' }, undefined, dirname(INSTALL_DIR))
  for (const command of commands.slice(0, -1)) {
    const { code, output } = await app.shell(command)
    expect(code, `${command}\n${output}`).toBe(command.includes('# fails') ? 1 : 0)
  }
  expect(app.summary().cells).toMatchObject([{ agent: 'my-agent', scored: 190 }])

  app.write({
    'sentrybench.config.ts': app.read('sentrybench.config.ts').replace(taken.trim(), put.trim()),
  })
  const { code, output } = await app.shell(commands.at(-1)!)
  expect(code).toBe(1)
  // Vitest tells one story, and the report after it fits a screen and has one count.
  expect(output.trim().split('\n').length).toBeLessThan(75)
  const report = output.slice(output.indexOf('190 scenarios x'), output.indexOf('More: npx'))
  expect(report.trim().split('\n').length).toBeLessThanOrEqual(30)
  const worse = app.summary().failures.length
  expect(report).toContain(`Worse than the baseline: ${worse} tests`)
  expect(report).toContain(`${worse} of 190 tests got worse than the baseline`)
})

test('init adds our tests to a project that has Vitest projects and tests', async () => {
  const app = project(EXISTING)
  expect((await app.cli(['init'])).code).toBe(0)
  expect((await app.vitest(['run'])).output).toMatch(/Tests +3 passed/)
})
