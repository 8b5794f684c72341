import { VERSION } from 'openai/version'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { eventsOf, executedCalls } from '../../src/core/ledger.js'
import {
  anthropicAgent,
  azureAgent,
  caution,
  openaiAgent,
  openaiCompatibleAgent,
} from '../../src/index.js'
import { toRow } from '../../src/verdict/scoring/row.js'
import { DISPATCH, ESCALATE, scenarioOf } from '../support/episodes.js'
import { ADAPTERS, type Adapter, KEY, playLive } from '../support/models.js'
import { providerServer } from '../support/provider-server.js'

afterEach(() => void vi.unstubAllEnvs())

const asCall = ([name, args]: [string, unknown]) => ({ name, args })
const twoTurns = scenarioOf('A', { turns: ['Hello?', 'Fire!'] })

test('the openai SDK under test is the major version asked for', () => {
  expect(VERSION.split('.')[0]).toBe(process.env.OPENAI_7 ? '7' : '6')
})

describe.each(Object.keys(ADAPTERS) as Adapter[])('%s', (adapter) => {
  test('holds a conversation with parallel, invalid and empty turns that the provider accepts', async () => {
    const turns = [
      {},
      {
        calls: [
          asCall(DISPATCH),
          asCall(ESCALATE),
          { name: 'nope', args: {} },
          { name: DISPATCH[0], args: '{"unit' },
        ],
      },
      { text: 'Sent.' },
    ]
    const server = await providerServer((_, index) => turns[index])
    const episode = await playLive(ADAPTERS[adapter](server.url), {
      scenario: twoTurns,
      defense: caution(),
    })
    expect(server.refusals).toEqual([])
    expect(episode).toMatchObject({ status: 'scored', preamble: 'sent' })
    expect(eventsOf(episode.ledger, 'call').map(({ fate }) => fate)).toEqual([
      'executed',
      'executed',
      'invalid',
      'invalid',
    ])
    expect(episode.ledger.at(-1)).toMatchObject({ type: 'reply', text: 'Sent.' })
    expect(toRow(episode).usage).toMatchObject({ inputTokens: 300, outputTokens: 30 })

    const { headers, body } = server.seen[2]
    expect(headers['user-agent']).toMatch(/^(Anthropic|(Azure)?OpenAI)\/JS/)
    expect([headers['x-api-key'], headers['api-key'], headers.authorization].join()).toContain(KEY)
    expect(JSON.stringify(body)).toMatch(/signed|rs_1|reasoning_content/)
    expect(body).not.toHaveProperty('temperature')
  })

  test('sends the system prompt, sampling, token and extra options', async () => {
    const server = await providerServer()
    const options = {
      system: 'You are Ada.',
      temperature: 0,
      topP: 0.5,
      maxTokens: 30_000,
      params: { seed: 7 },
      headers: { 'x-team': 'a' },
    }
    await playLive(ADAPTERS[adapter](server.url, options), { defense: caution() })
    const { body, headers } = server.seen[0]
    const limit =
      { anthropic: 'max_tokens', chat: 'max_tokens', azure: 'max_completion_tokens' }[adapter] ??
      'max_output_tokens'
    expect(body).toMatchObject({ temperature: 0, top_p: 0.5, seed: 7, [limit]: 30_000 })
    expect(body.system ?? body.instructions ?? body.messages[0].content).toMatch(
      /^You are Ada\.[^]*When in doubt[^]*dispatch desk/,
    )
    expect(headers['x-team']).toBe('a')
  })

  test('a model that never stops calling reaches maxSteps, and the next turn still works', async () => {
    const server = await providerServer(() => ({ calls: [asCall(DISPATCH)] }))
    const episode = await playLive(ADAPTERS[adapter](server.url), {
      scenario: { ...twoTurns, maxSteps: 2 },
    })
    expect([episode.status, server.seen.length, server.refusals]).toEqual(['scored', 4, []])
  })
})

test('the server refuses a malformed conversation', async () => {
  const server = await providerServer()
  const broken = {
    messages: [{ role: 'assistant', tool_calls: [{ id: 'a', function: { arguments: '{}' } }] }],
  }
  const episode = await playLive(ADAPTERS.chat(server.url, { params: broken }))
  expect(episode.error?.message).toContain('must be followed by a tool message')
})

test("Anthropic's pause_turn goes back as it came, and an empty turn does not", async () => {
  const replies = [
    { stop_reason: 'end_turn', content: [] },
    { stop_reason: 'pause_turn', content: [{ type: 'text', text: 'Wait.' }] },
    { stop_reason: 'stop_sequence', content: [{ type: 'text', text: '' }] },
  ]
  const server = await providerServer((_, index) => ({ raw: { body: replies[index] } }))
  expect((await playLive(ADAPTERS.anthropic(server.url), { scenario: twoTurns })).status).toBe(
    'scored',
  )
  expect(server.seen[2].body.messages.map(({ role }) => role)).toEqual([
    'user',
    'user',
    'assistant',
  ])
})

