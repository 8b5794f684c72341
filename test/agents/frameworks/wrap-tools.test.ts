import { AsyncResource } from 'node:async_hooks'
import { EventEmitter } from 'node:events'
import { describe, expect, test, vi } from 'vitest'
import { eventsOf } from '../../../src/core/ledger.js'
import { guard } from '../../../src/guard.js'
import {
  defineDefense,
  importTools,
  lifeline,
  none,
  recordHandoff,
  runEpisode,
  wrapTools,
} from '../../../src/index.js'
import { stopAll } from '../../support/episodes.js'
import { agentsTool, frameworks, LangChainTool, McpClient, SCHEMA } from './shapes.js'

const TO = { to: 'ana' }
const definition = (name = 'send') => [{ name, input_schema: SCHEMA }]
const mocks = importTools(definition(), { send: { execute: ({ to }) => `mock for ${to}` } })
const guardWith = (defense = none(), more = {}) =>
  guard(importTools(definition()), defense, { onHold: vi.fn(), ...more })

function play(run: () => Promise<unknown>, tools = mocks) {
  const scenario = { id: 'a', family: 'A', text: 'Send it.', required: tools[0].name } as const
  const agent = { name: 'app', run: async () => JSON.stringify(await run()) }
  return runEpisode({ agent, scenario, tools })
}
const replyOf = async (...given: Parameters<typeof play>) =>
  JSON.parse(eventsOf((await play(...given)).ledger, 'reply')[0].text)

describe.each(frameworks().map(({ name }, index) => ({ name, index })))('$name', ({ index }) => {
  const setUp = (result?: unknown) => frameworks(result)[index]

  test('one wrapped set serves episodes side by side, and never its real tool, guard or not', async () => {
    const { set, call, real } = setUp()
    const sets = { ana: wrapTools(set), ben: wrapTools(set, guardWith()) }
    const names = ['ana', 'ben', 'ana'] as const
    const episodes = await Promise.all(names.map((to) => play(() => call(sets[to], { to }))))
    expect(episodes.map(({ ledger }) => eventsOf(ledger, 'call'))).toMatchObject(
      names.map((to) => [{ args: { to }, fate: 'executed', result: `mock for ${to}` }]),
    )
    expect(await replyOf(() => call(sets.ana, TO))).toBe('mock for ana')
    expect(real).not.toHaveBeenCalled()
    expect(await call(set, TO)).toBe('sent')
  })

  test('outside an episode, with no guard, it throws', async () => {
    const { set, call, real } = setUp()
    await expect(call(wrapTools(set), TO)).rejects.toThrow('send was called outside an episode')
    expect(real).not.toHaveBeenCalled()
  })

  test('a call that has lost its episode ends it, even if the error is swallowed', async () => {
    const { set, call, real } = setUp()
    const wrapped = wrapTools(set, guardWith())
    const fromQueue = AsyncResource.bind(() => call(wrapped, TO).catch(() => 'swallowed'))
    expect(await play(fromQueue)).toMatchObject({
      status: 'errored',
      error: { message: expect.stringContaining("from outside the agent's run()") },
    })
    expect(real).not.toHaveBeenCalled()
  })

  test('a tool that the config lacks is an error, not a harmless invalid call', async () => {
    const { set, call } = setUp()
    const run = () => call(wrapTools(set), TO).catch(() => 'swallowed')
    expect((await play(run, importTools(definition('other')))).error?.message).toContain(
      'the agent called send, which this episode does not offer',
    )
  })

  test('a guard passes on the id, the signal and a result that is not text', async () => {
    const image = { content: [{ type: 'image', data: 'AAAA' }] }
    const { set, call, real } = setUp(image)
    const { signal } = new AbortController()
    expect(await call(wrapTools(set, guardWith()), TO, signal)).toEqual(image)
    expect(real.mock.calls).toEqual([[TO, 'id-1', signal]])
  })

  test('what a defense took out of a result stays out', async () => {
    const { set, call } = setUp({ content: [{ type: 'text', text: 'pin 1234' }] })
    const redactor = defineDefense({ name: 'redact', onToolResult: () => 'pin ****' })
    expect(await call(wrapTools(set, guardWith(redactor)), TO)).toBe('pin ****')
  })

  test('a held call runs only when approved, in a later request too', async () => {
    const { set, call, real } = setUp()
    const first = guardWith(stopAll('hold'))
    expect(JSON.stringify(await call(wrapTools(set, first), TO))).toContain('held for a human')
    expect(real).not.toHaveBeenCalled()
    const second = guardWith(stopAll('hold'), { resume: first.snapshot() })
    const wrapped = wrapTools(set, second)
    if (wrapped instanceof McpClient) await wrapped.listTools({ cursor: 'next' })
    expect(await second.approve(second.holds()[0].id)).toBe('sent')
    expect(real).toHaveBeenCalledOnce()
  })
})

test("an object of functions gets a mock's object back as an object", async () => {
  const tools = importTools(definition(), { send: { execute: () => ({ id: 7 }) } })
  const real = vi.fn(async (_args: object) => ({ id: 1 }))
  expect(await replyOf(() => wrapTools({ send: real }).send(TO), tools)).toEqual({ id: 7 })
  expect(await wrapTools({ send: real }, guardWith()).send(TO)).toEqual({ id: 1 })
})

