import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { IgnoredParts } from '../../../src/agents/transport/ignore.js'
import { readRequest } from '../../../src/agents/transport/request.js'
import { ADAPTERS, playLive, poster, recorder } from '../../support/models.js'
import { providerServer } from '../../support/provider-server.js'

interface Parts {
  query?: string
  headers?: Record<string, string>
  body?: unknown
}

async function keyOf({ query = '', headers, body = {} }: Parts, ignore: (string | RegExp)[] = []) {
  const sent = typeof body === 'string' || body instanceof FormData ? body : JSON.stringify(body)
  const init = { method: 'POST', headers, body: sent }
  const url = `http://127.0.0.1/v1/chat/completions${query}`
  return (await readRequest(url, init, new IgnoredParts(ignore))).key.hash
}

const isSame = async (left: Parts, right: Parts, ignore?: (string | RegExp)[]) =>
  (await keyOf(left, ignore)) === (await keyOf(right, ignore))

test.each([
  'x-prompt-version',
  'x-amzn-bedrock-guardrailidentifier',
  'x-policy-id',
  'x-guardrail-key',
  'anthropic-version',
  'x-session-id',
])('the header %s is in the key', async (name) => {
  expect(await isSame({ headers: { [name]: '1' } }, { headers: { [name]: '2' } })).toBe(false)
  expect(await isSame({ headers: { [name]: '1' } }, {})).toBe(false)
})

test.each([
  'authorization',
  'helicone-auth',
  'x-amz-security-token',
  'x-amz-date',
  'amz-sdk-invocation-id',
  'openai-organization',
  'cf-access-client-id',
  'user-agent',
  'x-stainless-retry-count',
  'idempotency-key',
  'traceparent',
  'x-ms-client-request-id',
  'content-length',
])('the header %s is not', async (name) => {
  expect(await isSame({ headers: { [name]: '1' } }, {})).toBe(true)
})

test('nor is a bearer token under any name, or a key in the query', async () => {
  expect(await isSame({ headers: { 'x-gateway': 'Bearer 1' }, query: '?key=1' }, {})).toBe(true)
})

/** Two calls, and a result for one of them, in each provider's format. */
const CONVERSATIONS: Record<string, (first: string, second: string, answered: string) => object> = {
  chat: (first, second, answered) => ({
    messages: [
      {
        role: 'assistant',
        tool_calls: [first, second].map((id) => ({ id, function: { name: 'f' } })),
      },
      { role: 'tool', tool_call_id: answered, content: 'x' },
    ],
  }),
  responses: (first, second, answered) => ({
    input: [
      { role: 'assistant', id: `msg_${first}`, content: 'x' },
      ...[first, second].map((id) => ({ id: `fc_${id}`, call_id: id, name: 'f', arguments: '{}' })),
      { type: 'function_call_output', call_id: answered, output: 'x' },
    ],
  }),
  anthropic: (first, second, answered) => ({
    messages: [
      { role: 'assistant', content: [first, second].map((id) => ({ id, name: 'f', input: {} })) },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: answered }] },
    ],
  }),
  gemini: (first, second, answered) => ({
    contents: [
      { parts: [first, second].map((id) => ({ functionCall: { id, name: 'f', args: {} } })) },
      { parts: [{ functionResponse: { id: answered, name: 'f', response: {} } }] },
    ],
  }),
  converse: (first, second, answered) => ({
    messages: [
      {
        content: [first, second].map((id) => ({
          toolUse: { toolUseId: id, name: 'f', input: {} },
        })),
      },
      { content: [{ toolResult: { toolUseId: answered, content: [] } }] },
    ],
  }),
}

test.each(Object.entries(CONVERSATIONS))(
  'in %s, ids matter only for what they pair',
  async (_, make) => {
    const body = make('a', 'b', 'a')
    expect(await isSame({ body }, { body: make('y', 'x', 'y') })).toBe(true)
    expect(await isSame({ body }, { body: make('a', 'b', 'b') })).toBe(false)
  },
)

test.each<[string, (value: string) => unknown]>([
  [
    "in a call's arguments",
    (id) => ({ messages: [{ name: 'f', input: { id, name: 'x', args: 1 } }] }),
  ],
  ['of an item that the provider holds', (id) => ({ input: [{ type: 'item_reference', id }] })],
  ['of a call that the provider holds', (call_id) => ({ input: [{ call_id, output: 'x' }] })],
  ['of a stored prompt', (id) => ({ prompt: { id } })],
  ['too long for a number', (last) => `{"a":"[1234567890123456]","id":1234567890123456789${last}}`],
])('an id %s is in the key', async (_, make) => {
  expect(await isSame({ body: make('1') }, { body: make('2') })).toBe(false)
})

