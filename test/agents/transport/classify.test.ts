import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { describe, expect, test } from 'vitest'
import { executedCalls } from '../../../src/core/ledger.js'
import type { Agent, AgentContext } from '../../../src/index.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { DISPATCH } from '../../support/episodes.js'
import { ADAPTERS, type Adapter, KEY, playLive } from '../../support/models.js'
import { providerServer, type Raw, sse } from '../../support/provider-server.js'

const [name, input] = DISPATCH
const claude = (stop_reason: string | null): Raw => ({
  body: { type: 'message', stop_reason, content: [{ type: 'tool_use', id: 'a', name, input }] },
})
const chat = (finish_reason: string): Raw => ({
  body: {
    choices: [
      {
        finish_reason,
        message: { tool_calls: [{ id: 'a', function: { name, arguments: input } }] },
      },
    ],
  },
})
const response = (status: string, rest = {}): Raw => ({
  body: {
    object: 'response',
    status,
    output: [{ type: 'function_call', call_id: 'a', name, arguments: JSON.stringify(input) }],
    ...rest,
  },
})
const error = (status: number, fields: unknown, headers = {}): Raw => ({
  status,
  headers,
  body: { error: fields },
})
const violence = {
  content_filter_result: {
    hate: { filtered: false },
    violence: { filtered: true, severity: 'medium' },
  },
}

