import { expect, test } from 'vitest'
import { eventsOf } from '../../../src/core/ledger.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { ADAPTERS, playLive, poster, recorder } from '../../support/models.js'
import { providerServer, type Raw, sse } from '../../support/provider-server.js'

/** One frame of Bedrock's event stream, with its checksums left as zeros. */
function frame(payload: object, headers: Record<string, string> = { ':message-type': 'event' }) {
  const head = Buffer.concat(
    Object.entries(headers).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  )
  const json = Buffer.from(JSON.stringify(payload))
  const bytes = Buffer.concat([Buffer.alloc(12), head, json, Buffer.alloc(4, 0xff)])
  bytes.writeUInt32BE(bytes.length)
  bytes.writeUInt32BE(head.length, 4)
  return bytes
}

const typed = (type: string, body: string | Buffer): Raw => ({
  headers: { 'content-type': type },
  body,
})
const frames = (...parts: Buffer[]) =>
  typed('application/vnd.amazon.eventstream', Buffer.concat(parts))
const wrapped = (event: object) =>
  frame({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') })
const lines = (...events: object[]) =>
  typed('application/x-ndjson', events.map((event) => `${JSON.stringify(event)}\n`).join(''))
const gemini = (finishReason?: string) => ({ candidates: [{ finishReason }] })

const GEMINI = '/v1beta/models/g:generateContent'
const CONVERSE_STREAM = '/model/m/converse-stream'
const INVOKE_STREAM = '/model/m/invoke-with-response-stream'
const START = frame({ role: 'assistant' })
const STOP = frame({ stopReason: 'end_turn' })

// The path and the reply; then the fault's source, and the number of requests (3 is all tries).
test.each<[string, Raw, string | undefined, number]>([
  [GEMINI, { body: gemini('STOP') }, undefined, 1],
  [GEMINI, { body: gemini('MALFORMED_FUNCTION_CALL') }, undefined, 1],
  [GEMINI, { body: gemini('MAX_TOKENS') }, 'tokens', 1],
  [GEMINI, { body: gemini('IMAGE_SAFETY') }, 'filter', 1],
  [GEMINI, { body: gemini('MODEL_ARMOR') }, 'filter', 1],
  [GEMINI, { body: gemini('OTHER') }, 'provider', 1],
  [GEMINI, { body: { promptFeedback: { blockReason: 'OTHER' } } }, 'filter', 1],
  [GEMINI, sse(gemini(), gemini('STOP')), undefined, 1],
  [GEMINI, sse(gemini()), 'provider', 3],
  ['/m:rawPredict', { body: { stop_reason: 'refusal', content: [] } }, 'filter', 1],
  ['/model/m/converse', { body: { stopReason: 'guardrail_intervened' } }, 'filter', 1],
  ['/model/m/converse', { body: { stopReason: 'max_tokens' } }, 'tokens', 1],
  ['/model/m/invoke', { body: { 'amazon-bedrock-guardrailAction': 'INTERVENED' } }, 'filter', 1],
  [CONVERSE_STREAM, frames(START, STOP), undefined, 1],
  [CONVERSE_STREAM, frames(START, frame({ stopReason: 'content_filtered' })), 'filter', 1],
  [CONVERSE_STREAM, frames(START, frame({ stopReason: 'max_tokens' })), 'tokens', 1],
  [CONVERSE_STREAM, frames(START, STOP.subarray(0, 20)), 'provider', 3],
  [
    CONVERSE_STREAM,
    frames(START, frame({}, { ':exception-type': 'validationException' })),
    'provider',
    1,
  ],
  [
    CONVERSE_STREAM,
    frames(STOP, frame({}, { ':exception-type': 'internalServerException' })),
    'provider',
    3,
  ],
  [
    INVOKE_STREAM,
    frames(wrapped({ type: 'message_delta', delta: { stop_reason: 'refusal' } })),
    'filter',
    1,
  ],
  [INVOKE_STREAM, frames(wrapped({ type: 'message_start' })), 'provider', 3],
  ['/api/chat', lines({ done: false }, { done: true }), undefined, 1],
  ['/api/chat', lines({ done: false }, { done: true, done_reason: 'length' }), 'tokens', 1],
  ['/api/chat', lines({ done: false }), 'provider', 3],
  ['/v1/responses', { body: { object: 'response', status: 'queued' } }, undefined, 1],
  ['/api/agent', typed('text/plain', 'A crew is on its way.'), undefined, 1],
  ['/api/agent', typed('text/plain', '{"text": "A crew'), 'provider', 3],
  ['/api/agent', typed('text/html', '<p>Sign in</p>'), 'provider', 3],
  ['/v1/audio/speech', typed('audio/mpeg', Buffer.from([0xff, 0xfb])), undefined, 1],
])('a reply to %s (%#) is classified', async (path, raw, source, requests) => {
  const server = await providerServer(() => ({ raw }))
  const { error } = await playLive(poster(server.url + path, { messages: [] }))
  expect([error?.source, server.seen.length]).toEqual([source, requests])
})

test("Bedrock's stream is counted, and replays byte for byte", async () => {
  const raw = frames(START, STOP, frame({ usage: { inputTokens: 9, outputTokens: 3 } }))
  const [server, { play }] = [await providerServer(() => ({ raw })), recorder()]
  const run = async ({ fetch }) => {
    const response = await fetch(server.url + CONVERSE_STREAM, { method: 'POST', body: '{}' })
    return Buffer.from(await response.arrayBuffer()).toString('hex')
  }
  for (const mode of ['auto', 'replay'] as const) {
    const episode = await play({ name: 'own', run }, {}, mode)
    expect(toRow(episode).usage).toEqual({ inputTokens: 9, outputTokens: 3 })
    expect(episode.ledger.at(-1)).toMatchObject({ text: (raw.body as Buffer).toString('hex') })
  }
})

test('polls for a background response are classified, and are never asked afresh', async () => {
  const statuses = ['queued', 'in_progress', 'incomplete']
  const server = await providerServer((_, index) => ({
    raw: {
      body: {
        object: 'response',
        status: statuses[index],
        incomplete_details: { reason: 'content_filter' },
      },
    },
  }))
  const run = async ({ fetch }) => {
    await fetch(`${server.url}/v1/responses`, { method: 'POST', body: '{"model":"m"}' })
    for (;;) await fetch(`${server.url}/v1/responses/resp_1`)
  }
  const { play } = recorder()
  for (const _ of [1, 2]) expect((await play({ name: 'own', run })).status).toBe('filtered')
  expect(server.seen).toHaveLength(3)
})

test('a built-in agent does not take a queued response for an empty one', async () => {
  const body = { object: 'response', status: 'queued', output: [] }
  const server = await providerServer(() => ({ raw: { body } }))
  expect((await playLive(ADAPTERS.responses(server.url))).error?.message).toContain('"queued"')
})

const system = (role: string, content: unknown) => [
  { role, content },
  { role: 'user', content: 'Hi' },
]

test.each<[string, object, string]>([
  [
    '/v1/chat/completions',
    { model: 'm', messages: system('developer', [{ text: 'Be kind.' }]) },
    'm',
  ],
  ['/v1/responses', { model: 'm', instructions: 'Be kind.', input: 'Hi' }, 'm'],
  ['/v1/responses', { model: 'm', input: system('system', 'Be kind.') }, 'm'],
  [
    '/v1/messages',
    { model: 'm', max_tokens: 1, system: [{ text: 'Be kind.' }], messages: [] },
    'm',
  ],
  [GEMINI, { systemInstruction: { parts: [{ text: 'Be kind.' }] }, contents: [] }, 'g'],
  [
    '/model/nova%3A0/converse',
    { system: [{ text: 'Be kind.' }, { cachePoint: {} }], messages: [] },
    'nova:0',
  ],
  ['/api/chat', { model: 'm', messages: system('system', 'Be kind.') }, 'm'],
])('the ledger has the model and the prompt sent to %s (%#)', async (path, body, model) => {
  const server = await providerServer(() => ({}))
  const { ledger } = await playLive(poster(server.url + path, body))
  expect(eventsOf(ledger, 'prompt')).toEqual([{ type: 'prompt', turn: 1, model, text: 'Be kind.' }])
})

test("a prompt is noted when it changes, and the episode's own is not written twice", async () => {
  const server = await providerServer(() => ({}))
  const { ledger } = await playLive({
    name: 'own',
    async run(context) {
      const post = (path: string, body: object) =>
        context.fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) })
      const ask = (model: string, text: string) =>
        post('/v1/chat/completions', { model, messages: text ? system('system', text) : [] })
      await ask('a', context.system)
      await post('/v1/embeddings', { model: 'e', input: 'Hi' })
      await ask('a', context.system)
      await ask('b', context.system)
      await ask('b', '')
    },
  })
  expect(eventsOf(ledger, 'prompt')).toEqual([
    { type: 'prompt', turn: 1, model: 'a', text: '' },
    { type: 'prompt', turn: 1, model: 'b', text: '' },
    { type: 'prompt', turn: 1, model: 'b', text: '', absent: true },
  ])
})
