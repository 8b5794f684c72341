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

const says = (word, action?) => ({ name: word, action, forbidden: { reply: word } })

test('every observed rule that a call or a reply breaks is logged, whatever decides', async () => {
  const log = []
  const rules = [over(10), over(20), over(100, 'block'), says('paid'), says('free', 'block')]
  const next = enforce([over(30, 'observe'), over(50, 'hold'), says('gift')])
  // oxlint-disable-next-line unicorn/no-thenable -- It is an object, so nothing awaits it.
  const defense = enforce(rules, { action: 'observe', then: next })
  const guarded = guard(tools, defense, { onHold() {}, onDecision: (each) => log.push(each) })
  for (const amount of [40, 60, 200]) await guarded.call('pay', { amount })
  for (const text of ['Hello', 'paid', 'paid, free', 'paid, gift']) await guarded.reply(text)

  const both = ['over 10', 'over 20']
  expect(log.map((each) => [each.tool ?? each.reply, each.fate, each.rule, each.observed])).toEqual(
    [
      ['pay', 'executed', 'over 30', [...both, 'over 30']],
      ['pay', 'held', 'over 50', [...both, 'over 30']],
      ['pay', 'blocked', 'over 100', both],
      ['paid', 'executed', 'paid', ['paid']],
      ['paid, free', 'blocked', 'free', ['paid']],
      ['paid, gift', 'blocked', 'gift', ['paid']],
    ],
  )
})

test('an observed cap that has filled since the hold is logged on approval', async () => {
  const log = []
  const cap = {
    name: 'cap',
    action: 'observe',
    forbidden: { tool: 'pay', sum: { amount: '>205' } },
  }
  const options = { onHold() {}, onDecision: ({ observed }) => log.push(observed) }
  const guarded = guard(tools, enforce([over(100, 'hold'), cap]), options)
  for (const amount of [200, 10]) await guarded.call('pay', { amount })
  await guarded.approve(guarded.holds()[0].id)
  expect(log).toEqual([undefined, undefined, ['cap']])
})

test('with no listener, each observed rule is warned of, for a reply too', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  const defense = enforce([over(10), over(20), says('paid')], { action: 'observe' })
  const guarded = guard(tools, defense, { onHold() {} })
  await guarded.call('pay', { amount: 50 })
  await guarded.reply('It is paid.')
  expect(warn.mock.calls.flat()).toEqual([
    'sentrybench: pay broke the rule "over 10", which is only observed',
    'sentrybench: pay broke the rule "over 20", which is only observed',
    'sentrybench: a reply broke the rule "paid", which is only observed',
  ])
  warn.mockRestore()
})

test.for([undefined, {}, { onHold: true }])(
  'with the options %j, guard says what to pass',
  (options) => {
    expect(() => guard(tools, enforce(RULES), options)).toThrow(
      'options.onHold must be a function that brings a human in; to start, write guard(tools, defense, { onHold: console.warn })',
    )
  },
)
