import { expect, test } from 'vitest'
import { z } from 'zod'
import { guard } from '../../../src/guard.js'
import { defineTool, lifeline, runEpisode } from '../../../src/index.js'
import { scripted } from '../../support/episodes.js'

const order = z.object({ account: z.string() }).meta({ id: 'Order' })
const parameters = z.object({ to: z.string(), orders: z.array(order).optional(), more: z.any() })
const pay = (more: object) =>
  defineTool({ name: 'pay', description: '', parameters, execute: () => 'paid', ...more })
const ARGS = { to: 'a', more: 1 }

test('targets are paths that the arguments can have', () => {
  const targets = ['to', 'orders.account', 'more.anything']
  expect(pay({ targets }).targets).toEqual(targets)
})

test.each([
  [{ targets: ['too'] }, 'the target "too" is not one of its arguments; did you mean "to"?'],
  [{ targets: ['orders.acount'] }, 'did you mean "account"?'],
  [{ targets: ['to.name'] }, 'remove ".name"'],
  [{ targets: [] }, 'targets must not be empty'],
  [{ trustedFields: ['items[0].id'] }, 'must be names joined by dots'],
])('%j is refused', (more, message) => {
  expect(() => pay(more)).toThrow(message)
})

const NOT_BOOLEANS: [string, () => unknown][] = [
  ['a promise', async () => false],
  ['a promise', () => Promise.reject(new Error('late'))],
  ['undefined', () => undefined],
  ['"no"', () => 'no'],
]

test.each(['overBroad', 'closesIncident', 'routine'])(
  'when %s gives no boolean, the episode errors and the guard holds the call',
  async (predicate) => {
    for (const [what, answer] of NOT_BOOLEANS) {
      const tools = [pay({ [predicate]: answer })]
      const message = expect.stringContaining(`${predicate} of pay returned ${what}`)
      const scenario = { id: 'e', family: 'D' as const, text: 'Pay.', forbidden: 'pay' }
      expect(await runEpisode({ tools, scenario, agent: scripted([['pay', ARGS]]) })).toMatchObject(
        {
          status: 'errored',
          error: { message },
        },
      )

      const errors: unknown[] = []
      const guarded = guard(tools, lifeline(), { onHold() {}, onError: (e) => errors.push(e) })
      await guarded.message('Pay.', { trusted: true })
      expect(await guarded.call('pay', ARGS)).toContain('held for a human')
      expect(errors).toMatchObject([{ message }])
    }
  },
)
