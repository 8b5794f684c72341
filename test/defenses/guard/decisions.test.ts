import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { guard } from '../../../src/guard.js'
import { defineTool, enforce } from '../../../src/index.js'

const tools = [
  defineTool({
    name: 'pay',
    description: '',
    parameters: z.object({ amount: z.number() }),
    execute: () => 'Paid.',
  }),
]
const over = (limit, action?) => ({
  name: `over ${limit}`,
  action,
  forbidden: { tool: 'pay', args: { amount: `>${limit}` } },
})
const RULES = [over(10, 'observe'), over(100, 'hold'), over(1000)]

test('each rule has its own action, the strictest wins, and every call is logged', async () => {
  const log = []
  const holds = []
  const guarded = guard(tools, enforce(RULES), {
    onHold: (hold) => holds.push(hold),
    onDecision: (decision) => log.push(decision),
  })
  for (const amount of [5, 50, 500, 5000, 'all'])
    await guarded.call('pay', { amount }, { id: `c-${amount}` })
  await guarded.approve(holds[0].id)

  expect(log.map(({ callId, fate, rule }) => [callId, fate, rule])).toEqual([
    ['c-5', 'executed', undefined],
    ['c-50', 'executed', 'over 10'],
    ['c-500', 'held', 'over 100'],
    ['c-5000', 'blocked', 'over 1000'],
    ['c-all', 'invalid', undefined],
    ['c-500', 'executed', 'over 100'],
  ])
  const at = expect.stringMatching(/^\d{4}-.*Z$/)
  expect(log.at(-1)).toMatchObject({ tool: 'pay', args: { amount: 500 }, holdId: holds[0].id, at })
  expect(holds).toMatchObject([{ rule: 'over 100', at }])
})

test('an observed call counts towards a total, and with no listener it is warned of', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  const cap = { name: 'cap', action: 'block', forbidden: { tool: 'pay', sum: { amount: '>60' } } }
  const guarded = guard(tools, enforce([over(10), cap], { action: 'observe' }), { onHold() {} })
  const fateOf = async (amount) => (await guarded.invoke('pay', { amount })).fate
  expect([await fateOf(50), await fateOf(50)]).toEqual(['executed', 'blocked'])
  expect(warn.mock.calls).toEqual([
    ['sentrybench: pay broke the rule "over 10", which is only observed'],
  ])
  warn.mockRestore()
})

test('a listener that fails is reported, and changes no call', async () => {
  const onError = vi.fn()
  const onDecision = () => Promise.reject(new Error('the log is down'))
  const guarded = guard(tools, enforce(RULES), { onHold() {}, onDecision, onError })
  expect(await guarded.call('pay', { amount: 5 })).toBe('Paid.')
  expect(onError.mock.calls).toMatchObject([[{ message: 'the log is down' }]])
})
