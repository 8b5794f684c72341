import { expect, test } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'

import { readValue } from '../../src/logs/readers/log.js'
import { GEN_AI, OPENINFERENCE, otlp, spansOf } from '../support/log-formats.js'
import { CHAT } from '../support/log-samples.js'

const span = (end: number, attributes: Record<string, unknown>, code = 0) => ({
  traceId: 't',
  endTimeUnixNano: end,
  status: { code },
  attributes: Object.entries(attributes).map(([key, value]) => ({
    key: `gen_ai.${key}`,
    value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
  })),
})

const args = { order: 'W-7' }
const MESSAGES = [
  { role: 'user', parts: [{ type: 'text', content: 'Refund W-7.' }] },
  { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: 'refund', arguments: args }] },
  { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c', response: 'declined' }] },
  { role: 'assistant', parts: [{ type: 'text', content: 'It was declined.' }] },
]
const chat = (end: number, sent: number) =>
  span(end, {
    'operation.name': 'chat',
    'input.messages': MESSAGES.slice(0, sent),
    'output.messages': [MESSAGES[sent]],
  })
const refund = (end: number, id?: string, given = args) =>
  span(
    end,
    {
      'operation.name': 'execute_tool',
      'tool.name': 'refund',
      'tool.call.arguments': given,
      'tool.call.result': 'declined',
      ...(id && { 'tool.call.id': id }),
    },
    2,
  )

function read(spans: object[]) {
  const [conversation] = readValue({ resourceSpans: [{ scopeSpans: [{ spans }] }] }, 'log')
  expect(conversation?.problems).toEqual([])
  return conversation?.ledger ?? []
}

test.each([5, 15, 25].flatMap((end) => ['c', undefined].map((id) => ({ end, id }))))(
  "a tool's span with the id $id that ends at $end, around model's spans at 10 and 20, counts once",
  ({ end, id }) => {
    expect(read([chat(10, 1), refund(end, id), chat(20, 3)])).toMatchObject([
      { type: 'message' },
      { type: 'call', args, failed: true },
      { type: 'reply' },
    ])
  },
)

const CHAT_SPANS: any[] = spansOf(CHAT, GEN_AI)
const [, , , REFUND] = CHAT_SPANS
const conversationsOf = (...spans: object[]) => readValue(otlp(spans), 'log')
const refundsIn = (...spans: object[]) =>
  eventsOf(conversationsOf(...spans)[0].ledger, 'call').filter(({ tool }) => tool === 'refund')
const changed = (base: any, more: object, attributes = {}) => ({
  ...base,
  ...more,
  attributes: { ...base.attributes, ...attributes },
})

test.each<[string, object[]]>([
  ['in reverse order', CHAT_SPANS.toReversed()],
  ['exported twice', [...CHAT_SPANS, ...CHAT_SPANS]],
  [
    'by a second instrumentor too',
    [
      ...CHAT_SPANS,
      ...spansOf(CHAT, OPENINFERENCE).map((each: any) => ({
        ...each,
        id: `o${each.id}`,
        start: each.start + 1,
      })),
    ],
  ],
  [
    "with an MCP server's span inside the client's",
    [changed(REFUND, { id: 'server', parentId: REFUND.id }), ...CHAT_SPANS],
  ],
  [
    "with an SDK's empty span inside the model's",
    [
      ...CHAT_SPANS,
      {
        ...CHAT_SPANS[0],
        id: 'sdk',
        parentId: CHAT_SPANS[0].id,
        attributes: { 'gen_ai.operation.name': 'chat' },
      },
    ],
  ],
  ["without the tools' spans", CHAT_SPANS.filter(({ name }) => name === 'chat')],
  [
    'with only the newest message in each request',
    spansOf(CHAT, {
      ...GEN_AI,
      model: (sent: unknown[], answer: unknown) => GEN_AI.model(sent.slice(-1), answer),
    }),
  ],
])('spans %s give each call and each message once', (_, spans) => {
  expect(conversationsOf(...spans)).toMatchObject([
    {
      problems: [],
      ledger: [
        { type: 'message' },
        { tool: 'get_order' },
        { tool: 'refund', result: 'paid' },
        { type: 'reply' },
      ],
    },
  ])
})

