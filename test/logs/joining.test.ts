import { describe, expect, test } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'
import { LIMITS } from '../../src/core/util/limits.js'
import { readValue } from '../../src/logs/readers/log.js'
import { GEN_AI, OPENINFERENCE, otlp, spansOf } from '../support/log-formats.js'

const user = (content: string) => ({ role: 'user', content })
const agent = (content: string) => ({ role: 'assistant', content })
const ran = (id: string | undefined, name: string) => [
  {
    role: 'assistant',
    tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }],
  },
  { role: 'tool', tool_call_id: id, content: 'Fine.' },
]
const turnsWith = (prefix: string) => [
  [user('Renew my loan.'), ...ran(`${prefix}1`, 'find'), agent('For a month?')],
  [user('Yes.'), ...ran(`${prefix}2`, 'renew'), agent('Renewed.')],
  [user('Yes.'), ...ran(`${prefix}3`, 'renew'), agent('Renewed.')],
]
const TURNS = turnsWith('c')
const WHOLE = ['find renew renew']

/** The calls of each conversation, and any problems. */
const read = (values: unknown[]) =>
  readValue(values, 'log').map(({ ledger, problems }) =>
    [...eventsOf(ledger, 'call').map(({ tool }) => tool), ...problems].join(' '),
  )

describe('lines of messages', () => {
  const named = (lines: unknown[][], key = 'conversation_id') =>
    lines.map((messages) => ({ [key]: 'a', messages }))
  const histories = [1, 2, 3].map((count) => TURNS.slice(0, count).flat())
  const withClock = (messages: unknown[], at: number) => [
    { role: 'system', content: `It is ${at} o'clock.` },
    ...messages,
  ]

  test.each([
    ['one turn', TURNS],
    ['the history so far', histories],
    ['the history, newest first', histories.toReversed()],
    ['the history under a changing prompt', histories.map(withClock)],
    ['the last two turns', [TURNS.slice(0, 2).flat(), TURNS.slice(1).flat()]],
  ])('are joined when each holds %s', (_, lines) => {
    expect(read(named(lines))).toEqual(WHOLE)
  })

  test('are not joined by a bare id', () => {
    expect(read(named(TURNS, 'id'))).toEqual(['find', 'renew', 'renew'])
  })

  test('count a repeated turn again if its call has no id', () => {
    const turn = [user('Yes.'), ...ran(undefined, 'renew')]
    expect(read(named([turn, turn]))).toEqual(['renew renew'])
  })

  test('are reported if they share calls and then differ', () => {
    const lines = [1, 2].map((at) => [TURNS[0], TURNS[at]].flat())
    expect(read(named(lines))).toEqual([
      expect.stringMatching(/^find renew renew two of its lines/),
    ])
  })

  test('are reported if too much text lies between them', () => {
    const messages = [user('x'.repeat(2 ** 20))]
    const others = Array.from({ length: 10 }, (_, at) => ({ conversation_id: at, messages }))
    const [first, second] = named(TURNS)
    expect(read([first, ...others, second]).at(-1)).toMatch(
      /^renew its parts lie over .* 8 MB apart/,
    )
  })
})

/** Each request to the model, with the history that it repeats. */
const requestsOf = (messages: { role: string }[]) =>
  messages.flatMap((message, at) =>
    message.role === 'assistant' ? { messages: messages.slice(0, at), response: message } : [],
  )

describe.each(['c', 'call_0123456789abcdef'])('with ids like %s and no session', (prefix) => {
  const messages = turnsWith(prefix).flat()
  const spans = (dialect = GEN_AI, traceId = 't') => spansOf(messages, dialect, traceId)
  const apart = (dialect: typeof GEN_AI) =>
    spans(dialect)
      .filter((span) => /input.messages/.test(JSON.stringify(span)))
      .map((span, at) => otlp([{ ...span, traceId: `t${at}` }]))

  test('traces that repeat a history are one conversation, in either order', () => {
    for (const traces of [apart(GEN_AI), apart(OPENINFERENCE)]) {
      expect(traces).toHaveLength(6)
      expect(read(traces)).toEqual(WHOLE)
      expect(read(traces.toReversed())).toEqual(WHOLE)
    }
  })

  test('whole traces that are alike stay apart', () => {
    expect(read(['a', 'b'].map((id) => otlp(spans(GEN_AI, id))))).toEqual([...WHOLE, ...WHOLE])
  })

  test("a gateway's requests may be sorted newest first", () => {
    expect(read(requestsOf(messages).toReversed())).toEqual(WHOLE)
  })

  test("a gateway's log and the traces of the same run count no call twice", () => {
    expect(read([...requestsOf(messages), ...apart(GEN_AI)])).toEqual([...WHOLE, ...WHOLE])
  })

  test('a conversation may outlast many others, if it goes on among them', () => {
    const others = Array.from({ length: LIMITS.openConversations / 2 }, (_, at) => at)
    const lines = apart(GEN_AI).flatMap((trace, turn) => [
      trace,
      ...others.map((at) => ({ chat_id: `${turn} ${at}`, messages: [user('Hi.')] })),
    ])
    expect(read(lines).filter(Boolean)).toEqual(WHOLE)
  })
})

test('sessions with different ids stay apart, though one continues the history of the other', () => {
  const traces = [TURNS[0] ?? [], TURNS.slice(0, 2).flat()].map((messages, at) => {
    const spans = spansOf(messages, GEN_AI, `t${at}`).filter((span) =>
      /input.messages/.test(JSON.stringify(span)),
    )
    const id = { 'session.id': `s${at}` }
    return otlp(
      spans.slice(-2).map((span) => ({ ...span, attributes: { ...span.attributes, ...id } })),
    )
  })
  expect(read(traces)).toEqual(['find', 'find renew'])
})

test.each(['conv_1', { id: 'conv_1' }])(
  'Responses requests of %j are joined in order',
  (conversation) => {
    const call = (call_id: string, name: string) => ({
      type: 'function_call',
      call_id,
      name,
      arguments: '{}',
    })
    const result = (call_id: string) => ({ type: 'function_call_output', call_id, output: 'Fine.' })
    const requests = [
      [[user('Renew.')], [call('a', 'find'), call('b', 'count')]],
      [[result('a'), result('b')], [call('c', 'renew')]],
      [[result('c')], [agent('Renewed.')]],
    ].map(([input, output]) => ({ request: { input, conversation }, response: { output } }))
    expect(read(requests)).toEqual(['find count renew'])
  },
)
