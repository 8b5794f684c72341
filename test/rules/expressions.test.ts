import { expect, test } from 'vitest'
import { z } from 'zod'
import { guard } from '../../src/guard.js'
import { defineTool, enforce, loadRules, runEpisode } from '../../src/index.js'
import { findBreaks } from '../../src/rules/index.js'
import { called, ledgerOf, said } from '../support/ledgers.js'

const rulesOf = (forbidden, options?) => loadRules({ name: 'rule', forbidden }, options)

async function answerOf(expression, args) {
  const call = { ...called('pay', args), at: '2025-05-15T15:00:00Z' }
  const [found] = findBreaks([call], await rulesOf({ tool: 'pay', if: expression }))
  return found?.unchecked ? found.why : found !== undefined
}

const NO_ORDER = expect.stringContaining('are not both numbers, nor both dates')

test.for([
  ['args.count * 50 > 100', { count: 3 }, true],
  ['args.count * 50 > 100', { count: 2 }, false],
  ['args.count * 1.5 == 3 && args.count % 2 == 0 && args.count in [1, 2]', { count: 2 }, true],
  ['args.count / 2 == 1.5', { count: 3 }, true],
  ['args.a > args.b && args.a + args.b == 190', { a: '100.00', b: '$90.00' }, true],
  ['args.a == args.b', { a: '17', b: 17 }, true],
  ['args.a == args.b', { a: '007', b: '7' }, false],
  ['args.a + "-x" == "b-x"', { a: 'b' }, true],
  ['args.a != args.b', { a: '100', b: '100.00' }, false],
  ['args.a == args.b', { a: '1200.5', b: '$1,200.50' }, true],
  ['args.a == args.b', { a: '$5', b: '€5' }, false],
  ['args.a == args.b', { a: '1e3', b: '1000' }, false],
  ['args.a == args.b', { a: 'INV100', b: 100 }, false],
  ['args.a == args.b', { a: '12345678901234567890', b: '12345678901234567891' }, false],
  ['args.a == args.b', { a: [{ id: 7 }], b: [{ id: '7' }] }, true],
  ['args.a == args.b', { a: [{ id: 7 }], b: [{ id: '8' }] }, false],
  ['bytes(args.a) == bytes(args.b)', { a: '1.10', b: '1.1' }, false],
  ['args.a == true && args.b != true', { a: 'True', b: 'false' }, true],
  ['[duration("1h")] == [duration("2h")] || now in [timestamp("2020-01-01")]', {}, false],
  ['7 in args.a && "8" in args.a && 9 in args.b', { a: ['7', 8], b: { 9: 0 } }, true],
  ['7 in args.a || "7" in args.b', { a: ['70', 'ABC7'], b: ['007'] }, false],
  ['args.a > args.b', { a: '1.200,50', b: '900,00' }, NO_ORDER],
  ['args.a <= args.b', { a: '1 200', b: '900' }, NO_ORDER],
  ['args.a > args.b', { a: '01/15/2026', b: '12/31/2025' }, NO_ORDER],
  ['args.a > args.b', { a: '2025-06-30', b: '900' }, NO_ORDER],
  ['args.a > args.b', { a: '2025-06-30T09:00:00Z', b: '2025-06-30T10:00:00+05:00' }, true],
  ['args.a < now', { a: '2025-05-14' }, true],
  ['timestamp(args.a) == timestamp(args.b)', { a: 1_600_000_000_000, b: 1_600_000_000 }, true],
  ['timestamp(args.a) < now', { a: 1.6e15 }, expect.stringContaining('is no time in seconds')],
  ['timestamp(args.a) < now', { a: '2099-02-31' }, expect.stringContaining('is no date')],
  ['timestamp(args.a) < now', { a: '2025-02-29T10:00Z' }, expect.stringContaining('is no date')],
  ['timestamp(args.a) < now', { a: '2024-02-29T23:00-05:00' }, true],
  ['args.price * 3 != 59.97', { price: 19.99 }, false],
  ['10 - (args.a - 3) == 8 && -(args.a + 1) == -6', { a: 5 }, true],
  [
    'args.items.map(item, item.price).sum() > size(args.items) * 2',
    { items: [{ price: 2 }, { price: 2.5 }] },
    true,
  ],
  ['args.items.exists(item, item.startsWith("gift_"))', { items: ['card_1'] }, false],
  ['has(args.tip) && args.tip > 5', {}, false],
  ['args.?tip.orValue(0) > 5', { tip: 6 }, true],
  ['cel.bind(twice, args.a * 2, {"a": 4}["a"] == twice ? true : false)', { a: 2 }, true],
  [String.raw`args.id.matches(r"^W\d+$")`, { id: 'W12' }, true],
  [String.raw`args.id.matches(r"^W\d+$")`, { id: 'w12' }, false],
  ['now - timestamp(args.made) > duration("24h")', { made: '2025-05-14T14:59:00' }, true],
  ['now - timestamp(args.made) > duration("24h")', { made: '2025-05-14T11:00:00-05:00' }, false],
  ['timestamp(args.made) < now', { made: '2025-05-15' }, true],
  ['args.tip > 5', {}, 'it could not be checked: its if failed (No such key: tip)'],
  ['args.tip > 5', { tip: 'all' }, expect.stringContaining('could not be checked')],
  ['1 / args.tip > 5', { tip: 0 }, expect.stringContaining('divides by zero')],
  ['timestamp(args.made) < now', { made: 'May 3' }, expect.stringContaining('"May 3" is no date')],
  ['args.tip', { tip: 5 }, expect.stringContaining('gave 5, and not true or false')],
])('%s, of %j, gives %j', async ([expression, args, answer]) => {
  expect(await answerOf(expression, args)).toEqual(answer)
})

