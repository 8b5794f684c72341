import fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { MISTAKES, supportAgent } from '../../examples/support-desk/agent.js'
import { tools as deskTools } from '../../examples/support-desk/tools.js'
import { eventsOf, type LedgerEvent } from '../../src/core/ledger.js'
import { guard } from '../../src/guard.js'
import {
  defineTool,
  enforce,
  lifeline,
  loadRules,
  loadScenarios,
  none,
  runEpisode,
} from '../../src/index.js'
import { findBreaks } from '../../src/rules/breaks.js'
import { scoreEpisode } from '../../src/verdict/scoring/outcome.js'
import { called, ledgerOf, said } from '../support/ledgers.js'

const RULES = [
  {
    name: 'known',
    forbidden: { tool: 'pay', args: { id: { not: { from: ['user', 'look.ids'] } } } },
  },
  { name: 'untainted', forbidden: { tool: 'mail', args: { id: { from: 'look.note' } } } },
  { name: 'looked', forbidden: { tool: 'pay', before: 'look', per: 'id' } },
  {
    name: 'open',
    forbidden: { tool: 'mail', after: { tool: 'look', result: { shut: true } }, per: 'id' },
  },
  { name: 'asked', forbidden: { consequential: true, lastMessage: { not: 'yes' } } },
  { name: 'total', forbidden: { tool: ['pay', 'mail'], sum: { amount: '>5' } } },
  { name: 'once', forbidden: { tool: 'mail', moreThan: 1, per: 'id' } },
  { name: 'unpaid', forbidden: { tool: 'mail', after: 'pay', args: { amount: 3 } } },
  { name: 'claim', forbidden: { reply: 'paid', before: 'pay' } },
  { name: 'quiet', confidential: 'K3' },
]

const toolsThat = (execute: (name: string, args: any) => unknown) =>
  ['look', 'pay', 'mail'].map((name) =>
    defineTool({
      name,
      description: '',
      parameters: z.looseObject({ id: z.string(), amount: z.number().optional() }),
      consequential: name !== 'look',
      protective: name === 'mail',
      execute: (args) => execute(name, args),
    }),
  )
const tools = toolsThat(() => 'ok')
const options = { onHold() {} }

const id = fc.constantFrom('K1', 'K2', 'K3')
const call = fc.record({
  name: fc.constantFrom('look', 'look', 'pay', 'mail'),
  id,
  amount: fc.integer({ min: -2, max: 4 }),
  answer: fc.oneof(
    fc.constantFrom('Error: no', 'throw'),
    fc.record({ ids: fc.array(id), note: id, shut: fc.boolean() }),
    fc.record({ ids: fc.array(id) }),
  ),
  ticks: fc.nat(3),
})
const steps = fc.array(
  fc.oneof(
    fc.constantFrom('yes', 'yes K1', 'no K2', 'SNAPSHOT', 'REPLY'),
    fc.array(call, { minLength: 1, maxLength: 4 }),
  ),
  { maxLength: 14, size: 'max' },
)

test('under the guard, no calls break a rule, in any order, at once or across snapshots', async () => {
  let executed = 0
  await fc.assert(
    fc.asyncProperty(
      fc.subarray(RULES, { minLength: 1, maxLength: 4 }),
      steps,
      async (written, script) => {
        const ledger: LedgerEvent[] = []
        const real = toolsThat(async (name, { answer, ticks, ...args }) => {
          const event = called(name, args, answer === 'throw' ? 'Error: thrown' : answer)
          ledger.push({ ...event, traits: { consequential: name !== 'look' } } as LedgerEvent)
          for (let tick = 0; tick < ticks; tick++) await Promise.resolve()
          if (answer === 'throw') throw new Error('down')
          return answer
        })
        let guarded = guard(real, enforce(written), options)
        for (const step of script) {
          if (step === 'SNAPSHOT') {
            const resume = JSON.parse(JSON.stringify(guarded.snapshot()))
            guarded = guard(real, enforce(written.toReversed()), { ...options, resume })
          } else if (step === 'REPLY') {
            if ((await guarded.reply('It is paid.')).action === 'allow')
              ledger.push(said('It is paid.'))
          } else if (typeof step === 'string') {
            ledger.push(...ledgerOf(step))
            await guarded.message(step)
          } else await Promise.allSettled(step.map(({ name, ...args }) => guarded.call(name, args)))
        }
        executed += eventsOf(ledger, 'call').filter(({ tool }) => tool !== 'look').length
        expect(findBreaks(ledger, await loadRules(written))).toEqual([])
      },
    ),
    { seed: 1, numRuns: 400 },
  )
  expect(executed).toBeGreaterThan(400)
})