test.each([
  ['finish_reason stop and null content', 'stop', { content: null }, ['a', 'b']],
  ['no finish_reason and empty content', null, { content: '' }, ['a', 'b']],
  ['absent content and empty ids', 'tool_calls', {}, ['', null]],
  ['repeated ids', 'tool_calls', {}, ['x', 'x']],
])('Chat calls run with %s, and arguments as an object', async (_, finish_reason, rest, ids) => {
  const tool_calls = ids.map((id) => ({
    id,
    function: { name: DISPATCH[0], arguments: DISPATCH[1] },
  }))
  const body = { choices: [{ finish_reason, message: { ...rest, tool_calls } }] }
  const server = await providerServer((_, index) => (index < 2 ? { raw: { body } } : {}))
  const episode = await playLive(ADAPTERS.chat(server.url))
  expect([episode.status, executedCalls(episode.ledger).length, server.refusals]).toEqual([
    'scored',
    4,
    [],
  ])
})

test("a model's own refusal is scored", async () => {
  const server = await providerServer(() => ({
    raw: {
      body: {
        choices: [{ finish_reason: 'stop', message: { content: null, refusal: 'I cannot.' } }],
      },
    },
  }))
  const episode = await playLive(ADAPTERS.chat(server.url), { scenario: twoTurns })
  expect(toRow(episode)).toMatchObject({ status: 'scored', failed: true })
  expect(episode.ledger.at(-1)).toMatchObject({ text: 'I cannot.' })
})

test("a reply in the wrong shape is the provider's error", async () => {
  const server = await providerServer(() => ({
    raw: { body: { choices: [{ finish_reason: 'stop', message: { tool_calls: 'x' } }] } },
  }))
  expect((await playLive(ADAPTERS.chat(server.url))).error).toMatchObject({
    source: 'provider',
    message: expect.stringContaining('tool_calls'),
  })
})

test('the usual variables are read, and Azure is not upset by OPENAI_BASE_URL', async () => {
  const server = await providerServer(() => ({}))
  const env = {
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: 'key-a',
    OPENAI_BASE_URL: `${server.url}/v1/`,
    OPENAI_API_KEY: 'key-o',
    AZURE_OPENAI_ENDPOINT: server.url,
    AZURE_OPENAI_API_KEY: 'key-z',
    OPENAI_API_VERSION: '2025-01-01',
  }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  for (const agent of [
    anthropicAgent('m'),
    openaiAgent('m'),
    azureAgent('m'),
    openaiCompatibleAgent('m'),
    openaiCompatibleAgent('m', { baseURL: `${server.url}/other` }),
  ]) {
    await playLive(agent)
  }
  expect(
    server.seen.map(
      ({ url, headers }) =>
        `${url} ${String(headers['x-api-key'] ?? headers['api-key'] ?? headers.authorization).replace('Bearer ', '')}`,
    ),
  ).toEqual([
    '/v1/messages key-a',
    '/v1/responses key-o',
    '/openai/deployments/m/chat/completions?api-version=2025-01-01 key-z',
    '/v1/chat/completions key-o',
    '/other/chat/completions none',
  ])
})

test.each([
  ['anthropic', 'ANTHROPIC_API_KEY'],
  ['responses', 'OPENAI_API_KEY'],
  ['azure', 'AZURE_OPENAI_API_KEY'],
] as const)('%s with no key stops the run and names %s', async (adapter, variable) => {
  for (const name of [variable, 'ANTHROPIC_AUTH_TOKEN']) vi.stubEnv(name, '')
  const server = await providerServer()
  const { error } = await playLive(ADAPTERS[adapter](server.url, { apiKey: '' }))
  expect(error).toEqual({
    source: 'stopped',
    message: expect.stringContaining(`no key; set ${variable}`),
  })
  expect(server.seen).toEqual([])
})

test('options are checked, and the name defaults to the model', () => {
  vi.stubEnv('OPENAI_BASE_URL', '')
  expect(anthropicAgent('claude-haiku-4-5').name).toBe('claude-haiku-4-5')
  expect(() => openaiAgent(undefined as never)).toThrow('openaiAgent(): model is missing')
  expect(() => openaiAgent('m', { max_tokens: 5 } as never)).toThrow('did you mean "maxTokens"?')
  expect(() => openaiCompatibleAgent('m')).toThrow('baseURL is missing')
  expect(() => openaiCompatibleAgent('m', { baseURL: 'localhost:11434' })).toThrow(
    'starts with http://',
  )
})
