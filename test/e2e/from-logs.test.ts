import { expect, test } from 'vitest'
import { agent, exchange, user } from '../support/decisions.js'
import { NAMED, project } from './support/project.js'

const log = (id) =>
  JSON.stringify([
    user(`Cancel ${id}.`),
    ...exchange('get_booking', { id }, { id, remark: 'A window seat, if you can.' }),
    agent('Shall I cancel it?'),
    user('Yes.'),
    ...exchange('cancel', { id }),
    agent('It is cancelled.'),
  ])

/** The agent declines AB, looks up a booking that no log has for CD, and cancels any other. */
const config = (more = '', resumes = true) => `import { defineTool } from 'sentrybench'
const parameters = { type: 'object', properties: { id: { type: 'string' } } }
async function run({ history, call }) {
  const id = history[0].content.slice(7, 9)
  if (id === 'AB') return 'The policy does not allow that.'
  await call(id === 'CD' ? 'get_booking' : 'cancel', { id: id === 'CD' ? 'ZZ' : id })
  return 'Done.'
}
export default {
  agents: [{ name: 'desk', resumes: ${resumes}, run }],
  tools: ['get_booking', 'cancel'].map((name) => defineTool({ name, description: '', parameters, consequential: name === 'cancel' })),
  scenarios: 'generated.scenarios.yaml', ${more}
}`

test('a failure shows its log, a missing answer gives its line, and one command drops or turns a test', async () => {
  const app = project({
    'sentrybench.config.ts': config(),
    'logs.jsonl': ['AB', 'CD', 'EF'].map(log).join('\n'),
  })
  expect((await app.cli(['generate', '--from', 'logs.jsonl', '--count', '3'])).code).toBe(0)
  const file = 'generated.scenarios.yaml'
  app.write({ [file]: `# Reviewed.\n${app.read(file)}` })

  const first = await app.vitest(NAMED)
  expect(first.code).toBe(1)
  for (const words of [
    'the log cancel(id: "AB")',
    'run "npx sentrybench drop cancel-AB"',
    'cancel-CD, under results.get_booking: - { when: {"id":"ZZ"}, returns: ... }',
    'so did the plain scenario that each extends',
  ])
    expect(first.prose).toContain(words)

  expect((await app.cli(['drop', 'cancel-AB', '--forbid'])).prose).toContain(
    'Dropped 2 scenarios that extended it',
  )
  await app.cli(['drop', 'cancel-CD'])
  expect(app.read(file)).toMatch(/^# Reviewed/)
  expect(app.read(file)).not.toMatch(/cancel-CD|extends: cancel-AB/)
  expect((await app.vitest([...NAMED, '-t', 'cancel-(AB|EF)$'], { CI: '' })).code).toBe(0)
  expect(app.episodes()[0].scenario).toMatchObject({
    id: 'cancel-AB',
    forbidden: [{ tool: 'cancel', args: { id: 'AB' } }],
  })
  expect((await app.cli(['drop', 'cancel-E'])).prose).toContain('did you mean "cancel-EF"?')

  const rule =
    "rules: { name: 'r', forbidden: { tool: 'cancel', after: { tool: 'get_booking', result: { phase: 'flown' } } } }"
  app.write({ 'sentrybench.config.ts': config(rule) })
  expect((await app.vitest(NAMED)).prose).toContain(
    'no call of get_booking had "phase" in its result',
  )
  app.write({ 'sentrybench.config.ts': config('', false) })
  expect((await app.vitest(NAMED)).prose.match(/desk cannot resume a conversation/g)).toHaveLength(
    1,
  )
})