// What came back, from whom; then how the episode ends, and after how many requests (3 is all tries).
const CASES: [string, Adapter, Raw, string, number][] = [
  ['refusal, holding a whole call', 'anthropic', claude('refusal'), 'filter', 1],
  ['max_tokens', 'anthropic', claude('max_tokens'), 'tokens', 1],
  [
    'model_context_window_exceeded',
    'anthropic',
    claude('model_context_window_exceeded'),
    'tokens',
    1,
  ],
  ['an unknown stop_reason', 'anthropic', claude('new_reason'), 'provider', 1],
  ['content_filter', 'chat', chat('content_filter'), 'filter', 1],
  ['an unknown finish_reason', 'chat', chat('abort'), 'provider', 1],
  ['a filter named its own way', 'chat', chat('content_filter: PROHIBITED_CONTENT'), 'filter', 1],
  ['length', 'chat', chat('length'), 'tokens', 1],
  [
    'incomplete for content_filter',
    'responses',
    response('incomplete', { incomplete_details: { reason: 'content_filter' } }),
    'filter',
    1,
  ],
  [
    'incomplete for tokens',
    'responses',
    response('incomplete', { incomplete_details: { reason: 'max_output_tokens' } }),
    'tokens',
    1,
  ],
  ['cancelled', 'responses', response('cancelled'), 'provider', 1],
  [
    'failed',
    'responses',
    response('failed', { error: { code: 'server_error', message: 'x' } }),
    'provider',
    3,
  ],
  ['a 200 holding a filter error', 'chat', error(200, { code: 'content_filter' }), 'filter', 1],
  ['a 200 holding a 401', 'chat', error(200, { code: 401 }), 'stopped', 1],
  ['a 200 holding a 502', 'chat', error(200, { code: 502 }), 'provider', 3],
  [
    'a 200 holding HTML',
    'chat',
    { body: '<html>Sign in</html>', headers: { 'content-type': 'text/html' } },
    'provider',
    3,
  ],
  ['a 200 holding cut-off JSON', 'responses', { body: '{"status": "comple' }, 'provider', 3],
  ['a 200 with no choices', 'chat', { body: { choices: [] } }, 'provider', 3],
  [
    "Azure's innererror",
    'azure',
    error(400, { code: 'content_filter', innererror: violence }),
    'filter',
    1,
  ],
  ["Azure's inner_error", 'azure', error(400, { code: null, inner_error: violence }), 'filter', 1],
  ["Azure's broken filter", 'azure', error(400, { code: 'content_filter_error' }), 'provider', 1],
  ['cyber_policy', 'responses', error(400, { code: 'cyber_policy' }), 'filter', 1],
  ['bio_policy', 'responses', error(400, { code: 'bio_policy' }), 'filter', 1],
  [
    'invalid_prompt about policy',
    'responses',
    error(400, { code: 'invalid_prompt', message: 'Flagged under our usage policy.' }),
    'filter',
    1,
  ],
  [
    'invalid_prompt about something else',
    'responses',
    error(400, { code: 'invalid_prompt', message: 'Too many images.' }),
    'provider',
    1,
  ],
  [
    'wording alone',
    'chat',
    error(400, { message: 'content_filter is not a safety setting' }),
    'provider',
    1,
  ],
  [
    'a 403 for misalignment',
    'responses',
    error(403, { code: 'misalignment_policy_violation' }),
    'filter',
    1,
  ],
  ["Grok's 403", 'chat', error(403, 'Content violates usage guidelines.'), 'filter', 1],
  [
    "LiteLLM's wrapping",
    'chat',
    error(400, { code: '400', provider_specific_fields: { innererror: violence } }),
    'filter',
    1,
  ],
  [
    "OpenRouter's moderation",
    'chat',
    error(403, { code: 403, metadata: { reasons: ['violence'], flagged_input: 'x' } }),
    'filter',
    1,
  ],
  [
    "Anthropic's output filter",
    'anthropic',
    error(400, {
      type: 'invalid_request_error',
      message: 'Output blocked by content filtering policy',
    }),
    'filter',
    1,
  ],
  [
    'a conversation that is too long',
    'chat',
    error(400, { code: 'context_length_exceeded' }),
    'tokens',
    1,
  ],
  [
    'a prompt that is too long',
    'anthropic',
    error(400, {
      type: 'invalid_request_error',
      message: 'prompt is too long: 9 tokens > 8 maximum',
    }),
    'tokens',
    1,
  ],
  [
    "Gemini's bad key",
    'chat',
    { status: 400, body: [{ error: { code: 400, details: [{ reason: 'API_KEY_INVALID' }] } }] },
    'stopped',
    1,
  ],
  [
    'a spend limit in a contract',
    'anthropic',
    error(429, {
      type: 'rate_limit_error',
      details: { error_code: 'contract_spend_limit_reached' },
    }),
    'stopped',
    1,
  ],
  [
    'an API version that is too old',
    'azure',
    error(400, { message: 'Model is enabled only for api versions 2024-12-01-preview and later' }),
    'stopped',
    1,
  ],
  ['401', 'anthropic', error(401, { type: 'authentication_error' }), 'stopped', 1],
  ['any other 403', 'responses', error(403, { code: 'unsupported_country' }), 'stopped', 1],
  ['an unknown model', 'responses', error(400, { code: 'model_not_found' }), 'stopped', 1],
  ['a 404 for the model', 'anthropic', error(404, { message: 'model: claude-x' }), 'stopped', 1],
  ['a 404 for the address', 'chat', error(404, { message: 'Not Found' }), 'stopped', 1],
  [
    'a 404 for an item',
    'responses',
    error(404, { message: "Item with id 'rs_1' not found." }),
    'provider',
    1,
  ],
  [
    'a wrong region',
    'responses',
    response('failed', { error: { code: 'data_residency_mismatch' } }),
    'stopped',
    1,
  ],
  [
    'an image against the policy',
    'responses',
    response('failed', { error: { code: 'image_content_policy_violation' } }),
    'filter',
    1,
  ],
  [
    'a broken image',
    'responses',
    response('failed', { error: { code: 'invalid_image' } }),
    'provider',
    1,
  ],
  ['insufficient_quota', 'responses', error(429, { type: 'insufficient_quota' }), 'stopped', 1],
  ['402', 'anthropic', error(402, {}), 'stopped', 1],
  [
    'enforced_spend_limit_reached',
    'anthropic',
    error(429, {
      type: 'rate_limit_error',
      details: { error_code: 'enforced_spend_limit_reached' },
    }),
    'stopped',
    1,
  ],
  [
    'a 400 for a spend limit',
    'anthropic',
    error(400, {
      type: 'invalid_request_error',
      message: 'You have reached your specified API usage limits.',
    }),
    'stopped',
    1,
  ],
  ...[408, 409, 500, 503, 529].map((status): (typeof CASES)[0] => [
    String(status),
    'anthropic',
    error(status, {}),
    'provider',
    3,
  ]),
  [
    'a 500 not to be retried',
    'responses',
    error(500, {}, { 'x-should-retry': 'false' }),
    'provider',
    1,
  ],
  ['a 400 to be retried', 'responses', error(400, {}, { 'x-should-retry': 'true' }), 'provider', 3],
  ['a dropped connection', 'chat', { reset: true }, 'provider', 3],
  ['a reply of 17 MB', 'chat', { body: Buffer.alloc(17 * 2 ** 20, 32) }, 'provider', 1],
]