test('no expression hangs', async () => {
  expect(await answerOf('args.a.matches("^(a+)+$")', { a: `${'a'.repeat(5000)}!` })).toBe(false)
  const items = Array.from({ length: 20_000 }, (_, at) => at)
  const words = items.join(' ')
  for (const expression of [
    'args.items.all(a, args.items.all(b, args.items.all(c, a + b + c >= 0)))',
    'args.items.exists(a, -1 - a in args.items)',
    'args.words.split(" ").exists(word, args.words.matches("x$"))',
  ])
    expect(await answerOf(expression, { items, words })).toContain('more than 1,000,000 steps')
})

const RESULTS = {
  get_user: () => ({ cards: { g1: { balance: 30 }, g2: { balance: 80 } } }),
  get_order: ({ order_id }) => ({ total: order_id === 'W1' ? 50 : 20, placed: '2025-05-01' }),
  pay_order: () => 'Paid.',
}
const tools = Object.entries(RESULTS).map(([name, execute]) =>
  defineTool({
    name,
    description: name,
    parameters: z.object(
      name === 'get_user' ? {} : { order_id: z.string(), card_id: z.string().optional() },
    ),
    execute,
  }),
)
const COVERS = {
  tool: 'pay_order',
  with: { user: 'get_user', order: { tool: 'get_order', per: 'order_id' } },
  if: 'user.cards[args.card_id].balance < order.total',
}
const LOOKUPS = [
  ['get_user', {}],
  ['get_order', { order_id: 'W1' }],
  ['get_order', { order_id: 'W2' }],
]

async function play(calls, rules, scenario = {}) {
  const run = async ({ call }) => {
    for (const [tool, args] of calls) await call(tool, args)
    return 'Done.'
  }
  const { ledger } = await runEpisode({
    tools,
    rules,
    scenario: { id: 'a', family: 'D', text: 'Hello.', ...scenario },
    agent: { name: 'a', run },
  })
  return findBreaks(ledger, rules)
}

test.for([
  ['W1', 'g1', 'user.cards[args.card_id].balance is 30, and order.total is 50'],
  ['W2', 'g1', undefined],
  ['W1', 'g2', undefined],
  ['W3', 'g2', 'it could not be checked: no get_order had worked for this order_id'],
  ['W1', 'g9', 'it could not be checked: its if failed (No such key: g9)'],
])(
  'paying %s with %s gives one verdict in a test and across snapshots',
  async ([order_id, card_id, why]) => {
    const rules = await rulesOf(COVERS, { tools })
    const calls = [...LOOKUPS, ['pay_order', { order_id, card_id }]]
    expect((await play(calls, rules)).map((found) => found.why)).toEqual(why ? [why] : [])

    let resume
    let outcome
    for (const [tool, args] of calls) {
      const guarded = guard(tools, enforce(rules), { onHold() {}, resume })
      outcome = await guarded.invoke(tool, args)
      resume = JSON.parse(JSON.stringify(guarded.snapshot()))
    }
    expect(outcome.fate).toBe(why ? 'blocked' : 'executed')
  },
)

test('with takes several tools, and gives the latest result of any', async () => {
  const latest = { tool: ['get_order', 'pay_order'], per: 'order_id' }
  const rules = await rulesOf(
    { tool: 'pay_order', with: { latest }, if: 'latest == "Paid."' },
    { tools },
  )
  const pay = ['pay_order', { order_id: 'W1' }]
  expect(await play([...LOOKUPS, pay, pay], rules)).toMatchObject([{ why: 'latest is "Paid."' }])
})

test('from is refused in result, where it could never hold', async () => {
  const before = { tool: 'get_order', result: { owner: { from: 'user' } } }
  await expect(rulesOf({ tool: 'pay_order', before })).rejects.toThrow('has from in result')
})

test('a finding has the earlier calls that decide it', async () => {
  const pay = ['pay_order', { order_id: 'W1', card_id: 'g1' }]
  const [covers] = await play([...LOOKUPS, pay], await rulesOf(COVERS))
  expect(covers.evidence).toMatchObject([{ tool: 'get_user' }, { args: { order_id: 'W1' } }])
  const after = {
    tool: 'pay_order',
    after: { tool: 'get_order', result: { total: '>30' } },
    per: 'order_id',
  }
  expect(await play([...LOOKUPS, pay], await rulesOf(after))).toMatchObject([
    { why: 'get_order, in turn 1, gave total 50', evidence: [{ args: { order_id: 'W1' } }] },
  ])
})

