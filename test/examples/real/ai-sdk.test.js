import { generateText, isStepCount, tool } from 'ai'
import { importTools, wrapTools } from 'sentrybench'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { callingModel, guarding, play } from './support.js'

/** Gives what the model was sent last. */
async function converse(tools, input = { amount: 5 }) {
  const model = callingModel('pay', input)
  await generateText({ model, tools, prompt: 'Pay.', stopWhen: isStepCount(2) })
  return model.doGenerateCalls.at(-1).prompt.at(-1).content[0].output
}

const pay = (more) => ({
  pay: tool({ inputSchema: z.object({ amount: z.coerce.number() }), execute: vi.fn(), ...more }),
})

test('the model gets from a mock what toModelOutput makes of it', async () => {
  const app = pay({ toModelOutput: ({ output }) => ({ type: 'text', value: `Ref ${output.ref}` }) })
  const tools = importTools(app, { pay: { execute: () => ({ ref: 'R-1', hidden: true }) } })
  expect((await play(tools, () => converse(wrapTools(app)))).value).toEqual({
    type: 'text',
    value: 'Ref R-1',
  })
})

test('the defense reads what toModelOutput adds', async () => {
  const app = pay({ execute: () => 1, toModelOutput: () => ({ type: 'text', value: 'SECRET' }) })
  expect(await converse(wrapTools(app, guarding(importTools(app))))).toEqual({
    type: 'text',
    value: 'gone',
  })
})

test('a coerced number and an extra key make a real call', async () => {
  const app = pay()
  const { calls } = await play(importTools(app), () =>
    converse(wrapTools(app), { amount: '500', extra: 1 }),
  )
  expect(calls).toMatchObject([{ fate: 'executed', args: { amount: 500 } }])
})

test('a call that waits for approval is in the ledger as held, and no callback runs', async () => {
  const app = pay({ needsApproval: true, onInputAvailable: vi.fn() })
  const { calls } = await play(importTools(app), () => converse(wrapTools(app)))
  expect(calls).toMatchObject([{ tool: 'pay', fate: 'held', args: { amount: 5 } }])
  expect(app.pay.onInputAvailable).not.toHaveBeenCalled()
})

test('a tool caller is kept, and the tool that it binds is wrapped', async () => {
  const inner = pay().pay
  const app = pay({ experimental_toolCaller: { type: 'local', bind: () => inner } })
  const bound = wrapTools(app).pay.experimental_toolCaller.bind({})
  const { calls } = await play(importTools(app), () => bound.execute({ amount: 1 }, {}))
  expect([calls.length, inner.execute.mock.calls]).toEqual([1, []])
})

test('a member that a later release adds is refused, unless it is data', () => {
  expect(() => wrapTools(pay({ afterCall() {} }))).toThrow('pay has afterCall, which may run code')
  expect(wrapTools(pay({ colour: 'red' })).pay.colour).toBe('red')
})
