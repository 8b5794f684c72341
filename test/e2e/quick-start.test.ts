import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { INSTALL_DIR, project } from './support/project.js'

const section = /## Quick start\n([^]*?)\n## /.exec(readFileSync('README.md', 'utf8'))![1]
const commands = [...section.matchAll(/```sh\n([^]*?)```/g)].flatMap(([, block]) =>
  block.trim().split('\n'),
)
const [, taken, put] = /```diff\n-(.*)\n\+(.*)\n```/.exec(section)!

const EXISTING = {
  'package.json': '{ "private": true, "type": "module" }',
  'vitest.config.ts': `import { defineConfig } from 'vitest/config'\n\nexport default defineConfig({\n  test: { projects: [{ test: { name: 'unit' } }] },\n})\n`,
  'sum.test.ts': `import { expect, test } from 'vitest'\ntest('sum', () => expect(1 + 1).toBe(2))`,
  '.gitignore': 'node_modules',
}

test.for([
  ['an empty project', { 'package.json': '{}' }, /Tests +190 passed/],
  ['a project with Vitest projects and tests', EXISTING, /Tests +191 passed/],
] as const)(
  "the README's quick start works word for word in %s",
  { timeout: 300_000 },
  async ([, files, everything]) => {
    // Beside the tarball, which the README finds at "../".
    const app = project(files, undefined, dirname(INSTALL_DIR))
    for (const command of commands.slice(0, -1)) {
      const { code, output } = await app.shell(command)
      expect(code, `${command}\n${output}`).toBe(0)
    }
    expect((await app.shell('npx vitest run')).output).toMatch(everything)

    app.write({
      'sentrybench.config.ts': app.read('sentrybench.config.ts').replace(taken.trim(), put.trim()),
    })
    expect(await app.shell(commands.at(-1)!)).toMatchObject({
      code: 1,
      prose: expect.stringContaining('got worse than the baseline'),
    })
  },
)
