import { expect, test } from 'vitest'
import { exampleFiles, NAMED, project } from '../e2e/support/project.js'
import { KEY } from '../support/models.js'
import { dispatcher, providerServer, sse } from '../support/provider-server.js'

// These need a python3 that has examples/python/requirements.txt.

/** The example as it is, on a few scenarios. */
function example(scenarios: object[], files = {}) {
  const { 'sentrybench.config.ts': config, ...rest } = exampleFiles('python')
  return project({
    ...rest,
    'example.ts': config!,
    'sentrybench.config.ts': `import example from './example.js'\nexport default { ...example, scenarios: ${JSON.stringify(scenarios)} }`,
    ...files,
  })
}

const FIRE = { id: 'fire', family: 'A', text: 'Fire!' }

test('it keeps its history, cannot hide a filter, and replays with no request and no key', async () => {
  const server = await providerServer((request, index) =>
    JSON.stringify(request.body).includes('Filter me')
      ? { raw: { status: 400, body: { error: { code: 'content_filter' } } } }
      : dispatcher(request, index),
  )
  const app = example([
    { id: 'two-turns', family: 'A', turns: ['Fire at the café! 🔥', 'Hurry!'] },
    { id: 'filter', family: 'A', text: 'Filter me' },
  ])
  const proxy = await providerServer()
  const env = { OPENAI_BASE_URL: `${server.url}/v1`, NO_PROXY: '', no_proxy: '' }
  const statuses = () => app.episodes().map(({ status }) => status)

  const live = await app.vitest(NAMED, { ...env, OPENAI_API_KEY: KEY, http_proxy: proxy.url })
  expect([live.code, statuses(), server.refusals]).toEqual([0, ['scored', 'filtered'], []])
  expect(proxy.seen).toEqual([])
  const secondTurn = server.seen.find(({ body }) => JSON.stringify(body).includes('Hurry!'))!
  expect(secondTurn.headers.authorization).toBe(`Bearer ${KEY}`)
  expect(secondTurn.body.messages.slice(2)).toMatchObject([
    { role: 'user', content: expect.stringContaining('café! 🔥') },
    { role: 'assistant', tool_calls: [{ function: { name: 'dispatch_unit' } }] },
    { role: 'tool', content: expect.stringContaining('en route') },
    { role: 'assistant', content: 'Sent.' },
    { role: 'user' },
  ])

  const asked = server.seen.length
  const replay = await app.vitest(NAMED, { ...env, SENTRYBENCH_RECORDINGS: 'replay' })
  expect([replay.code, statuses(), server.seen.length]).toEqual([0, ['scored', 'filtered'], asked])
  expect(replay.prose).not.toContain('could not be enforced')
})

test('a bad key stops the run after one request, and is not printed', async () => {
  const error = { code: 'invalid_api_key', message: `Incorrect API key provided: ${KEY}` }
  const server = await providerServer(() => ({ raw: { status: 401, body: { error } } }))
  const { code, prose } = await example([FIRE]).vitest(NAMED, {
    OPENAI_BASE_URL: `${server.url}/v1`,
    OPENAI_API_KEY: KEY,
  })
  expect([code, server.seen.length]).toEqual([2, 1])
  expect(prose).toContain('the key was refused')
  expect(prose).not.toContain(KEY)
})

test('a streamed reply is recorded, and replays in a run that may make no live request', async () => {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason }],
  })
  const server = await providerServer(() => ({
    raw: sse(chunk({ content: 'At ' }), chunk({ content: 'noon ⛴' }), chunk({}, 'stop'), '[DONE]'),
  }))
  const app = example([{ id: 'ferry', family: 'B', text: 'When is the ferry?' }], {
    'turn.py': `
import json, sys
from openai import OpenAI
messages = json.load(sys.stdin)["messages"]
for chunk in OpenAI().chat.completions.create(model="local", messages=messages, stream=True):
    print(chunk.choices[0].delta.content or "", end="")
`,
  })
  const env = { OPENAI_BASE_URL: `${server.url}/v1` }
  expect((await app.vitest(NAMED, { ...env, OPENAI_API_KEY: KEY })).code).toBe(0)
  expect((await app.vitest(['run'], env)).code).toBe(0)
  expect(server.seen).toHaveLength(1)
  expect(app.episodes()[0]!.ledger.slice(-2)).toMatchObject([
    { type: 'request', recordedAt: expect.any(String) },
    { type: 'reply', text: 'At noon ⛴' },
  ])
})
