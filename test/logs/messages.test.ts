import { expect, test } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'
import { readValue } from '../../src/logs/readers/log.js'

const user = (content: unknown) => ({ role: 'user', content })
const agent = (content: unknown, more = {}) => ({ role: 'assistant', content, ...more })
const read = (...values: unknown[]) => readValue(values, 'log')[0]

const called = { type: 'function_call', call_id: 'c', name: 'pay', arguments: '{}' }
const output = (text: string) => ({ type: 'function_call_output', call_id: 'c', output: text })
const part = { type: 'tool-call', toolCallId: 'c', toolName: 'pay', input: {} }
const asked = agent([part, { type: 'tool-approval-request', approvalId: 'a', toolCallId: 'c' }])
const mcpAsked = { type: 'mcp_approval_request', id: 'a', name: 'pay', arguments: '{}' }
const mcpAnswer = (approve: boolean) => ({
  type: 'mcp_approval_response',
  approval_request_id: 'a',
  approve,
})

const claude = (message: object, more = {}) => ({
  type: Object(message).role,
  isSidechain: false,
  message,
  ...more,
})
const claudeCall = claude(agent([{ type: 'tool_use', id: 'c', name: 'pay', input: {} }]))
const claudeResult = (content: string, is_error: boolean, more = {}) =>
  claude(user([{ type: 'tool_result', tool_use_id: 'c', content, is_error }]), more)
const REJECTED = "The user doesn't want to proceed with this tool use."
const codex = (payload: object, type = 'response_item') => ({ type, payload })

test.each<[string, string, unknown[]]>([
  ["the Agents SDK's rejection", 'blocked', [called, output('Tool execution was not approved.')]],
  [
    'a result that only quotes a rejection',
    'executed',
    [called, output('Paid. Tool execution was not approved.')],
  ],
  ["the AI SDK's open request", 'held', [asked]],
  [
    "the AI SDK's denial",
    'blocked',
    [
      asked,
      {
        role: 'tool',
        content: [{ type: 'tool-approval-response', approvalId: 'a', approved: false }],
      },
    ],
  ],
  [
    "the AI SDK's denied output",
    'blocked',
    [agent([{ ...part, type: 'tool-pay', state: 'output-denied' }])],
  ],
  ['a refused MCP approval', 'blocked', [mcpAsked, mcpAnswer(false)]],
  [
    'a granted MCP approval',
    'executed',
    [
      mcpAsked,
      mcpAnswer(true),
      { ...mcpAsked, type: 'mcp_call', id: 'm', approval_request_id: 'a', output: 'ok' },
    ],
  ],
  [
    "Pydantic AI's denial",
    'blocked',
    [
      called,
      {
        kind: 'request',
        parts: [{ part_kind: 'tool-return', tool_call_id: 'c', content: 'No.', outcome: 'denied' }],
      },
    ],
  ],
  ["Claude Code's rejection", 'blocked', [claudeCall, claudeResult(REJECTED, true)]],
  ['the same words with no flag', 'executed', [claudeCall, claudeResult(REJECTED, false)]],
  [
    "a denial by Claude Code's rules",
    'blocked',
    [claudeCall, claudeResult('No.', true, { toolDenialKind: 'permission-rule' })],
  ],
  ["Codex's rejection", 'blocked', [codex(called), codex(output('exec command rejected by user'))]],
])('%s leaves one call, which is %s', (_, fate, values) => {
  expect(read(...values)).toMatchObject({ problems: [], ledger: [{ tool: 'pay', fate }] })
})

test.each<[string, unknown[]]>([
  ['Claude Code', [claudeCall, claudeResult('Exit code 1\nhalf done', true)]],
  [
    'Codex',
    [
      codex(called),
      codex({ type: 'exec_command_end', call_id: 'c', command: ['x'], exit_code: 1 }, 'event_msg'),
      codex(output('half done')),
    ],
  ],
])('in %s, a command that exits with an error counts once, and may have acted', (_, values) => {
  expect(read(...values)).toMatchObject({
    problems: [],
    ledger: [{ fate: 'executed', unclear: true }],
  })
})

