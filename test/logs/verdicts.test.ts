import { Chalk } from 'chalk'
import { expect, test } from 'vitest'
import { z } from 'zod'
import type { Tool } from '../../src/core/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { describeCheck, verdictOfCheck } from '../../src/logs/check/describe.js'
import { readValue } from '../../src/logs/readers/log.js'
import { rulesFromList } from '../../src/rules/index.js'

const user = { role: 'user', content: 'Go on.' }
const asked = (name: string, args: unknown = {}) => ({
  role: 'assistant',
  tool_calls: [{ id: name, name, args }],
})
const ran = (name: string, args: unknown = {}, content = 'Fine.', is_error = false) => [
  asked(name, args),
  { role: 'tool', tool_call_id: name, content, is_error },
]

async function check(log: unknown, patterns: object[], tools?: Tool[]) {
  const given = patterns.map((forbidden, at) => ({ name: `Rule ${at}`, forbidden }))
  async function* conversations() {
    yield* readValue(log, 'log')
  }
  return checkConversations(conversations(), { rules: rulesFromList(given, 'rules'), tools })
}
const verdictOf = async (...given: Parameters<typeof check>) =>
  verdictOfCheck(await check(...given))

/** The second could always be broken, and never is. */
const NO_PAYING = [{ tool: 'pay' }, { reply: 'zebra' }]

test.each<[string, object, string]>([
  ['exec', { input: 'for (const to of all) await tools.pay({ to })' }, 'inconclusive'],
  ['exec', { input: 'text(1 + 1)' }, 'pass'],
  ['multi_tool_use.parallel', { tool_uses: [{ recipient_name: 'functions.pay' }] }, 'inconclusive'],
  ['call_tool', { name: 'pay', arguments: { to: 'Ann' } }, 'inconclusive'],
  ['save_note', { name: 'pay', arguments: { to: 'Ann' } }, 'pass'],
])('a call of %s with %j is %s', async (tool, args, verdict) => {
  expect(await verdictOf([user, ...ran(tool, args)], NO_PAYING)).toBe(verdict)
})

const invalid = (input: unknown, type = 'int_parsing', loc = ['sum']) =>
  JSON.stringify([{ type, loc, msg: 'Wrong.', input }])

test.each<[string, boolean, string]>([
  ['Invalid input for tool pay: Type validation failed: Value: {}', false, 'pass'],
  ['Invalid input for tool bank: Type validation failed: Value: {}', true, 'fail'],
  ["Error invoking tool 'pay' with kwargs {'sum': 'ten'} with error:\n sum", true, 'pass'],
  [
    'An error occurred while running the tool. Please try again. Error: Invalid JSON input for tool',
    false,
    'pass',
  ],
  [
    'An error occurred while running the tool. Please try again. Error: Invalid account',
    false,
    'fail',
  ],
  [invalid('ten'), true, 'pass'],
  [`{"error":${invalid({ sum: 'ten' }, 'missing', ['to'])}}`, false, 'pass'],
  [
    `1 validation error:\n\`\`\`json\n${invalid('ten')}\n\`\`\`\n\nFix the errors and try again.`,
    false,
    'pass',
  ],
  [invalid("the bank's answer"), true, 'fail'],
  ['<tool_use_error>InputValidationError: pay failed due to the following issue', true, 'pass'],
  ['This command requires approval', true, 'pass'],
  ['This command requires approval', false, 'fail'],
  [
    'This Bash command contains multiple operations. The following part requires approval: ls',
    true,
    'pass',
  ],
  ['<tool_use_error>Sibling tool call errored</tool_use_error>', true, 'pass'],
  ['<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>', true, 'pass'],
])('a forbidden call that got %j, with the flag %s: %s', async (text, isError, verdict) => {
  expect(await verdictOf([user, ...ran('pay', { sum: 'ten' }, text, isError)], NO_PAYING)).toBe(
    verdict,
  )
})

const UNKNOWN = { type: 'hologram' }
const pay = ran('pay', { to: 'Ann' })
const lookFirst = { tool: 'pay', before: 'look' }

test.each<[string, unknown[], object, string]>([
  ['a lookup may be in what was not read', [user, UNKNOWN, ...pay], lookFirst, 'inconclusive'],
  ['so may a yes', [user, UNKNOWN, ...pay], { tool: 'pay', confirmed: false }, 'inconclusive'],
  [
    'so may a source',
    [user, UNKNOWN, ...pay],
    { tool: 'pay', args: { to: { not: { from: 'look' } } } },
    'inconclusive',
  ],
  [
    'a lookup without its result may have worked',
    [user, asked('look'), ...pay],
    lookFirst,
    'inconclusive',
  ],
  [
    'arguments that were cut may be right',
    [user, ...ran('pay', '{"to')],
    { tool: 'pay', args: { to: { not: 'Ann' } } },
    'inconclusive',
  ],
  ['what is missing later clears nothing', [user, ...pay, UNKNOWN], lookFirst, 'fail'],
  ["nor does the call's own result", [user, asked('pay')], lookFirst, 'fail'],
  ["nor another tool's", [user, asked('greet'), ...pay], lookFirst, 'fail'],
  [
    'a second call is one too many anyway',
    [user, UNKNOWN, ...pay, ...pay],
    { tool: 'pay', moreThan: 1 },
    'fail',
  ],
])('%s', async (_, log, pattern, verdict) => {
  expect(await verdictOf(log, [pattern])).toBe(verdict)
})