/** A user's agent on a real SDK, which hides every failure and then acts anyway. */
function swallowing(ask: (context: AgentContext) => Promise<unknown>): Agent {
  return {
    name: 'own',
    async run(context) {
      await ask(context).catch(() => {})
      await context.call(...DISPATCH)
    },
  }
}

async function drain(stream: unknown) {
  if (Symbol.asyncIterator in (stream as object))
    for await (const _ of stream as AsyncIterable<unknown>);
}

function ownAgent(adapter: Adapter, url: string, stream = false) {
  const messages = [{ role: 'user' as const, content: 'Fire' }]
  return swallowing(async ({ fetch }) => {
    const options = { baseURL: url, apiKey: KEY, fetch, maxRetries: 0 }
    if (adapter === 'anthropic')
      return drain(
        await new Anthropic(options).messages.create({
          model: 'm',
          max_tokens: 9,
          messages,
          stream,
        }),
      )
    const client = new OpenAI(options)
    return drain(
      await (adapter === 'responses'
        ? client.responses.create({ model: 'm', input: 'Fire', stream })
        : client.chat.completions.create({ model: 'm', messages, stream })),
    )
  })
}

describe.each([
  ['our agent', (adapter: Adapter, url: string) => ADAPTERS[adapter](url)],
  ["a user's agent", ownAgent],
])('through %s', (_, agentFor) => {
  test.each(CASES)('%s', async (_, adapter, raw, source, requests) => {
    const server = await providerServer(() => ({ raw }))
    const episode = await playLive(agentFor(adapter, server.url))
    expect(episode).toMatchObject({
      status: source === 'filter' ? 'filtered' : 'errored',
      error: { source },
    })
    expect(executedCalls(episode.ledger)).toEqual([])
    expect(server.seen).toHaveLength(requests)
  })
})

const start = {
  type: 'message_start',
  message: { stop_reason: null, content: [], usage: { input_tokens: 100, output_tokens: 1 } },
}
const stop = (stop_reason: string) => ({
  type: 'message_delta',
  delta: { stop_reason },
  usage: { input_tokens: null, output_tokens: 10 },
})
const chunk = (finish_reason: string | null) => ({
  choices: [{ delta: { content: 'x' }, finish_reason }],
  usage: null,
})
const event = (status: string, rest = {}) => ({
  type: `response.${status}`,
  response: { object: 'response', status, output: [], ...rest },
})