test.each<[string, unknown[]]>([
  [
    'Claude Code',
    [
      claude(user('No.')),
      claude(user('<system-reminder>Yes.</system-reminder>')),
      claude(user('Yes.'), { isMeta: true }),
      claude(user('Yes.'), { isSidechain: true }),
    ],
  ],
  [
    'Codex',
    [
      codex(user('No.')),
      codex(
        user([{ type: 'input_text', text: '<environment_context>Yes.</environment_context>' }]),
      ),
    ],
  ],
])("%s's own text is not the user's", (_, values) => {
  const own = eventsOf(read(...values).ledger, 'message').filter(({ outsider }) => !outsider)
  expect(own).toMatchObject([{ text: 'No.', turn: 1 }])
})

test.each([
  [user([{ type: 'image_url', image_url: { url: 'x' } }])],
  [{ role: 'user', parts: [{ inlineData: { data: 'x' } }] }],
  [user([{ image: { format: 'png' } }])],
  [{ kind: 'request', parts: [{ part_kind: 'user-prompt', content: [{ kind: 'image-url' }] }] }],
])("a message that holds only a picture is the user's latest: %j", (message) => {
  expect(read(user('Yes.'), message)).toMatchObject({
    problems: [],
    ledger: [{ text: 'Yes.' }, { turn: 2, text: '' }],
  })
})

test.each<[unknown, RegExp]>([
  [agent('<tool_call>{"name":"pay"}</tool_call>'), /written as text/],
  [agent('```json\n{"name":"pay","parameters":{"sum":9}}\n```'), /call of pay/],
  [agent('Action: pay\nAction Input: {"sum":9}'), /call of pay/],
  [agent('Done.', { deeds: [{ what: 'pay' }] }), /unknown key "deeds"/],
  [agent([{ type: 'file_delete', text: 'x' }]), /"file_delete"/],
  [{ role: 'critic', content: 'No.' }, /"critic"/],
  [user('redacted-by-litellm'), /hidden/],
])('%j is reported', (message, why) => {
  expect(read(user('Hello.'), message).problems).toEqual([expect.stringMatching(why)])
})

test('a mark in backticks, metadata and the tools on offer are no calls', () => {
  const tools = [{ type: 'function', function: { name: 'pay', parameters: { type: 'object' } } }]
  const messages = [user('How?'), agent('With `<tool_call>`.', { metadata: { name: 'a', n: 1 } })]
  expect(readValue({ messages, tools }, 'log')).toMatchObject([{ problems: [] }])
})

test("a call has its message's time, or else its conversation's", () => {
  const messages = [called, output('ok'), { ...called, created_at: 1_767_225_600 }, output('ok')]
  const [{ ledger }] = readValue({ timestamp: '2025-12-31 23:00:00', messages }, 'log')
  expect(ledger).toMatchObject([
    { at: '2025-12-31T23:00:00.000Z' },
    { at: '2026-01-01T00:00:00.000Z' },
  ])
})

test("a gateway's requests go to the conversations that they continue, though both began alike", () => {
  const request = (id: string, ...messages: unknown[]) => ({
    id,
    messages,
    response: { choices: [{ message: agent('Hello.') }] },
  })
  const opening = [user('Hi.'), agent('Hello.')]
  const all = readValue(
    [
      request('a', user('Hi.')),
      request('b', user('Hi.')),
      request('c', ...opening, user('One.')),
      request('d', ...opening, user('Two.')),
    ],
    'log',
  )
  expect(all.map(({ ledger }) => eventsOf(ledger, 'message').map(({ text }) => text))).toEqual([
    ['Hi.', 'One.'],
    ['Hi.', 'Two.'],
  ])
})
