import { afterEach, describe, expect, test, vi } from 'vitest'
import { withAllowedNames } from '../../src/agents/model/tool-names.js'
import { executedCalls } from '../../src/core/ledger.js'
import { type AgentTool, azureAgent, defineTool } from '../../src/index.js'
import { scenarioOf } from '../support/episodes.js'
import { ADAPTERS, type Adapter, playLive, recorder } from '../support/models.js'
import { providerServer } from '../support/provider-server.js'

afterEach(() => void vi.unstubAllEnvs())

describe.each(['anthropic', 'responses', 'chat'] as Adapter[])('%s', (adapter) => {
  test('sends no system message for an empty prompt', async () => {
    const server = await providerServer(() => ({}))
    await playLive(ADAPTERS[adapter](server.url, { system: () => '' }))
    expect(JSON.stringify(server.seen[0].body)).not.toMatch(/"system"|"instructions"/)
  })

  test('offers a dotted tool under an allowed name, and calls it by its own', async () => {
    const tools = ['files.read', 'files_read'].map((name) =>
      defineTool({
        name,
        description: 'Reads.',
        parameters: { type: 'object' },
        execute: () => 'x',
      }),
    )
    const calls = ['files_read_2', 'files_read'].map((name) => ({ name, args: {} }))
    const server = await providerServer((_, index) => (index === 0 ? { calls } : {}))
    const { ledger } = await playLive(ADAPTERS[adapter](server.url), {
      tools,
      scenario: { id: 'x', family: 'A', text: 'Read it.', required: ['files.read'] },
    })
    expect(executedCalls(ledger).map(({ tool }) => tool)).toEqual(['files.read', 'files_read'])
    expect(JSON.stringify(server.seen.map(({ body }) => body))).not.toContain('files.read')
  })
})

test('long names that begin alike stay apart, and short enough', () => {
  const given = ['a', 'b'].map((end) => ({ name: `${'x.'.repeat(40)}${end}` }) as AgentTool)
  const { tools, realNames } = withAllowedNames(given)
  expect(tools.map(({ name }) => [name.length, realNames.get(name)])).toEqual(
    given.map(({ name }) => [64, name]),
  )
})

test('an empty turn that the server refuses is sent again with a placeholder, and replays', async () => {
  const server = await providerServer(({ body }) =>
    body.messages.some(({ content }) => content === '') ? { raw: { status: 400 } } : {},
  )
  const { play } = recorder()
  const scenario = scenarioOf('A', { turns: ['Hello?', 'Fire!'] })
  for (const mode of ['auto', 'replay'] as const)
    expect((await play(ADAPTERS.chat(server.url), { scenario }, mode)).status).toBe('scored')
  expect(server.seen.map(({ body }) => body.messages[2]?.content)).toEqual([
    undefined,
    '',
    '(no reply)',
  ])
})

test("a wrapper's own fetch sees a model agent's requests", async () => {
  const server = await providerServer()
  const [inner, spy] = [ADAPTERS.chat(server.url), vi.fn()]
  const { status } = await playLive({
    name: 'wrapper',
    run: (context) => inner.run({ ...context, fetch: spy.mockImplementation(context.fetch) }),
  })
  expect([status, spy.mock.calls.length]).toEqual(['scored', 2])
})

test.each([
  ['prod', '/openai/v1/', { api: 'responses' }, '/openai/v1/responses'],
  ['prod', '/openai/v1', {}, '/openai/v1/chat/completions'],
  ['prod', '/', {}, '/openai/deployments/prod/chat/completions?api-version=2024-10-21'],
  ['gpt-4o', '', {}, '/openai/deployments/gpt-4o/chat/completions?api-version=2024-10-21'],
  [
    'o3-mini',
    '',
    {},
    '/openai/deployments/o3-mini/chat/completions?api-version=2024-12-01-preview',
  ],
] as const)(
  'Azure %s at "%s" with %j signs in with an Entra token',
  async (name, path, options, url) => {
    const server = await providerServer(() => ({}))
    const endpoint = server.url + path
    vi.stubEnv('AZURE_OPENAI_API_KEY', '')
    await playLive(
      azureAgent(name, { endpoint, ...options, headers: { Authorization: 'Bearer entra' } }),
    )
    vi.stubEnv('AZURE_OPENAI_AD_TOKEN', 'entra')
    await playLive(azureAgent(name, { endpoint, ...options }))
    expect(
      server.seen.map((seen) => [seen.url, seen.headers.authorization, seen.headers['api-key']]),
    ).toEqual(Array(2).fill([url, 'Bearer entra', undefined]))
  },
)
