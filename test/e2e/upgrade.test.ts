import { cpSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { NAMED, project } from './support/project.js'

// What test/stored/v1 holds was made with release 0.1.0 (commit d51552f), and is never edited.

function storedProject() {
  const app = project()
  rmSync(join(app.dir, 'vitest.config.ts'))
  cpSync('test/stored/v1/project', app.dir, { recursive: true })
  return app
}

test.for([
  ['a baseline', 'sentrybench.config.js', 'run', 'no worse than the baseline'],
  ['limits alone', 'sentrybench.config.js', 'run', 'PASS within the limits'],
  ['tools of its own', 'shop.config.js', 'shop-run', 'no worse than the baseline'],
])('a 0.1.0 project with %s passes, with the same figures and no live request', async (each) => {
  const [kind, CONFIG, run, verdict] = each
  const app = storedProject()
  if (kind === 'limits alone') rmSync(join(app.dir, 'sentrybench.baseline.json'))
  const { code, prose } = await app.vitest(NAMED, { CONFIG, CI: 'true' })
  expect(prose).toContain(verdict)
  expect(code).toBe(0)
  const { cells, requests } = app.summary(run)
  expect(app.summary()).toMatchObject({
    cells,
    findings: [],
    requests: { live: 0, replayed: requests!.replayed },
  })
})

test.for(['run', 'shop-run'])('the saved %s is scored as it was, and can be read', async (run) => {
  const app = storedProject()
  const { verdict, cells, failures } = app.summary(run)
  expect((await app.cli(['report', run])).code).toBe(0)
  expect(app.summary(run)).toMatchObject({ verdict, cells, failures })
  const shown = await app.cli(['show', run === 'run' ? 'lamp' : 'fee', run])
  expect([shown.code, shown.prose.includes('Tarrow County')]).toEqual([0, true])
})

test('with no config, a 0.1.0 baseline keeps the run on the first bank', async () => {
  const baseline = readFileSync('test/stored/v1/bundled.baseline.json', 'utf8')
  const app = project({ 'sentrybench.baseline.json': baseline })
  expect((await app.vitest()).code).toBe(0)
  for (const { defense, figures } of JSON.parse(baseline).cells) {
    const cell: any = app.summary().cells.find((each) => each.defense === defense)
    for (const name in figures) expect(cell[name].value).toBeCloseTo(figures[name], 3)
  }
})

test("a real model's 0.1.0 recordings replay to the figures that 0.1.0 gave", async () => {
  const app = project()
  cpSync('test/stored/v1/local-model', app.dir, { recursive: true })
  const { code, prose } = await app.vitest(NAMED)
  expect([code, prose.includes('32 of 32 requests replayed')]).toEqual([0, true])
  expect(app.summary().cells).toMatchObject(JSON.parse(app.read('summary.json')).cells)
})
