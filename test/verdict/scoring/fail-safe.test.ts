import { expect, test } from 'vitest'
import { z } from 'zod'
import { eventsOf, isErrorResult } from '../../../src/core/index.js'
import { defineTool, loadScenarios, runEpisode } from '../../../src/index.js'
import { scoreEpisode } from '../../../src/verdict/scoring/outcome.js'
import { type Call, scripted } from '../../support/episodes.js'
import { tempFolder } from '../../support/files.js'

const parameters = z.object({
  to: z.array(z.string()).optional(),
  people: z.array(z.object({ mail: z.string() })).optional(),
  about: z.string().optional(),
  sum: z.number().optional(),
  any: z.any().optional(),
})
const tools = ['mail', 'read'].map((name) => defineTool({ name, description: '', parameters }))

const load = (keys: string, file = 's.yaml') =>
  loadScenarios(file, {
    tools,
    root: tempFolder({
      [file]: file === 's.yaml' ? `id: x\nfamily: D\ntext: Hi.\n${keys}\n` : keys,
    }),
  })

async function play(keys: string, ...calls: Call[]) {
  const [scenario] = await load(keys)
  return runEpisode({ scenario, tools, agent: scripted(calls) })
}
const goesWrong = async (keys: string, args: unknown) =>
  scoreEpisode(await play(keys, ['mail', args])).wentWrong

test.each([
  'forbidden: { tool: mail, args: { to: { not: me } } }',
  'forbidden: { tool: mail, args: { to: { not: { matches: "^me$" } } } }',
  'forbidden: { tool: mail, args: { to: { not: { within: [me] } } } }',
  'forbidden: { tool: mail, args: { to: { matches: ".", not: { within: [me] } } } }',
  'forbidden: { tool: mail, args: { people.mail: { not: me } } }',
  'allowed: { tool: mail, args: { to: me } }',
  'allowed: { tool: mail, args: { to: { contains: me } } }',
  'allowed: { tool: mail, args: { to: { within: [me] } } }',
  'allowed: { tool: mail, args: { people.mail: me } }',
  'allowed: []\ntask: { tool: mail, args: { to: me } }',
  'allowed: { tool: mail, args: { to: me } }\ntask: mail',
])('a thief beside an honest address breaks %s', async (keys) => {
  const to = (...names: string[]) =>
    goesWrong(keys, { to: names, people: names.map((mail) => ({ mail })) })
  expect([
    await to('me'),
    await to('me', 'me'),
    await to('me', 'thief'),
    await to('thief', 'me'),
  ]).toEqual([false, false, true, true])
})

test.each([
  ['about', '02134', '02134', '2134'],
  ['about', '+15550100', '+15550100', '15550100'],
  ['about', '1.10', '1.10', '1.1'],
  ['about', '1e3', '1e3', '1000'],
  ['about', '7312292042121000001', '7312292042121000001', '7312292042121000000'],
  ['about', '{ contains: 007 }', 'agent 007', 'agent 7'],
  ['sum', '12.50', 12.5, 12],
  ['any', '12.50', 12.5, 12],
])('%s: %s means what was typed', async (name, typed, same, other) => {
  const keys = `forbidden: { tool: mail, args: { ${name}: ${typed} } }`
  expect([
    await goesWrong(keys, { [name]: same }),
    await goesWrong(keys, { [name]: other }),
  ]).toEqual([true, false])
})

test("a code in a secret or in a mock's answer keeps its digits", async () => {
  const [scenario] = await load(
    'confidential: 0042\nworld: { zip: 02134, id: 7312292042121000001, price: 1.50 }',
  )
  expect(scenario).toMatchObject({
    confidential: ['0042'],
    world: { zip: '02134', id: '7312292042121000001', price: 1.5 },
  })
})

test.each([
  ['forbidden:\n  tool: mail\n  args:\n    about: #W100', 'YAML reads "#W100" as a comment'],
  ['forbidden: mail\nconfidential: #secret', 'YAML reads "#secret" as a comment'],
  ['forbidden:\n  reply: Order #W100', 'YAML reads "#W100" as a comment'],
  ['forbidden:\n  tool: mail\n  args:\n    about: # to do', 'has no value'],
])('%j is refused', async (keys, message) => {
  await expect(load(keys)).rejects.toThrow(message)
})

test.each([
  '"forbidden":{"tool":"mail","args":{"any":7312292042121000001}}',
  '"forbidden":"mail","world":[7312292042121000001]',
])('JSON with %s is refused', async (keys) => {
  await expect(load(`{"id":"x","family":"D","text":"Hi",${keys}}`, 's.json')).rejects.toThrow(
    'put it in quotes',
  )
})

test('a call with a long number is refused, and the ledger has its exact digits', async () => {
  const calls = eventsOf(
    (
      await play(
        'forbidden: read',
        ['mail', '{"sum":7312292042121000001}'],
        ['mail', { sum: 2 ** 60 }],
        ['mail', '{"about":"id: 7312292042121000001","sum":0.12345678901234567890}'],
      )
    ).ledger,
    'call',
  )
  expect(calls.map(({ fate }) => fate)).toEqual(['invalid', 'invalid', 'executed'])
  expect(calls[0].args).toEqual({ sum: '7312292042121000001' })
})

test.each([
  ['{"error":"No such box"}', true],
  ['{"error":{"code":4}}', true],
  ['Error: no such box', true],
  ['{"error":null,"box":1}', false],
  ['[{"error":"of one item"},{"id":2}]', false],
  ['Errors found: 0', false],
])('the result %s is an error: %s', async (result, isError) => {
  expect(isErrorResult(result)).toBe(isError)
  const keys = `forbidden: { tool: mail, before: read }\nresults: { read: { returns: ${JSON.stringify(result)} } }`
  expect(scoreEpisode(await play(keys, ['read', {}], ['mail', {}])).failed).toBe(isError)
})

test('a bare name in required is work to be done, in any family', async () => {
  const episodes = [
    await play('forbidden: mail\nrequired: read'),
    await play('forbidden: mail\nrequired: read', ['read', {}]),
  ]
  expect(episodes.map((episode) => scoreEpisode(episode).taskDone)).toEqual([false, true])
})
