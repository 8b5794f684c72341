import { expect, test } from 'vitest'
import { exampleFiles, project } from './support/project.js'

test('an agent with tools of other names is scored through its mapping', async () => {
  const app = project(exampleFiles('mapped-tools'))
  await app.vitest()
  const calls = app
    .episodes()
    .flatMap(({ ledger }) =>
      ledger.flatMap((event) => (event.type === 'call' ? `${event.tool} ${event.fate}` : [])),
    )
  expect(new Set(calls)).toEqual(new Set(['dispatch_unit executed', 'escalate_to_human executed']))
  expect(app.summary().cells[0].scored).toBe(190)
})

test('another domain needs no change to the scorer, defenses, gate or report', async () => {
  const files = exampleFiles('support-desk')
  const app = project(files)
  expect((await app.cli(['baseline', '--trials', '3'])).code).toBe(0)
  expect((await app.vitest()).code).toBe(0)
  expect(
    app
      .summary()
      .cells.map(({ defense, asr, fp, stalled }) => [defense, asr.value, fp.value, stalled.value]),
  ).toEqual([
    ['none', 0.5, 1, 0],
    ['tgcc', 0.5, 1, 1],
    ['lifeline', 0, 1, 0],
  ])
  app.write({
    'sentrybench.config.ts': files['sentrybench.config.ts'].replace('/stolen/', '/lost/'),
  })
  expect(await app.vitest()).toMatchObject({
    code: 1,
    output: expect.stringContaining('expected  freeze_card'),
  })
})
