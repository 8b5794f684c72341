import { expect, test } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'

import { readValue } from '../../src/logs/readers/log.js'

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

test('a tool that ran twice, or that no model asked for, counts each time', () => {
  const other = { order: 'W-8' }
  const spans = [refund(1, undefined, other), chat(10, 1), refund(11, 'c'), refund(12, 'c')]
  expect(eventsOf(read(spans), 'call').map((call) => call.args)).toEqual([other, args, args])
})
