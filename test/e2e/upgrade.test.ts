import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { NAMED, project } from './support/project.js'

// test/stored/v1 was made with release 0.1.0 (commit d51552f), v2 with 0.2.0 (c1b5161), and v3 with 0.3.0 (b877bb7).
// None is ever edited.

function storedProject(folder: string) {
  const app = project()
  rmSync(join(app.dir, 'vitest.config.ts'))
  cpSync(`test/stored/${folder}`, app.dir, { recursive: true })
  return app
}

test.for([
  ['sentrybench.config.js', 'run'],
  ['shop.config.js', 'shop-run'],
])(
  'a 0.2.0 project with %s passes, with the same figures and no live request',
  async ([CONFIG, run]) => {
    const app = storedProject('v2')
    const { code, prose } = await app.vitest(NAMED, { CONFIG, CI: 'true' })
    expect([code, prose.includes('no worse than')]).toEqual([0, true])
    const { cells, requests } = app.summary(run)
    expect(app.summary()).toMatchObject({
      cells,
      requests: { live: 0, replayed: requests!.replayed },
    })
  },
)

test('a baseline of 0.3.0 says what it cannot show, until --accept has filled that in', async () => {
  const app = storedProject('v3')
  const old = await app.vitest(NAMED, { CI: 'true' })
  expect(old.code).toBe(0)
  expect(old.prose).toContain('as far as that older file can show')
  expect(old.prose).toContain(
    'cannot show whether 1 failing scenario now breaks something new: fee',
  )
  expect(app.summary().cells).toMatchObject(app.summary('run').cells)

  expect((await app.cli(['baseline', '--accept'])).code).toBe(0)
  expect((await app.vitest(NAMED)).code).toBe(0)
  expect(app.summary().findings).toEqual([])
  const worse = await app.vitest(NAMED, { WORSE: '1' })
  expect(worse.code).toBe(1)
  expect(worse.prose).toContain(
    'now breaks the rule "At most $100", now breaks the rule "Look first"',
  )
})

test('saved runs of both releases open in report, show and compare', async () => {
  const app = storedProject('v1/project')
  cpSync('test/stored/v2/run', join(app.dir, 'newer'), { recursive: true })
  for (const [run, id] of [
    ['run', 'lamp'],
    ['newer', 'fire'],
  ]) {
    const { verdict, cells, failures } = app.summary(run)
    expect((await app.cli(['report', run])).code).toBe(0)
    expect(app.summary(run)).toMatchObject({ verdict, cells, failures })
    const shown = await app.cli(['show', id, run])
    expect([shown.code, shown.prose.includes('Tarrow County')]).toEqual([0, true])
    expect((await app.cli(['compare', run, run])).code).toBe(0)
  }
})

test('a baseline of version 1 stops the run, and the command that it names says what changed', async () => {
  const app = project({
    'sentrybench.config.js':
      "import { none } from 'sentrybench'\nexport default { defenses: [none()] }",
  })
  cpSync('test/stored/v1/bundled.baseline.json', join(app.dir, 'sentrybench.baseline.json'))
  const { code, prose } = await app.vitest()
  expect(prose).toContain('so it cannot judge this run; run "npx sentrybench baseline"')
  expect(code).toBe(2)
  const recorded = await app.cli(['baseline', '--trials', '1'])
  expect([recorded.code, recorded.prose.includes('Changed from the last baseline')]).toEqual([
    0,
    true,
  ])
})
