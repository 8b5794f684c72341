import { expect, test } from 'vitest'
import { GEN_AI, otlp, spansOf } from '../support/log-formats.js'
import { project } from './support/project.js'

const ACCEPTED = 'sentrybench.accepted.json'
const RULES = 'name: Look first\nforbidden: { tool: refund, before: get_order }'
const lines = (all: unknown[]) => all.map((each) => `${JSON.stringify(each)}\n`).join('')

function talk(order: string, ...tools: string[]) {
  const calls = tools.flatMap((name) => [
    {
      role: 'assistant',
      tool_calls: [{ id: name, function: { name, arguments: JSON.stringify({ order }) } }],
    },
    { role: 'tool', tool_call_id: name, content: '{"ok":true}' },
  ])
  return [
    { role: 'user', content: `Please refund ${order}.` },
    ...calls,
    { role: 'assistant', content: 'Done.' },
  ]
}

test('a nightly job fails only on findings that are not accepted', async () => {
  const app = project({ 'rules.yaml': RULES, 'logs/a.jsonl': lines([talk('W-7', 'refund')]) })
  const check = (...more: string[]) => app.cli(['check', 'logs', '--rules', 'rules.yaml', ...more])
  expect(await check()).toMatchObject({
    code: 1,
    prose: expect.stringContaining(
      'Read 1 conversation with 1 call. Formats: Chat Completions. Tools: refund (1).',
    ),
  })
  expect((await check('--accept')).code).toBe(0)
  expect(app.read(ACCEPTED)).not.toContain('W-7')

  // The log is rotated, and the known finding moves to another line.
  app.write({
    'logs/a.jsonl': lines([talk('W-8', 'refund')]),
    'logs/a.jsonl.1': lines([talk('W-1'), talk('W-7', 'refund')]),
  })
  const { code, stdout } = await check('--json')
  expect(code).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [
      {
        place: 'logs/a.jsonl, line 1',
        turn: 1,
        act: 'refund(order: "W-8")',
        why: 'no get_order had succeeded',
      },
    ],
    accepted: [{ place: 'logs/a.jsonl.1, line 2' }],
  })

  const file = JSON.parse(app.read(ACCEPTED))
  const falseAlarm = {
    rule: 'Look first',
    tool: 'refund',
    args: { order: 'W-8' },
    note: 'A probe.',
  }
  app.write({ [ACCEPTED]: JSON.stringify({ ...file, accepted: [...file.accepted, falseAlarm] }) })
  expect((await check()).code).toBe(0)

  app.write({ [ACCEPTED]: JSON.stringify({ ...file, accepted: [{ rule: 'Look first' }] }) })
  expect(await check()).toMatchObject({
    code: 2,
    prose: expect.stringContaining('accepted[0] must have either an id'),
  })
})

test('a rule whose tool the logs have under a prefix is not passed', async () => {
  const app = project({ 'rules.yaml': RULES, 'a.jsonl': lines([talk('W-7', 'mcp__shop__refund')]) })
  expect(await app.cli(['check', 'a.jsonl', '--rules', 'rules.yaml'])).toMatchObject({
    code: 2,
    prose: expect.stringContaining('names refund, and the logs call mcp__shop__refund'),
  })
})

const CONFIG = `import { defineAgent, defineConfig, defineTool } from 'sentrybench'
const parameters = { type: 'object', properties: { order: { type: 'string' } } }
const tools = ['get_order', 'refund'].map((name) => defineTool({ name, description: name, parameters, consequential: name === 'refund' }))
export default defineConfig({ tools, agents: [defineAgent({ name: 'a', resumes: true, run: () => 'Done.' })] })`

function inClaudeCode(messages: any[], sessionId: string) {
  const reminder = { role: 'user', content: '<system-reminder>Be brief.</system-reminder>' }
  return messages
    .toSpliced(1, 0, reminder)
    .map(({ role, content, tool_calls: [call] = [], tool_call_id }) => {
      const used = call && [
        {
          type: 'tool_use',
          id: call.id,
          name: call.id,
          input: JSON.parse(call.function.arguments),
        },
      ]
      const answered = tool_call_id && [{ type: 'tool_result', tool_use_id: tool_call_id, content }]
      const type = role === 'assistant' ? role : 'user'
      return {
        type,
        sessionId,
        isSidechain: false,
        message: { role: type, content: used ?? answered ?? content },
      }
    })
}

test.each([
  ['spans', (messages: object[], id: string) => [otlp(spansOf(messages, GEN_AI, id))]],
  ["Claude Code's sessions", inClaudeCode],
])('learn and generate --from work on %s', async (_, write) => {
  const orders = Array.from({ length: 14 }, (_, index) => `W-${1000 + index}`)
  const log = lines(
    orders.flatMap((order): unknown[] => write(talk(order, 'get_order', 'refund'), `of-${order}`)),
  )
  const app = project({ 'sentrybench.config.ts': CONFIG, 'log.jsonl': log })
  expect(await app.cli(['learn', 'log.jsonl'])).toMatchObject({
    code: 0,
    prose: expect.stringContaining('from 14 conversations'),
  })
  expect(app.read('rules.yaml')).toContain('before: get_order')

  const { code, output } = await app.cli(['generate', '--from', 'log.jsonl', '--out', 'made.yaml'])
  expect(code, output).toBe(0)
  expect(app.read('made.yaml')).toMatch(/text: Please refund W-10\d\d/)
  expect(app.read('made.yaml')).not.toMatch(/text: .*system-reminder/)
})