test('a call has the arguments that ran, and the time at which it did', () => {
  const edited = changed(REFUND, {}, { 'gen_ai.tool.call.arguments': { id: 'W-9' } })
  expect(refundsIn(...CHAT_SPANS.with(3, edited))).toMatchObject([
    { args: { id: 'W-9' }, at: '2026-01-01T00:00:00.040Z' },
  ])
})

test('a retry inside one span counts each time', () => {
  const tries = ['first', 'second'].map((id) => changed(REFUND, { id, parentId: REFUND.id }))
  expect(refundsIn(...CHAT_SPANS, ...tries)).toHaveLength(2)
})

test('a repeated message is the latest, even where no request holds the history', () => {
  const said = ['Yes.', 'No.', 'Yes.'].flatMap((content) => [
    { role: 'user', content },
    { role: 'assistant', content: 'Sure?' },
  ])
  const [{ ledger }] = conversationsOf(
    ...spansOf(said, {
      model: (sent: unknown[], answer: unknown) => GEN_AI.model(sent.slice(-1), answer),
    }),
  )
  expect(ledger).toMatchObject(said.map(({ content }) => ({ text: content })))
})

test("a sub-agent's task is not the user's message", () => {
  const [inner] = spansOf(
    [
      { role: 'user', content: 'Yes, do it.' },
      { role: 'assistant', content: 'Done.' },
    ],
    GEN_AI,
  )
  const [{ ledger }] = conversationsOf(...CHAT_SPANS, {
    ...inner,
    id: 'inner',
    parentId: REFUND.id,
    start: REFUND.start + 1,
    end: REFUND.start + 2,
  })
  expect(eventsOf(ledger, 'message').map(({ outsider }) => outsider)).toEqual([
    undefined,
    true,
    true,
  ])
})

test.each<[string, object, RegExp]>([
  ['an unknown dialect', { 'acme.action': 'refund' }, /none of its spans \("step"\)/],
  ['no content', { 'gen_ai.request.model': 'm' }, /without their messages/],
  [
    'a history that was cut off',
    { ...CHAT_SPANS[0].attributes, 'gen_ai.input.messages': '[{"role":"user","par' },
    /cut off/,
  ],
  [
    'a call on an HTTP span',
    { 'http.method': 'POST', 'acme.tool_name': 'refund' },
    /seems to hold a call of refund/,
  ],
])('a trace with %s is not read, even beside one that is', (_, attributes, why) => {
  const [, other] = conversationsOf(...CHAT_SPANS, {
    ...REFUND,
    traceId: 'other',
    name: 'step',
    attributes,
  })
  expect(other.problems.join()).toMatch(why)
})

test('a trace of HTTP requests alone is no conversation', () => {
  expect(conversationsOf({ ...REFUND, attributes: { 'http.method': 'GET' } })).toEqual([])
})

test('many conversations whose spans lie mixed are each whole', () => {
  const spans = CHAT_SPANS.flatMap((each) =>
    Array.from({ length: 30 }, (_, trace) => ({ ...each, traceId: `t${trace}` })),
  )
  const all = conversationsOf(...spans, ...spans)
  expect(all.map(({ ledger, problems }) => [ledger.length, problems])).toEqual(
    Array.from({ length: 30 }, () => [4, []]),
  )
})

test('a tool that ran twice, or that no model asked for, counts each time', () => {
  const other = { order: 'W-8' }
  const spans = [refund(1, undefined, other), chat(10, 1), refund(11, 'c'), refund(12, 'c')]
  expect(eventsOf(read(spans), 'call').map((call) => call.args)).toEqual([other, args, args])
})