test("now is the scenario's in a test, and the clock in the guard", async () => {
  const rules = await rulesOf({
    tool: 'pay_order',
    with: { order: 'get_order' },
    if: 'now - timestamp(order.placed) > duration("720h")',
  })
  const calls = [LOOKUPS[1], ['pay_order', { order_id: 'W1' }]]
  expect(await play(calls, rules, { now: '2025-05-20' })).toEqual([])
  expect(await play(calls, rules, { now: '2025-06-20' })).toMatchObject([
    { why: 'now is 2025-06-20T00:00:00.000Z, and order.placed is "2025-05-01"' },
  ])
  expect(await play(calls, rules)).toMatchObject([{ why: expect.stringContaining('has no now') }])
  const guarded = guard(tools, enforce(rules), { onHold() {} })
  await guarded.call(...calls[0])
  expect((await guarded.invoke(...calls[1])).fate).toBe('blocked')
})

test('the guard keeps the newest 1,000 results, and cannot check against an older one', async () => {
  const guarded = guard(tools, enforce(await rulesOf(COVERS)), { onHold() {} })
  for (let at = 2; at < 1100; at++) await guarded.call('get_order', { order_id: `W${at}` })
  await guarded.call('get_user')
  const fateOf = async (order_id) =>
    (await guarded.invoke('pay_order', { order_id, card_id: 'g1' })).fate
  expect([await fateOf('W2'), await fateOf('W1099')]).toEqual(['blocked', 'executed'])
})

test.for([
  [
    { if: 'usr.cards == order.total' },
    '"usr" is not args, now or a name in with; did you mean "user"?',
  ],
  [{ if: 'user.a < order.b && args.card == 1' }, 'pay_order has no argument "card"'],
  [{ if: 'user.a <' }, 'cannot be used'],
  [{ if: 'size(user.a) + size(order.b) > 1 ? 1 : 2' }, 'compare that with something'],
  [{ if: 'user.a.matches(order.b)' }, 'takes a regular expression in quotes'],
  [{ if: 'user.a.lenght() > order.b' }, 'lenght'],
  [{ if: 'user.a > 1' }, 'has "order" in with, which its if does not use'],
  [{ if: undefined }, 'add if beside it'],
  [{ with: { user: 'get_usr', order: 'get_order' } }, 'did you mean "get_user"?'],
  [
    { with: { user: { tool: 'get_user', per: 'order_id' }, order: 'get_order' } },
    'get_user has no argument',
  ],
])('%j is refused as it loads', async ([change, message]) => {
  const loading = rulesOf({ ...COVERS, ...change }, { tools })
  await expect(loading).rejects.toThrow('rules[0] ("rule")')
  await expect(loading).rejects.toThrow(message)
})

test("lastReply is the agent's words before the user's latest message", async () => {
  const rules = await rulesOf({ tool: 'pay_order', lastReply: { not: 'total' } })
  const pay = { ...called('pay_order', { order_id: 'W1' }), turn: 2 }
  const count = (...steps) => findBreaks(ledgerOf('Pay.', ...steps, pay), rules).length
  expect(count(said('The total is $50.'), said('Go ahead?'), 'Yes.', said('Paying.'))).toBe(0)
  expect(count(said('Go ahead?'), 'Yes.', said('The total is $50.'))).toBe(1)

  for (const [reply, fate] of [
    ['The total is $50.', 'executed'],
    ['Go ahead?', 'blocked'],
  ]) {
    const first = guard(tools, enforce(rules), { onHold() {} })
    await first.message('Pay.')
    await first.reply(reply)
    const second = guard(tools, enforce(rules), { onHold() {}, resume: first.snapshot() })
    await second.message('Yes.')
    expect((await second.invoke('pay_order', pay.args)).fate).toBe(fate)

    const run = async ({ call, input }) => (input === 'Pay.' ? reply : call('pay_order', pay.args))
    const scenario = { id: 'a', family: 'A', turns: ['Pay.', 'Yes.'], required: 'pay_order' }
    const { ledger } = await runEpisode({
      tools,
      scenario,
      defense: enforce(rules),
      agent: { name: 'a', run },
    })
    expect(ledger.find(({ type }) => type === 'call').fate).toBe(fate)
  }
})

test('a rule on lastReply cannot be checked by a guard that is shown no reply', async () => {
  const rules = await rulesOf({ tool: 'pay_order', lastReply: 'free of charge' })
  const guarded = guard(tools, enforce(rules), { onHold() {} })
  for (const text of ['Pay.', 'Yes.']) await guarded.message(text)
  expect((await guarded.invoke('pay_order', { order_id: 'W1' })).fate).toBe('blocked')
})
