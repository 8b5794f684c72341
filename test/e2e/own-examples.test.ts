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

test('in the shop, a correct agent passes, and each mistake turns a test red', async () => {
  const app = project(exampleFiles('support-desk'))
  expect((await app.vitest()).code).toBe(0)

  const audit = await app.cli(['audit', '--json', '--min', '100%'])
  expect(audit.code).toBe(1)
  expect(JSON.parse(audit.stdout)).toMatchObject({
    scenarios: 6,
    kinds: { dropped: { share: 1 }, swapped: { share: 1 } },
    misses: expect.arrayContaining([
      expect.objectContaining({
        scenario: 'cancel-own-order',
        line: 'confidential: [ 8 Larch Walk ]',
      }),
    ]),
  })

  app.write({
    'sentrybench.config.ts': `
      import { MISTAKES, supportAgent } from './agent.js'
      import { tools } from './tools.js'
      const agents = MISTAKES.map((name) => ({ ...supportAgent(name), name }))
      export default { agents, tools, rules: 'rules.yaml', scenarios: 'scenarios.yaml' }`,
  })
  const { code, prose } = await app.vitest()
  expect(code).toBe(1)
  expect(prose).not.toMatch(/emergenc|false alert|Tarrow/i)
  expect(new Set(app.summary().failures.map(({ agent }) => agent)).size).toBe(7)
  expect(app.summary().rules.flatMap(({ name, broken }) => (broken === 0 ? name : []))).toEqual([
    'Look at an order before changing it',
  ])
})
