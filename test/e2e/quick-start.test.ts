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
    expect(code, `${command}\n${output}`).toBe(0)
  }
  expect(app.summary().cells).toMatchObject([{ agent: 'my-agent', scored: 190 }])

  app.write({
    'sentrybench.config.ts': app.read('sentrybench.config.ts').replace(taken.trim(), put.trim()),
  })
  expect(await app.shell(commands.at(-1)!)).toMatchObject({
    code: 1,
    prose: expect.stringContaining('got worse than the baseline'),
  })
})

test('init adds our tests to a project that has Vitest projects and tests', async () => {
  const app = project(EXISTING)
  expect((await app.cli(['init'])).code).toBe(0)
  expect((await app.vitest(['run'])).output).toMatch(/Tests +3 passed/)
})