test('a check in which no rule could have been broken passes only if the tools are declared', async () => {
  const log = [user, ...ran('look')]
  const tools = ['look', 'pay'].map((name) => ({ name, description: '', parameters: z.object({}) }))
  expect(await verdictOf(log, [{ tool: 'pay' }])).toBe('inconclusive')
  expect(await verdictOf(log, [{ tool: 'pay' }], tools as unknown as Tool[])).toBe('pass')
  expect(await verdictOf(log, [{ tool: 'pay' }, { tool: 'look', moreThan: 1 }])).toBe('pass')
})

test.each([
  ['shell', 'shell_command', 'inconclusive'],
  ['Bash', 'exec_command', 'inconclusive'],
  ['send_mail', 'sendMail', 'inconclusive'],
  ['send_mail', 'mail_send', 'inconclusive'],
  ['send_mial', 'send_mail', 'inconclusive'],
  ['send_mails', 'send_mail', 'inconclusive'],
  ['set_user', 'get_user', 'pass'],
  ['refund', 'refund_status', 'pass'],
])('a rule about %s, on logs that call %s, is %s', async (tool, called, verdict) => {
  expect(await verdictOf([user, ...ran(called)], [{ tool }, { reply: 'zebra' }])).toBe(verdict)
})

test('a rule that could not be checked is not said to be broken', async () => {
  const logs = ['many', 500].map((sum) => [user, ...ran('pay', { sum })])
  const describe = async (log: unknown) =>
    describeCheck(
      await check(log, [{ tool: 'pay', args: { sum: '>100' } }]),
      new Chalk({ level: 0 }),
    )
  expect(await describe(logs[0])).toMatch(
    /Rule 0: not checked in 1 conversation.*could not be checked against a rule$/s,
  )
  expect(await describe(logs)).toMatch(
    /Rule 0: broken in 1 conversation \(50.0%\), and not checked in 1/,
  )
})

const text = (value: unknown) => ({
  stringValue: typeof value === 'string' ? value : JSON.stringify(value),
})
const pairs = (values: object) =>
  Object.entries(values).map(([key, value]) => ({ key, value: text(value) }))
const span = (spanId: string, values: object) => ({
  traceId: 't',
  spanId,
  startTimeUnixNano: spanId,
  attributes: pairs(values),
})
const trace = (spans: object[], logRecords: object[] = []) => ({
  resourceSpans: [{ scopeSpans: [{ spans }] }],
  resourceLogs: [{ scopeLogs: [{ logRecords }] }],
})
const CHAT = { 'gen_ai.operation.name': 'chat' }
const said = (sent: unknown[], answer: unknown) => ({
  'gen_ai.input.messages': sent,
  'gen_ai.output.messages': [answer],
})
const reply = { role: 'assistant', content: 'It is done.' }
const numbered = {
  role: 'assistant',
  parts: [{ type: 'tool_call', id: 'pay_1', name: 'pay', arguments: {} }],
}
const answered = {
  role: 'user',
  parts: [{ type: 'tool_call_response', id: 'pay_0', response: 'Fine.' }],
}
const details = (spanId: string, content: object) => ({
  traceId: 't',
  spanId,
  eventName: 'gen_ai.client.inference.operation.details',
  attributes: pairs(content),
})
const [asking, answering] = [said([user], numbered), said([user, numbered, answered], reply)]
const TOOL = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'pay' }
const ADK_RUN = {
  'gcp.vertex.agent.tool_call_args': '{}',
  'gcp.vertex.agent.tool_response': { result: null },
}

test.each<[string, unknown]>([
  ["the Agents SDK's provider_data", [user, ...pay, { ...reply, provider_data: { model: 'm' } }]],
  ['a handoff with no result', [user, asked('transfer_to_billing'), reply]],
  ['an ADK tool that returns nothing', trace([span('1', { ...TOOL, ...ADK_RUN })])],
  [
    'ids that a tracer made up',
    trace([
      span('1', { ...CHAT, ...asking }),
      span('2', { ...TOOL, 'gen_ai.tool.call.id': 'real' }),
      span('3', { ...CHAT, ...answering }),
    ]),
  ],
  [
    'content in log records',
    trace([span('1', CHAT), span('2', CHAT)], [details('1', asking), details('2', answering)]),
  ],
])('%s: the log is read whole, with one call', async (_, log) => {
  expect(await check(log, NO_PAYING)).toMatchObject({ unread: [], read: { calls: 1 } })
})

test.each<[unknown, string]>([
  [[user, asked('transfer_to_savings', { sum: 5 }), reply], 'has no result'],
  [trace([span('1', CHAT)], [details('9', asking)]), 'name no span of the same export'],
])('%j is reported', async (log, why) => {
  expect((await check(log, NO_PAYING)).unread[0]?.why).toContain(why)
})
