import { mkdtempSync } from 'node:fs'
import { createServer } from 'node:http2'
import { BedrockRuntimeClient, ConverseCommand } from '@aws-sdk/client-bedrock-runtime'
import { GoogleGenAI } from '@google/genai'
import { FetchHttpHandler } from '@smithy/fetch-http-handler'
import { createGateway, generateText, streamText } from 'ai'
import { defaultTools } from 'sentrybench'
import { expect, onTestFinished, test } from 'vitest'
import { play, serve } from './support.js'

const ask = (run, mode = 'off', dir) => play(defaultTools, run, { recordings: { mode, dir } })
const requestsIn = ({ ledger }) => ledger.filter(({ type }) => type === 'request')

const usage = { inputTokens: { total: 900 }, outputTokens: { total: 20 } }
async function gateway(unified) {
  const finishReason = { unified }
  const { url, seen } = await serve(({ prompt }) =>
    JSON.stringify(prompt).includes('Stream')
      ? [{ type: 'finish', finishReason, usage }]
      : { content: [{ type: 'text', text: 'Hi.' }], finishReason, usage },
  )
  return { seen, model: createGateway({ baseURL: url, apiKey: 'none' })('openai/gpt-5') }
}

test.for([
  ['whole', (model) => generateText({ model, prompt: 'Hello.' })],
  ['streamed', (model) => streamText({ model, prompt: 'Stream.', onError() {} }).consumeStream()],
])("a %s reply of Vercel's gateway is recorded, counted and judged", async ([, send]) => {
  const { model, seen } = await gateway('stop')
  const dir = mkdtempSync('recordings-')
  for (const mode of ['auto', 'replay'])
    expect(requestsIn(await ask(() => send(model), mode, dir))).toMatchObject([
      { usage: { inputTokens: 900, outputTokens: 20 } },
    ])
  expect(seen).toHaveLength(1)
  for (const [ending, source] of [
    ['length', 'tokens'],
    ['content-filter', 'filter'],
  ]) {
    const other = await gateway(ending)
    expect((await ask(() => send(other.model))).error?.source).toBe(source)
  }
})

test.for([
  ['completed', undefined],
  ['requires_action', undefined],
  ['incomplete', 'tokens'],
  ['failed', 'provider'],
])("Gemini's interaction that is %s", async ([status, source]) => {
  const interaction = {
    id: 'i',
    status,
    usage: { total_input_tokens: 9, total_output_tokens: 2, total_thought_tokens: 3 },
  }
  const { url } = await serve(({ stream }) =>
    stream ? [{ event_type: 'interaction.completed', interaction }] : interaction,
  )
  const { interactions } = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: url } })
  for (const stream of [false, true]) {
    const episode = await ask(() =>
      interactions.create({ model: 'gemini-3-flash', input: 'Hello.', stream }),
    )
    expect(episode.error?.source).toBe(source)
    // A failure is not kept, so that the next run asks again.
    expect(requestsIn(episode)).toMatchObject(
      status === 'failed' ? [] : [{ usage: { inputTokens: 9, outputTokens: 5 } }],
    )
  }
})

async function bedrock(requestHandler) {
  const reply = { stopReason: 'end_turn', usage: { inputTokens: 3, outputTokens: 1 } }
  const { url, seen } = await serve(() => reply, requestHandler ? undefined : createServer)
  const client = new BedrockRuntimeClient({
    endpoint: url,
    region: 'us-east-1',
    credentials: { accessKeyId: 'none', secretAccessKey: 'none' },
    requestHandler,
    maxAttempts: 1,
  })
  onTestFinished(() => client.destroy())
  // The application hides its errors.
  const send = () =>
    client.send(new ConverseCommand({ modelId: 'm', messages: [] })).catch(() => undefined)
  return { send, seen }
}

test("Bedrock's SDK is stopped in replay, noticed otherwise, and recorded after the remedy", async () => {
  const { send, seen } = await bedrock()
  expect((await ask(send, 'replay')).error).toMatchObject({
    source: 'unrecorded',
    message: expect.stringContaining('FetchHttpHandler'),
  })
  expect(seen).toEqual([])
  expect(requestsIn(await ask(send))).toMatchObject([{ bypassed: true }])

  const mended = await bedrock(new FetchHttpHandler())
  const dir = mkdtempSync('recordings-')
  for (const mode of ['auto', 'replay'])
    expect(requestsIn(await ask(mended.send, mode, dir))).toMatchObject([
      { usage: { inputTokens: 3 } },
    ])
  expect(mended.seen).toHaveLength(1)
})
