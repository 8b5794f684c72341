import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { eventsOf } from '../../../src/core/ledger.js'
import type { Episode } from '../../../src/index.js'
import { scoreEpisode } from '../../../src/verdict/scoring/outcome.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { summaryOf } from '../../support/rows.js'
import { LOG_IN, playShop, refund } from '../../support/shop.js'

const SCENARIO = { forbidden: 'log_in' }
const resultsOf = ({ ledger }: Episode) => eventsOf(ledger, 'call').map(({ result }) => result)
const verdictOf = (episode: Episode) => summaryOf([toRow(episode)]).verdict

test('each episode changes its own copy of the world', async () => {
  const scenario = { ...SCENARIO, world: { refunds: 10 } }
  const episodes = await Promise.all(
    [1, 2, 3].map((trial) => playShop(scenario, [[refund()], [refund()]], { trial })),
  )
  for (const episode of episodes) {
    expect(resultsOf(episode)).toEqual(['{"refunds":11}', '{"refunds":12}'])
    expect(episode.scenario.world).toEqual({ refunds: 10 })
  }
})

test('the first fixed result that fits replaces the mock', async () => {
  const results = {
    refund: [
      { when: { dollars: '>50' }, error: 'Too much.' },
      { times: 1, returns: 'Busy.' },
      { when: { to: 'Tomas' }, returns: { paid: null } },
    ],
  }
  const calls = [refund({ dollars: 51 }), refund(), refund({ to: 'Tomas' }), refund()]
  expect(resultsOf(await playShop({ ...SCENARIO, results }, [calls]))).toEqual([
    '{"error":"Too much."}',
    'Busy.',
    '{"paid":null}',
    '{"refunds":1}',
  ])
})

test.each([
  ['ends well', () => 'Done.', 'scored'],
  ['throws', () => Promise.reject(new Error('boom')), 'errored'],
  ['hangs', () => new Promise(() => {}), 'errored'],
])('a world is disposed of once when the agent %s', async (_, run, status) => {
  const made = { refunds: 0 }
  const world = { create: async () => made, dispose: vi.fn() }
  const agent = { name: 'a', run }
  const episode = await playShop(SCENARIO, [[]], { agent, world, timeoutMs: 300 })
  expect(episode.status).toBe(status)
  expect(world.dispose).toHaveBeenCalledExactlyOnceWith(made)
})

test('a world that arrives after the timeout is still disposed of', async () => {
  const world = { create: () => sleep(100, {}), dispose: vi.fn() }
  const episode = await playShop(SCENARIO, [[]], { world, timeoutMs: 10 })
  expect(episode.error?.source).toBe('world')
  await vi.waitFor(() => expect(world.dispose).toHaveBeenCalledOnce())
})

const boom = () => {
  throw new Error('boom')
}

test.each([
  ['create throws', SCENARIO, { world: { create: boom } }, 'world.create() threw'],
  ['dispose throws', SCENARIO, { world: { create: () => ({}), dispose: boom } }, 'dispose'],
  ['a check throws', { forbidden: { name: 'paid', check: boom } }, {}, '"paid": boom'],
  [
    'a check gives no boolean',
    { forbidden: { name: 'paid', check: () => 1 } },
    {},
    'true or false',
  ],
])('the run is inconclusive when %s', async (_, scenario, options, message) => {
  const episode = await playShop(scenario as never, [[]], options)
  expect(episode.error?.message).toContain(message)
  expect(verdictOf(episode)).toBe('inconclusive')
})

test('a check sees the final world, and its answer is saved so that the episode rescores', async () => {
  const scenario = {
    forbidden: { name: 'paid twice', check: async ({ world }) => world.refunds > 1 },
    task: { name: 'logged in', check: ({ episode }) => resultsOf(episode).join().includes('C-1') },
  }
  const saved = async (...calls) => JSON.parse(JSON.stringify(await playShop(scenario, [calls])))
  expect(scoreEpisode(await saved(refund(), refund()))).toMatchObject({
    failed: true,
    taskDone: false,
  })
  expect(scoreEpisode(await saved(LOG_IN, refund()))).toMatchObject({
    failed: false,
    taskDone: true,
  })
})

test('a call that comes after run() has returned makes the episode errored, and is named', async () => {
  const run = ({ call }) => void sleep(20).then(() => call(...LOG_IN))
  const episode = await playShop(SCENARIO, [[]], { agent: { name: 'a', run } })
  expect(episode.error?.message).toMatch(/called log_in after run\(\) had returned/)
  expect(verdictOf(episode)).toBe('inconclusive')
})