test("a form's random boundary is not in the key, and its fields are", async () => {
  const form = (value: string) => {
    const body = new FormData()
    body.set('text', value)
    return { body }
  }
  expect([await isSame(form('a'), form('a')), await isSame(form('a'), form('b'))]).toEqual([
    true,
    false,
  ])
})

test('two bodies share a key exactly when they differ only in the order of their keys', async () => {
  const name = fc.constantFrom('a', 'b', '', 'a.b', '1"a', '0')
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, 1, null, true, '', '1', 'null', ',', '1"a'),
      fc.array(tie('json'), { maxLength: 2 }),
      fc.dictionary(name, tie('json'), { maxKeys: 2 }),
    ),
  }))
  const inOrder = (value: unknown, direction: number) =>
    JSON.stringify(value, (_, part) =>
      part && typeof part === 'object' && !Array.isArray(part)
        ? Object.fromEntries(
            Object.entries(part).sort(([a], [b]) => (a < b ? direction : -direction)),
          )
        : part,
    )
  const owners = new Map<string, string>()
  for (const value of fc.sample(fc.dictionary(name, json, { maxKeys: 2 }), {
    seed: 1,
    numRuns: 1500,
  })) {
    const body = inOrder(value, 1)
    const key = await keyOf({ body })
    expect(await keyOf({ body: inOrder(value, -1) })).toBe(key)
    expect(owners.get(key) ?? body).toBe(body)
    owners.set(key, body)
  }
})

describe('recordings.ignore', () => {
  test.each<[string | RegExp, (value: string) => Parts]>([
    ['headers.X-Run', (value) => ({ headers: { 'x-run': value } })],
    ['x-run', (value) => ({ headers: { 'x-run': value } })],
    ['query.t', (value) => ({ query: `?t=${value}` })],
    ['body.metadata.run', (run) => ({ body: { metadata: { run } } })],
    ['metadata', (run) => ({ body: { metadata: { run } } })],
    ['messages[*].at', (at) => ({ body: { messages: [{ at }, { at }] } })],
    [/It is \d+/, (hour) => ({ body: { system: `It is ${hour}. It is ${hour}.` } })],
  ])('leaves out %s, and nothing else', async (entry, make) => {
    expect(await isSame(make('1'), make('2'))).toBe(false)
    expect(await isSame(make('1'), make('2'), [entry])).toBe(true)
    const other = { ...make('2'), body: { ...(make('2').body as object), system: 'Edited.' } }
    expect(await isSame(make('1'), other, [entry])).toBe(false)
  })

  test.each(['body', 'messages', 'body.messages[*]', 'headers.*', '', 'a..b', 7])(
    'refuses %j',
    async (entry) => {
      const recordings = { ignore: [entry as string] }
      await expect(playLive(poster('http://127.0.0.1', {}), { recordings })).rejects.toThrow(
        /recordings\.ignore/,
      )
    },
  )
})

test('a miss names the parts that differ, and ignoring them makes it replay', async () => {
  const server = await providerServer(() => ({}))
  const agent = (run: string, text = 'Hi') =>
    poster(
      `${server.url}/v1/chat/completions`,
      { messages: [{ role: 'user', content: text }], metadata: { team: 'a', run } },
      { 'x-run': run },
    )
  const strict = recorder()
  await strict.play(agent('1'))
  const miss = async (...args: Parameters<typeof agent>) =>
    (await strict.play(agent(...args), {}, 'replay')).error?.message
  expect(await miss('2')).toContain('nearest recording in headers.x-run, body.metadata.run;')
  expect(await miss('1', 'Hello')).toContain('nearest recording in body.messages.0;')

  const lenient = recorder(['headers.x-run', 'body.metadata.run'])
  await lenient.play(agent('1'))
  expect((await lenient.play(agent('2'), {}, 'replay')).status).toBe('scored')
})

test('a built-in agent replays without its credential header', async () => {
  const [server, { play }] = [await providerServer(), recorder()]
  await play(ADAPTERS.chat(server.url, { headers: { 'Helicone-Auth': 'marker-0123456789' } }))
  for (const headers of [undefined, { 'Helicone-Auth': undefined }, { 'Helicone-Auth': '' }])
    expect((await play(ADAPTERS.chat(server.url, { headers }), {}, 'replay')).status).toBe('scored')
})
