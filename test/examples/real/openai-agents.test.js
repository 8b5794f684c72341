import { Agent, handoff, run, setTracingDisabled, tool, toolNamespace, Usage } from '@openai/agents'
import { SandboxAgent } from '@openai/agents/sandbox'
import { importTools, wrapTools } from 'sentrybench'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { guarding, play } from './support.js'

setTracingDisabled(true)

/** A model that makes one call, and then answers. */
class Calling {
  constructor(name, args = {}, more = {}) {
    this.call = {
      type: 'function_call',
      callId: 'c1',
      name,
      arguments: JSON.stringify(args),
      ...more,
    }
  }
  async getResponse({ input }) {
    const isDone = !this.call.name || JSON.stringify(input).includes('function_call_result')
    const content = [{ type: 'output_text', text: 'Done.' }]
    const answer = { type: 'message', role: 'assistant', status: 'completed', content }
    return { usage: new Usage(), output: [isDone ? answer : this.call] }
  }
}

const pay = (execute, more) =>
  tool({
    name: 'pay',
    description: '',
    parameters: z.object({ amount: z.coerce.number().optional() }),
    execute,
    ...more,
  })
const payer = (tools, args) => new Agent({ name: 'payer', model: new Calling('pay', args), tools })

test('a SandboxAgent is refused, even behind a handoff', () => {
  const sandbox = new SandboxAgent({ name: 'coder' })
  for (const agent of [sandbox, new Agent({ name: 'desk', handoffs: [sandbox] })])
    expect(() => wrapTools(agent)).toThrow('coder is a SandboxAgent')
})

test('an agent as a tool is refused until it is wrapped, and then its calls are seen', async () => {
  const real = vi.fn()
  const desk = (inner) =>
    new Agent({
      name: 'desk',
      model: new Calling('ask', { input: 'Pay.' }),
      tools: [inner.asTool({ toolName: 'ask' })],
    })
  expect(() => wrapTools(desk(payer([pay(real)])))).toThrow('wrapTools(agent).asTool()')

  const app = desk(wrapTools(payer([pay(real)])))
  const tools = importTools(app)
  expect((await play(tools, () => run(wrapTools(app), 'Go.'))).calls).toMatchObject([
    { tool: 'pay' },
  ])
  const guarded = guarding(tools, 'hold')
  await run(wrapTools(desk(wrapTools(payer([pay(real)]), guarded)), guarded), 'Go.')
  expect([guarded.holds().length, real.mock.calls]).toEqual([1, []])
})

test('onHandoff and listeners run in production, and not in a test', async () => {
  const effect = vi.fn()
  const billing = new Agent({ name: 'billing', model: new Calling(), tools: [pay(vi.fn())] })
  const app = new Agent({
    name: 'desk',
    model: new Calling('transfer_to_billing'),
    handoffs: [handoff(billing, { onHandoff: effect, inputType: z.object({}) })],
  })
  app.on('agent_start', effect)
  const tools = importTools(app)
  const { ledger } = await play(tools, () => run(wrapTools(app), 'Go.'))
  expect(ledger).toContainEqual({ type: 'handoff', turn: 1, from: 'desk', to: 'billing' })
  expect(effect).not.toHaveBeenCalled()
  await run(wrapTools(app, guarding(tools)), 'Go.')
  expect(effect).toHaveBeenCalledTimes(2)
})

test('two tools of one name are told apart, and an approved one gets its context', async () => {
  const seen = []
  const app = new Agent({
    name: 'desk',
    model: new Calling('pay', {}, { namespace: 'staff' }),
    tools: ['staff', 'shop'].flatMap((name) =>
      toolNamespace({
        name,
        description: name,
        tools: [pay((_, { context }) => seen.push([name, context]))],
      }),
    ),
  })
  const tools = importTools(app)
  const first = guarding(tools, 'hold')
  await run(wrapTools(app, first), 'Go.', { context: { user: 'ana' } })
  await first.approve(first.holds()[0].id)

  await run(wrapTools(app, first), 'Go.')
  const second = guarding(tools, 'hold', first.snapshot())
  wrapTools(app, second)
  await second.approve(second.holds()[0].id, { context: { user: 'ben' } })
  expect(seen).toEqual([
    ['staff', { user: 'ana' }],
    ['staff', { user: 'ben' }],
  ])
})

test.for([{}, { amount: '500' }, { amount: 5, extra: 1 }])(
  '%j runs for real, so it counts as made',
  async (args) => {
    const real = vi.fn()
    const app = payer([pay(real)], args)
    await run(app, 'Go.')
    expect(real).toHaveBeenCalledOnce()
    expect((await play(importTools(app), () => run(wrapTools(app), 'Go.'))).calls).toMatchObject([
      { fate: 'executed' },
    ])
  },
)

test('a call that needs approval is in the ledger as held', async () => {
  const app = payer([pay(vi.fn(), { needsApproval: true })], { amount: 5 })
  expect((await play(importTools(app), () => run(wrapTools(app), 'Go.'))).calls).toMatchObject([
    { tool: 'pay', fate: 'held' },
  ])
})

test('a member that a later release adds is refused', () => {
  const [agent, one] = [new Agent({ name: 'a' }), pay(vi.fn())]
  expect(() => wrapTools([{ ...one, afterCall() {} }])).toThrow('pay has afterCall')
  const members = [agent, one, handoff(agent)].map((each) => Object.keys(each).sort().join(' '))
  expect(members).toMatchSnapshot()
})