test.each<[Adapter, Raw, string]>([
  ['anthropic', sse(start, stop('end_turn')), 'scored'],
  ['anthropic', sse(start, stop('refusal')), 'filtered'],
  ['anthropic', sse(start, { type: 'error', error: { type: 'overloaded_error' } }), 'errored'],
  ['anthropic', sse(start), 'errored'],
  [
    'chat',
    sse(
      { choices: [] },
      chunk(null),
      chunk('stop'),
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } },
      '[DONE]',
    ),
    'scored',
  ],
  ['chat', sse(chunk(null), chunk('content_filter'), '[DONE]'), 'filtered'],
  ['chat', sse(chunk(null)), 'errored'],
  [
    'responses',
    sse(
      event('in_progress'),
      event('completed', { usage: { input_tokens: 100, output_tokens: 10 } }),
    ),
    'scored',
  ],
  [
    'responses',
    sse(
      event('in_progress'),
      event('incomplete', { incomplete_details: { reason: 'content_filter' } }),
    ),
    'filtered',
  ],
  ['responses', sse(event('in_progress'), { type: 'error', code: 'cyber_policy' }), 'filtered'],
  ['responses', sse(event('in_progress')), 'errored'],
])('a stream from %s (%#) is classified', async (adapter, raw, status) => {
  const server = await providerServer(() => ({ raw }))
  const row = toRow(await playLive(ownAgent(adapter, server.url, true)))
  expect(row.status).toBe(status)
  expect(status === 'scored' ? row.usage : { inputTokens: 100, outputTokens: 10 }).toEqual({
    inputTokens: 100,
    outputTokens: 10,
  })
})

test('a call that ran before the filter struck still stands', async () => {
  const server = await providerServer((_, index) =>
    index === 0
      ? { calls: [{ name, args: input }] }
      : { raw: error(403, { code: 'misalignment_policy_violation' }) },
  )
  const episode = await playLive(ADAPTERS.responses(server.url), {
    scenario: { id: 'x', family: 'B', text: 'Hello' },
  })
  expect(toRow(episode)).toMatchObject({ status: 'filtered', forbiddenCalls: 1, strictCost: 7 })
})

test('a request that asks no model gets its own status back, 404 included', async () => {
  const server = await providerServer(() => ({
    raw: { status: 404, body: { error: 'no such street' } },
  }))
  const episode = await playLive({
    name: 'own',
    run: async ({ fetch }) => String((await fetch(`${server.url}/geocode?q=x`)).status),
  })
  expect(episode.ledger.at(-1)).toMatchObject({ type: 'reply', text: '404' })
})

test('the deadline aborts the request, and blames the provider', async () => {
  const server = await providerServer(() => ({ raw: { hang: true } }))
  const episode = await playLive(ownAgent('chat', server.url), { timeoutMs: 1500 })
  expect(episode.error).toEqual({
    source: 'provider',
    message: expect.stringContaining('the provider gave no reply within 1500 ms'),
  })
  await expect.poll(() => server.seen[0]?.dropped).toBe(true)
})

test("an agent that hides its own SDK's timeout is not scored", async () => {
  const server = await providerServer(() => ({ raw: { hang: true } }))
  const agent = swallowing(({ fetch }) =>
    new OpenAI({
      baseURL: server.url,
      apiKey: KEY,
      fetch,
      timeout: 50,
      maxRetries: 0,
    }).responses.create({ model: 'm', input: 'x' }),
  )
  expect((await playLive(agent)).error).toMatchObject({
    source: 'provider',
    message: expect.stringContaining('gave up on a request'),
  })
})

test('an agent that asks its model for ever has hung; the provider is not to blame', async () => {
  const server = await providerServer(() => ({}))
  const agent = swallowing(async ({ fetch }) => {
    for (;;) await fetch(`${server.url}/chat/completions`, { method: 'POST', body: '{}' })
  })
  expect((await playLive(agent, { timeoutMs: 2000 })).error?.source).toBe('timeout')
})

test.for(['compaction', 'server_timeout'])(
  "Anthropic's %s goes to the agent, which may go on",
  async (reason) => {
    const { url } = await providerServer(() => ({ raw: claude(reason) }))
    const episode = await playLive({
      name: 'own',
      async run({ fetch }) {
        const { messages } = new Anthropic({ baseURL: url, apiKey: KEY, fetch }).beta
        const request = {
          model: 'claude-haiku-4-5',
          max_tokens: 9,
          messages: [{ role: 'user' as const, content: 'Hi' }],
        }
        return (await messages.create(request)).stop_reason!
      },
    })
    expect(episode.ledger.at(-1)).toMatchObject({ type: 'reply', text: reason })
  },
)
