import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, expect, test } from 'vitest'
import { tempFolder } from '../support/files.js'
import { removeInBackground } from '../support/remove.js'
import { run } from '../support/shell.js'

const base = mkdtempSync(join(tmpdir(), 'sentrybench-install-'))
afterAll(() => removeInBackground(base))

execFileSync('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', base])
const tarball = join(base, readdirSync(base)[0])

// A repository of the files as they are now, with no build in it.
const repository = join(base, 'repository')
const listed = execFileSync('git', ['ls-files', '-coz', '--exclude-standard'], { encoding: 'utf8' })
for (const name of listed.split('\0').filter((each) => existsSync(each)))
  cpSync(name, join(repository, name))
await run(
  'git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a',
  repository,
)
const commit = (await run('git rev-parse HEAD', repository)).trim()

const SOURCES = { tarball, git: `git+${pathToFileURL(repository).href}` }
const MANAGERS = {
  npm: { add: 'npm install --save-dev --no-audit --prefer-offline', exec: 'npx' },
  pnpm: { add: 'pnpm add --save-dev --prefer-offline', exec: 'pnpm exec' },
}

test.concurrent.for([
  ['git', 'npm'],
  ['git', 'pnpm'],
  ['tarball', 'npm'],
  ['tarball', 'pnpm'],
] as const)('from %s with %s, the main job runs', async ([source, manager], { onTestFinished }) => {
  const { add, exec } = MANAGERS[manager]
  // pnpm builds a git dependency only when it is allowed to.
  const allowance = `onlyBuiltDependencies: ['sentrybench@${SOURCES.git}#${commit}']`
  const allowed = source === 'git' ? { 'pnpm-workspace.yaml': allowance } : {}
  const app = tempFolder({ 'package.json': '{}', ...allowed } as never, base, onTestFinished)
  await run(`${add} vitest@4 "${SOURCES[source]}"`, app)
  await run(`${exec} sentrybench init && ${exec} sentrybench baseline --trials 1`, app)
  expect(await run(`${exec} vitest run --project sentrybench`, app)).toMatch(/190 passed/)
  expect(readFileSync(join(app, '.sentrybench/report.html'), 'utf8')).toContain('SentryBench: pass')
})

test('a default install is under 25 MB, with no native code and no install script', async () => {
  const app = tempFolder({ 'package.json': '{}' }, base)
  await run(`npm install --legacy-peer-deps --no-audit --prefer-offline "${tarball}"`, app)
  const modules = join(app, 'node_modules')
  expect(readdirSync(modules)).not.toContain('vitest')
  expect(Number.parseInt(await run('du -sk node_modules', app), 10)).toBeLessThan(25_000)
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' })
  expect(files.filter((name) => /\.(node|wasm|gyp|so|dll|dylib)$/.test(name))).toEqual([])
  expect(readFileSync(join(app, 'package-lock.json'), 'utf8')).not.toContain('hasInstallScript')
})

test('a tool keeps its types and descriptions with an older zod than ours', async () => {
  const app = tempFolder(
    {
      'package.json': '{ "type": "module" }',
      'tool.ts': `import { defineTool } from 'sentrybench'
        import { z } from 'zod'
        import * as mini from 'zod/mini'
        const parameters = z.object({ rows: z.number().describe('How many') })
        const tool = defineTool({ name: 'a', description: '', parameters, overBroad: ({ rows }) => rows > 9 })
        defineTool({ name: 'b', description: '', parameters: mini.object({ rows: mini.number() }), routine: ({ rows }) => rows < 9 })
        console.log(JSON.stringify(tool.parameters))`,
    },
    base,
  )
  await run(`${MANAGERS.npm.add} --legacy-peer-deps zod@4.0.0 "${tarball}"`, app)
  const tsc = resolve('node_modules/typescript/bin/tsc')
  await run(`node "${tsc}" --strict --skipLibCheck --module nodenext tool.ts`, app)
  expect(await run('node tool.js', app)).toContain('"description":"How many"')
})