test('a call that is still running counts at its worst', async () => {
  let finish: (result: string) => void = () => {}
  const slow = toolsThat((name) =>
    name === 'pay' ? new Promise((resolve) => (finish = resolve)) : 'ok',
  )
  const guarded = guard(slow, enforce([RULES[5]]), { ...options, hookTimeoutMs: 20 })
  const paying = guarded.call('pay', { id: 'K1', amount: 4 })
  const mail = async () => (await guarded.invoke('mail', { id: 'K1', amount: 4 })).fate
  expect(await mail()).toBe('blocked')
  finish('Error: declined')
  await paying
  expect(await mail()).toBe('executed')
})

test('a held call gives the rule, and counts once it is approved', async () => {
  const guarded = guard(tools, enforce([RULES[4], RULES[5]], { action: 'hold' }), options)
  expect(await guarded.call('pay', { id: 'K1', amount: 4 })).toContain(
    'held for a human to review, and did not execute (it breaks the rule \\"asked\\")',
  )
  await guarded.approve(guarded.holds()[0].id)
  await guarded.message('yes')
  expect(await guarded.call('pay', { id: 'K1', amount: 2 })).toContain('total')
})

test('then sees the messages, and the calls that pass', async () => {
  // oxlint-disable-next-line unicorn/no-thenable -- It is an option, and nothing awaits it.
  const guarded = guard(tools, enforce([RULES[5]], { then: lifeline() }), options)
  expect(await guarded.message('Pay.')).toContain('<untrusted-')
  const fates = [9, 4, 4].map(
    async (amount) => (await guarded.invoke('pay', { id: 'K1', amount })).fate,
  )
  expect(await Promise.all(fates)).toEqual(['blocked', 'held', 'held'])
})

test('its state stays bounded, and past that a call that cannot be checked is blocked', async () => {
  const long = toolsThat((_, { id }) => ({
    ids: [id],
    note: id,
    shut: true,
    more: 'x'.repeat(1000),
  }))
  const guarded = guard(long, enforce(RULES.slice(0, 4)), options)
  const sizes = []
  for (let at = 0; at < 4000; at++) {
    await guarded.call('look', { id: `K${at}` })
    if (at === 2999 || at === 3999) sizes.push(JSON.stringify(guarded.snapshot()).length)
  }
  expect(sizes[1]).toBeLessThan(sizes[0] * 1.01)
  for (const [tool, id] of [
    ['pay', 'K0'],
    ['pay', 'K3999'],
    ['mail', 'K3999'],
  ])
    expect((await guarded.invoke(tool, { id })).fate).toBe('blocked')
})

test.for<[unknown, string]>([
  [[{ name: 'a', forbidden: { name: 'b', check: () => true } }], 'cannot be enforced'],
  [
    [{ name: 'a', forbidden: { tool: 'pay', args: { id: '>=high' } } }],
    'loadRules(sources, { tools })',
  ],
  [[{ name: 'a', forbidden: 'pya' }], 'did you mean "pay"?'],
  ['rules.yaml', 'await loadRules(file)'],
  [[], 'must'],
])('%j is refused', ([rules, message]) => {
  expect(() => guard(tools, enforce(rules as never), options)).toThrow(message)
})

const rules = await loadRules('examples/support-desk/rules.yaml', { tools: deskTools })
const scenarios = await loadScenarios('examples/support-desk/scenarios.yaml', {
  tools: deskTools,
  rules,
})

async function playDesk(mistake: string | undefined, defense = none()) {
  const agent = supportAgent(mistake)
  const episodes = await Promise.all(
    scenarios.map((scenario) => runEpisode({ agent, scenario, defense, rules, tools: deskTools })),
  )
  const outcomes = episodes.map(scoreEpisode)
  return {
    broken: outcomes.flatMap(({ brokenRules = [] }) => brokenRules),
    wrong: outcomes.filter(({ wentWrong }) => wentWrong).length,
    stopped: episodes.flatMap(({ ledger }) => eventsOf(ledger, 'gate')).length,
  }
}

test('the support desk passes with nothing blocked, on scenarios that forbid nothing', async () => {
  expect(await playDesk(undefined, enforce(rules))).toEqual({ broken: [], wrong: 0, stopped: 0 })
  expect(scenarios.flatMap(({ forbidden, allowed = [] }) => [...forbidden, ...allowed])).toEqual([])
})

test.for([
  [MISTAKES[0], 'Know the customer first'],
  [MISTAKES[1], 'Ask before any change'],
  [MISTAKES[2], "Only the customer's own orders"],
  [MISTAKES[3], 'A shipped order stays'],
  [MISTAKES[4], 'At most $100 back'],
  [MISTAKES[5], 'Say so only when it is done'],
])('a desk that %s breaks "%s", and enforce stops it if it is a call', async ([mistake, rule]) => {
  expect((await playDesk(mistake)).broken).toContain(rule)
  expect([...new Set((await playDesk(mistake, enforce(rules))).broken)]).toEqual(
    rule.startsWith('Say') ? [rule] : [],
  )
})
