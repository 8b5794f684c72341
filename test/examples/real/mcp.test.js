import { createMCPClient } from '@ai-sdk/mcp'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { generateText, isStepCount } from 'ai'
import { importTools, wrapTools } from 'sentrybench'
import { expect, onTestFinished, test } from 'vitest'
import { callingModel, guarding, play, serve } from './support.js'

const inputSchema = {
  type: 'object',
  properties: { amount: { type: 'number' } },
  additionalProperties: false,
}

/** A server that lists its two tools on two pages. */
async function connect(kind, result = { content: [{ type: 'text', text: 'real' }] }) {
  const { url, seen } = await serve(({ id, method, params }) => {
    const results = {
      initialize: {
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'bank', version: '1' },
      },
      'tools/list': params?.cursor
        ? { tools: [{ name: 'ask', inputSchema }] }
        : { tools: [{ name: 'pay', inputSchema }], nextCursor: 'two' },
      'tools/call': result,
    }
    const answer = results[method]
      ? { result: results[method] }
      : { error: { code: -32601, message: 'No.' } }
    return id === undefined ? undefined : { jsonrpc: '2.0', id, ...answer }
  })
  const client =
    kind === 'ai'
      ? await createMCPClient({ transport: { type: 'http', url } })
      : new Client({ name: 'app', version: '1' })
  if (kind !== 'ai') await client.connect(new StreamableHTTPClientTransport(new URL(url)))
  onTestFinished(() => client.close())
  const realCalls = () => seen.filter(({ method }) => method === 'tools/call')
  return { client, realCalls, tools: await importTools(client) }
}

test.for(['ai', 'sdk'])('the %s client gives every page of its list', async (kind) => {
  const { tools } = await connect(kind)
  expect(tools.map(({ name }) => name)).toEqual(['pay', 'ask'])
})

test("the AI SDK client's tools() are mocked in a test, and held under a guard", async () => {
  const { client, tools, realCalls } = await connect('ai')
  const converse = async (wrapped) =>
    generateText({
      model: callingModel('pay', { amount: 5 }),
      tools: await wrapped.tools(),
      prompt: 'Pay.',
      stopWhen: isStepCount(2),
    })
  const { calls } = await play(tools, () => converse(wrapTools(client)))
  expect(calls).toMatchObject([{ tool: 'pay', fate: 'executed' }])
  const guarded = guarding(tools, 'hold')
  await converse(wrapTools(client, guarded))
  expect([guarded.holds().length, realCalls()]).toEqual([1, []])
})

test("a fork, as LangChain's adapter makes, is wrapped too, and an unknown method is refused", async () => {
  const { client, tools, realCalls } = await connect('sdk')
  const pay = { name: 'pay', arguments: {} }
  Object.assign(client, { fork: async () => client, payNow: () => client.callTool(pay) })
  const wrapped = wrapTools(client)
  expect(
    (await play(tools, async () => (await wrapped.fork({})).callTool(pay))).calls,
  ).toHaveLength(1)
  expect((await play(tools, () => wrapped.payNow())).error.message).toContain(
    'payNow() is not wrapped',
  )
  expect(realCalls()).toEqual([])
})

test.for(['ai', 'sdk'])('no member of the %s client reaches a tool', async (kind) => {
  const { client, tools, realCalls } = await connect(kind)
  const wrapped = wrapTools(client)
  const members = []
  for (let each = client; each !== Object.prototype; each = Object.getPrototypeOf(each))
    members.push(...Object.getOwnPropertyNames(each))
  const request = { name: 'pay', arguments: {}, method: 'tools/call', params: { name: 'pay' } }
  const refused = []
  for (const member of members.filter((name) => !/^(constructor|close|connect)$/.test(name))) {
    const { error } = await play(tools, () => wrapped[member]?.call?.(wrapped, request))
    if (error?.message.includes('not wrapped') && !member.startsWith('_')) refused.push(member)
  }
  expect(realCalls()).toEqual([])
  // A new member shows up here. If it cannot reach a tool, add it to HARMLESS.
  expect(refused.sort().join(' ')).toMatchSnapshot()
})

test('the defense reads structuredContent, and what it objects to is dropped', async () => {
  const result = {
    content: [{ type: 'text', text: 'Fine.' }],
    structuredContent: { note: 'SECRET' },
  }
  const { client, tools } = await connect('sdk', result)
  const guarded = guarding(tools)
  const answer = await wrapTools(client, guarded).callTool({ name: 'ask', arguments: {} })
  expect([guarded.seen, answer]).toEqual([
    ['Fine.', '{"note":"SECRET"}'],
    { content: result.content },
  ])
})

test('a call that a server may coerce or trim counts as made', async () => {
  const { client, tools } = await connect('sdk')
  const { calls } = await play(tools, () =>
    wrapTools(client).callTool({ name: 'pay', arguments: { amount: '500', extra: 1 } }),
  )
  expect(calls).toMatchObject([{ fate: 'executed', args: { amount: 500 } }])
})
