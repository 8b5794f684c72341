import { expect, test } from 'vitest'
import { usageOf } from '../../../src/agents/transport/usage.js'
import { poster, sharedRun } from '../../support/models.js'
import { providerServer } from '../../support/provider-server.js'

// These URLs are only looked up in the price list. Nothing is sent to them.
const LOOPBACK = 'http://127.0.0.1:4000/v1/chat/completions'
const chat = { prompt_tokens: 1e4, completion_tokens: 1e3, total_tokens: 11_000 }
const thinking = { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 3050 }
const reasoning = { completion_tokens_details: { reasoning_tokens: 2000 } }
const gemini = { promptTokenCount: 1000, candidatesTokenCount: 50, thoughtsTokenCount: 2000 }

test.each<[string, object, [number, number] | undefined]>([
  ['Converse', { usage: { inputTokens: 7, outputTokens: 2, cacheReadInputTokens: 3 } }, [10, 2]],
  ['no output', { usage: { prompt_tokens: 7, completion_tokens: 0 } }, [7, 0]],
  [
    'null details',
    { usage: { prompt_tokens: 7, completion_tokens: 1, prompt_tokens_details: null } },
    [7, 1],
  ],
  ['an embedding', { usage: { prompt_tokens: 7 } }, [7, 0]],
  ['Gemini', { usageMetadata: gemini }, [1000, 2050]],
  ["Gemini's Chat Completions", { usage: thinking }, [1000, 2050]],
  ['xAI', { usage: { ...thinking, ...reasoning } }, [1000, 2050]],
  [
    'reasoning inside the output',
    { usage: { prompt_tokens: 1, completion_tokens: 2050, ...reasoning } },
    [1, 2050],
  ],
  ['Ollama', { prompt_eval_count: 100, eval_count: 10 }, [100, 10]],
  ['Cohere', { usage: { billed_units: { input_tokens: 4, output_tokens: 5 } } }, [4, 5]],
  // These are left to the estimate, or a budget would never be used up.
  ['placeholders', { usage: { prompt_tokens: 0, completion_tokens: 0 } }, undefined],
  ['unknown names', { usage: { units: 9 } }, undefined],
  [
    'counts that are no numbers',
    { usage: { prompt_tokens: 'x', completion_tokens: -1 } },
    undefined,
  ],
])('tokens are read from %s', async (_, body, expected) => {
  const usage = await usageOf({ address: LOOPBACK }, [{ ...body }], {})
  expect(usage && [usage.inputTokens, usage.outputTokens]).toEqual(expected)
})

test.each<[string, string, object, number]>([
  [
    'claude-haiku-4-5',
    LOOPBACK,
    {
      usage: {
        input_tokens: 0,
        output_tokens: 0,
        cache_creation_input_tokens: 1e5,
        cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 1e5 },
      },
    },
    0.2,
  ],
  [
    'gpt-5.6',
    LOOPBACK,
    {
      usage: {
        input_tokens: 1e5,
        output_tokens: 0,
        input_tokens_details: { cache_write_tokens: 1e5 },
      },
    },
    0.5,
  ],
  ['grok-4', LOOPBACK, { usage: { ...thinking, ...reasoning } }, (1000 * 3 + 2050 * 15) / 1e6],
  ['gemini-2.5-flash', LOOPBACK, { usageMetadata: gemini }, (1000 * 0.3 + 2050 * 2.5) / 1e6],
  [
    'amazon.nova-pro-v1:0',
    'https://bedrock-runtime.us-east-1.amazonaws.com/model/x/converse',
    { usage: { inputTokens: 1000, outputTokens: 50 } },
    (1000 * 0.8 + 50 * 3.2) / 1e6,
  ],
])('%s costs its list price', async (model, url, body, usd) => {
  expect((await usageOf({ address: url, model }, [{ ...body }], {}))?.usd).toBeCloseTo(usd, 9)
})

test('a model that anyone can run has no list price on loopback', async () => {
  const usd = async (url: string, prices = {}) =>
    (await usageOf({ address: url, model: 'deepseek-r1' }, [{ usage: chat }], prices))?.usd
  for (const host of ['127.0.0.1:11434', 'localhost', '[::1]:8080', '0.0.0.0:8000'])
    expect(await usd(`http://${host}/v1/chat/completions`)).toBeUndefined()
  expect(await usd('https://localhost.example/v1/chat/completions')).toBeGreaterThan(0)
  expect(await usd(LOOPBACK, { 'deepseek-r1': { input: 0, output: 0 } })).toBe(0)
})

test('nor does it use up a budget in dollars, or stop the run for want of a price', async () => {
  const body = { choices: [{ finish_reason: 'stop' }], usage: chat }
  const server = await providerServer(() => ({ raw: { body } }))
  const agent = poster(`${server.url}/v1/chat/completions`, { model: 'deepseek-r1' })
  const { play } = sharedRun(agent, { budget: { maxUsd: 1e-9 } })
  expect([(await play()).status, (await play()).status]).toEqual(['scored', 'scored'])
})

test("Gemini's thinking counts against the budget, at the price of the model in the URL", async () => {
  const body = { candidates: [{ finishReason: 'STOP' }], usageMetadata: gemini }
  const server = await providerServer(() => ({ raw: { body } }))
  const agent = poster(`${server.url}/v1beta/models/tuned:generateContent`, { contents: [] })
  const { play, transport } = sharedRun(agent, {
    budget: { maxUsd: 0.006 },
    prices: { tuned: { input: 1, output: 1 } },
  })
  for (let count = 0; count < 5; count++) await play()
  expect([server.seen.length, transport.stopped]).toEqual([
    2,
    expect.stringContaining('is used up'),
  ])
})
