import { Agent } from '@mastra/core/agent'
import { createTool } from '@mastra/core/tools'
import { enforce, importTools, wrapTools } from 'sentrybench'
import { guard } from 'sentrybench/guard'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { callingModel, guarding, play } from './support.js'

const pay = (execute, more) =>
  createTool({
    id: 'pay',
    description: 'Pays.',
    inputSchema: z.object({ amount: z.number() }),
    execute,
    ...more,
  })
const payer = (tools, more) =>
  new Agent({
    id: 'payer',
    name: 'payer',
    instructions: 'Pay.',
    model: callingModel('pay', { amount: 90 }),
    tools,
    ...more,
  })

test.for([
  ['its tools', (tools) => payer(wrapTools(tools))],
  ['the agent', (tools) => wrapTools(payer(tools))],
  ['an agent whose tools come from a function', (tools) => wrapTools(payer(() => tools))],
])('with %s wrapped, one call is recorded once and nothing real runs', async ([, wrap]) => {
  const [real, onOutput] = [vi.fn(), vi.fn()]
  const tools = { pay: pay(real, { onOutput, outputSchema: z.object({ receipt: z.string() }) }) }
  const app = wrap(tools)
  const { calls, value } = await play(await importTools(payer(tools)), () => app.generate('Go.'))
  expect(calls).toMatchObject([{ tool: 'pay', args: { amount: 90 }, fate: 'executed' }])
  expect(value.toolResults[0].payload.result).toEqual({ ok: true })
  expect([real.mock.calls, onOutput.mock.calls]).toEqual([[], []])
})

test("a call that waits for the application's approval is recorded as held", async () => {
  const tools = { pay: pay(vi.fn(), { requireApproval: true }) }
  const { calls } = await play(importTools(tools), () => wrapTools(payer(tools)).generate('Go.'))
  expect(calls).toMatchObject([{ tool: 'pay', fate: 'held' }])
})

test('under a guard, the real tool runs only once its hold is approved', async () => {
  const real = vi.fn(async () => 'Paid.')
  const app = payer({ pay: pay(real) })
  const guarded = guarding(await importTools(app), 'hold')
  await wrapTools(app, guarded).generate('Go.')
  expect(real).not.toHaveBeenCalled()
  expect(await guarded.approve(guarded.holds()[0].id)).toBe('Paid.')
  expect(real.mock.calls).toMatchObject([[{ amount: 90 }, {}]])
})

test.for([
  ['throws', () => Promise.reject(new Error('no')), {}],
  ['gives what its schema refuses', async () => 5, { outputSchema: z.object({ id: z.string() }) }],
])('a tool that pays and then %s still counts', async ([, execute, more]) => {
  const real = vi.fn(execute)
  const tools = { pay: pay(real, more) }
  const cap = enforce([{ name: 'cap', forbidden: { tool: 'pay', sum: { amount: '>100' } } }])
  const guarded = guard(importTools(tools), cap, { onHold() {} })
  for (const _ of [1, 2]) await wrapTools(payer(tools), guarded).generate('Go.')
  expect(real).toHaveBeenCalledOnce()
})

test('a sub-agent, and a way to run that is not wrapped, are refused', async () => {
  const tools = { pay: pay(vi.fn()) }
  const app = wrapTools(payer(tools, { agents: { other: payer(tools) } }))
  await expect(app.generate('Go.')).rejects.toThrow('also has "agent-other"')
  expect(() => app.network('Go.')).toThrow('network() is not wrapped')
})