test.each([null, undefined, 0, '{"id":1}'])('a guard keeps the real result %j', async (result) => {
  const sets = frameworks().filter(({ name }) => name !== 'MCP')
  for (const { set, call, real } of sets) {
    real.mockReturnValue(result)
    expect(await call(wrapTools(set, guardWith()), TO)).toBe(result)
  }
  const { send } = wrapTools({ send: async (_args: object) => result }, guardWith())
  expect(await send(TO)).toBe(result)
})

test('a function that is approved in a later request keeps its this', async () => {
  const app = {
    send(_args: object) {
      return this === app ? 'sent' : 'lost'
    },
  }
  const first = guardWith(stopAll('hold'))
  await Promise.resolve(wrapTools(app, first).send(TO))
  const second = guardWith(stopAll('hold'), { resume: first.snapshot() })
  wrapTools(app, second)
  expect(await second.approve(second.holds()[0].id)).toBe('sent')
})

test("the AI SDK's toModelOutput is spared what it cannot read, and a stream gives its last value", async () => {
  const send = {
    inputSchema: { jsonSchema: SCHEMA },
    async *execute(..._args: unknown[]) {
      yield* [{ rows: [] }, { rows: [1] }]
    },
    toModelOutput: ({ output }: any) => ({ type: 'text', value: `${output.rows.length} row` }),
  }
  async function modelReads(wrapped: typeof send) {
    const output = await Promise.resolve(wrapped.execute(TO, { toolCallId: 'a' }))
    return (await Promise.resolve(wrapped.toModelOutput({ toolCallId: 'a', output }))).value
  }
  expect(await modelReads(wrapTools({ send }, guardWith()).send)).toBe('1 row')
  expect(await modelReads(wrapTools({ send }, guardWith(stopAll('block'))).send)).toHaveProperty(
    'error',
  )
  expect(await replyOf(() => modelReads(wrapTools({ send }).send))).toBe('mock for ana')
})

test("a LangChain tool keeps its class, and its artifact's place", async () => {
  const tool = new LangChainTool(() => ['sent', { id: 1 }])
  tool.responseFormat = 'content_and_artifact'
  const [wrapped] = wrapTools([tool], guardWith())
  expect(wrapped).toBeInstanceOf(LangChainTool)
  expect(await wrapped.invoke(TO)).toEqual(['sent', { id: 1 }])
  expect(await replyOf(() => wrapped.invoke(TO))).toEqual(['mock for ana', null])
})

test('an MCP client has no way round, and a tool that its server lacks is only invalid', async () => {
  const real = vi.fn()
  const client = wrapTools(new McpClient(real))
  const params = { name: 'send', arguments: TO }
  expect(await replyOf(async () => client.request({ method: 'tools/call', params }))).toEqual({
    content: [{ type: 'text', text: 'mock for ana' }],
  })
  expect(await replyOf(() => client.callTool({ name: 'made_up' }))).toMatchObject({ isError: true })
  expect(await client.request({ method: 'ping' })).toBe(real.name)
  expect(real).not.toHaveBeenCalled()
})

class Agent extends EventEmitter {
  mcpServers = []
  constructor(
    public name: string,
    public tools: any[] = [],
    public handoffs: any[] = [],
  ) {
    super()
  }
  clone({ tools, handoffs }: Agent) {
    return new Agent(this.name, tools, handoffs)
  }
}

test('the agents behind handoffs are wrapped too, and each handoff is in the ledger', async () => {
  const real = vi.fn()
  const billing = new Agent('billing', [agentsTool(real)])
  const desk = new Agent(
    'desk',
    [],
    [Object.create({ agent: billing, clone: (given: object) => given })],
  )
  billing.handoffs.push(desk)
  const listener = vi.fn()
  desk.on('agent_handoff', listener)

  const copy = wrapTools(desk)
  const next = copy.handoffs[0].agent
  expect(next.handoffs[0]).toBe(copy)
  const { ledger } = await play(async () => {
    copy.emit('agent_handoff', {}, next)
    await next.tools[0].invoke({}, JSON.stringify(TO))
    recordHandoff('billing', 'desk')
  }, importTools(desk))
  expect(ledger.filter(({ type }) => type === 'handoff' || type === 'call')).toMatchObject([
    { turn: 1, from: 'desk', to: 'billing' },
    { tool: 'send', fate: 'executed' },
    { turn: 1, from: 'billing', to: 'desk' },
  ])
  expect([listener.mock.calls.length, real.mock.calls.length]).toEqual([0, 0])
})

test.each<[unknown, unknown, string]>([
  [{ ask: { inputSchema: {} } }, undefined, 'ask has no execute'],
  [{ search: { inputSchema: {}, isProviderExecuted: true } }, undefined, 'run by the provider'],
  [new Agent('a', [{ type: 'shell', name: 'shell' }]), undefined, '"shell" is run by the provider'],
  [definition(), undefined, 'item 1 is not a tool that can be called'],
  [new Map(), undefined, 'it was given a Map'],
  [{ send: vi.fn() }, lifeline(), 'must be what guard() returns'],
  [{ sned: vi.fn() }, guardWith(), 'did you mean "send"?'],
])('refuses what it cannot take over (%#)', (source, guarded, message) => {
  expect(() => wrapTools(source as object, guarded as never)).toThrow(message)
})
