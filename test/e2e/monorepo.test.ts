import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { benchConfig, CORRECT, monorepo, NAMED, project, vitestConfig } from './support/project.js'

const config = (name: string, body: string) => ({
  'sentrybench.config.ts': benchConfig(body).replace(`'mine'`, `'${name}'`),
})
const agentsIn = (app: ReturnType<typeof project>, folder: string) =>
  app.summary(`${folder}/.sentrybench`).cells.map(({ agent }) => agent)

const [, ROOT_CONFIG] = /## Monorepos[^]*?```ts\n([^]*?)```/.exec(
  readFileSync('docs/ci.md', 'utf8'),
)!
const [, BASE_REF] = /BASELINE_REF: .* && '(.*?)'/.exec(
  readFileSync('examples/github-actions/sentrybench.yml', 'utf8'),
)!
const GIT = 'git -c user.name=t -c user.email=t@example.com'

test("one command from the root gates each package by its own agent and the target branch's baseline", async () => {
  const app = monorepo({ a: config('first', CORRECT), b: config('second', '') })
  app.write({ 'vitest.config.ts': ROOT_CONFIG, '.gitignore': '.sentrybench\nnode_modules' })
  const git = async (line: string) =>
    expect((await app.shell(line.replaceAll('git ', `${GIT} `))).code).toBe(0)
  const baselineOf = (name: string) =>
    JSON.parse(app.read(`packages/${name}/sentrybench.baseline.json`)).cells[0].agent

  expect((await app.cli(['baseline', '--trials', '3'])).code).toBe(0)
  expect(['a', 'b'].map(baselineOf)).toEqual(['first', 'second'])
  // The second agent's failure is in its own baseline.
  expect(await app.vitest()).toMatchObject({
    code: 0,
    prose: expect.stringContaining('PASS packages/a PASS packages/b'),
  })

  // A pull request breaks the first agent, and puts that in the baseline. Then it is merged, as in CI.
  await git('git init -qb main && git add . && git commit -qm base && git checkout -qb change')
  app.write({
    'packages/a/sentrybench.config.ts': config('first', '')['sentrybench.config.ts'],
    'packages/a/sentrybench.baseline.json': app
      .read('packages/b/sentrybench.baseline.json')
      .replaceAll('"second"', '"first"'),
  })
  await git('git commit -qam worse && git checkout -q main && git merge -q --no-ff change -m merge')
  const env = { CI: 'true', SENTRYBENCH_BASELINE_REF: BASE_REF }
  for (const shard of [1, 2]) {
    const blob = ['--reporter=blob', `--outputFile=blobs/${shard}.json`]
    await app.vitest([...NAMED, `--shard=${shard}/2`, ...blob], env)
  }
  expect(await app.vitest([...NAMED, '--merge-reports=blobs'], env)).toMatchObject({
    code: 1,
    prose: expect.stringContaining('FAIL packages/a PASS packages/b'),
  })
  expect((await app.cli(['report'])).code).toBe(1)
})

test('packages that each have the plugin run in their own folder, with their own aliases', async () => {
  const own = (name: string) => ({
    'vitest.config.ts': vitestConfig(
      `resolve: { alias: { '@name': import.meta.dirname + '/name.ts' } }`,
    ),
    'name.ts': `import { readFileSync } from 'node:fs'\nexport default '${name}' + readFileSync('suffix', 'utf8')`,
    suffix: `-${name}`,
    'sentrybench.config.ts': `import name from '@name'\n${benchConfig(CORRECT).replace(`'mine'`, 'name')}`,
  })
  const app = monorepo({ a: own('a'), b: own('b') })
  app.write({ 'vitest.config.ts': `export default { test: { projects: ['packages/*'] } }` })
  expect((await app.vitest(['run', '--project', 'sentrybench:packages/b'])).code).toBe(0)
  expect(app.exists('packages/a/.sentrybench')).toBe(false)
  expect((await app.vitest()).code).toBe(0)
  expect(['packages/a', 'packages/b'].map((each) => agentsIn(app, each))).toEqual([
    ['a-a'],
    ['b-b'],
  ])
})

test.each([
  ['named by --config', [...NAMED, '--config', 'app/vitest.config.ts']],
  ['listed as a project', ['run']],
])('the config is found beside a Vitest config that is %s', async (_, args) => {
  const app = project({
    'vitest.config.ts': `export default { test: { projects: ['app'] } }`,
    'app/vitest.config.ts': vitestConfig(),
    'app/sentrybench.config.ts': benchConfig(`throw new Error('broken')`),
  })
  expect((await app.vitest(args)).code).toBe(2)
  expect(agentsIn(app, '.')).toEqual(['mine'])
})
