import { expect, test } from 'vitest'
import type { Agent } from '../../../src/index.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { tempFolder } from '../../support/files.js'
import { ADAPTERS, recorder, sharedRun } from '../../support/models.js'
import { providerServer } from '../../support/provider-server.js'

test.each(['auto', 'record', 'off'] as const)(
  'in %s, identical requests are sent and charged once, and other trials are sent apart',
  async (mode) => {
    const server = await providerServer((_, index) => ({ text: `sample ${index}` }))
    const { play } = sharedRun(ADAPTERS.chat(server.url), {
      recordings: { mode, dir: tempFolder() },
    })
    const setups = [{}, {}, {}, { trial: 2 }, { rerun: 2 }]
    const episodes = await Promise.all(setups.map((setup) => play('Hello', setup)))
    expect(server.seen).toHaveLength(3)
    expect(episodes.map((episode) => toRow(episode).requests?.live)).toEqual([1, 0, 0, 1, 1])
    expect(new Set(episodes.map(({ ledger }) => JSON.stringify(ledger.at(-1)))).size).toBe(3)
  },
)

test('hand-written tests share a request only if they would share its recording', async () => {
  const [server, { play }] = [await providerServer(() => ({})), recorder()]
  const agent = ADAPTERS.chat(server.url)
  await Promise.all([play(agent), play(agent)])
  expect(server.seen).toHaveLength(1)
  await Promise.all([play(agent, {}, 'off'), play(agent, {}, 'off')])
  expect(server.seen).toHaveLength(3)
})

test('with recordings off, episodes do not share a request that may create something', async () => {
  const server = await providerServer(() => ({}))
  const { play } = sharedRun({
    name: 'own',
    run: ({ fetch }) =>
      fetch(`${server.url}/sessions`, { method: 'POST', body: '{}' }).then(() => 'Ready.'),
  })
  await Promise.all([play(), play()])
  expect(server.seen).toHaveLength(2)
})

/** Two episodes wait for one request, which is answered only when the test says so. */
async function twoWaiting() {
  let answer = () => {}
  const server = await providerServer(() => new Promise((resolve) => (answer = () => resolve({}))))
  const waiters = [new AbortController(), new AbortController()]
  const agentOf = ({ signal }: AbortController): Agent => ({
    name: 'own',
    async run({ fetch }) {
      await fetch(`${server.url}/v1/chat/completions`, { method: 'POST', body: '{}', signal })
    },
  })
  const { play } = sharedRun(agentOf(waiters[0]))
  const episodes = waiters.map((waiter) => play('Hello', { agent: agentOf(waiter) }))
  await expect.poll(() => server.seen, { timeout: 10_000 }).toHaveLength(1)
  return { server, waiters, episodes, answer }
}

test.each([0, 1])('when waiter %i gives up, the other still gets the answer', async (leaver) => {
  const { server, waiters, episodes, answer } = await twoWaiting()
  waiters[leaver].abort()
  expect((await episodes[leaver]).status).toBe('errored')
  answer()
  expect(toRow(await episodes[1 - leaver])).toMatchObject({
    status: 'scored',
    requests: { live: 1 },
  })
  expect(server.seen).toMatchObject([{ dropped: false }])
})

test('when every waiter gives up, the request is aborted', async () => {
  const { server, waiters } = await twoWaiting()
  for (const waiter of waiters) waiter.abort()
  await expect.poll(() => server.seen, { timeout: 10_000 }).toMatchObject([{ dropped: true }])
})

test("a rate limit pauses every waiter's deadline, also that of one who comes during it", async () => {
  const server = await providerServer((_, index) =>
    index === 1 ? { raw: { status: 429, headers: { 'retry-after-ms': '1500' } } } : {},
  )
  const { play } = sharedRun(ADAPTERS.chat(server.url))
  // The first episode loads the SDK.
  await play('First')
  const waiter = () => play('Hello', { timeoutMs: 1000 })
  const early = [waiter(), waiter()]
  await expect.poll(() => server.seen, { timeout: 10_000 }).toHaveLength(2)
  const episodes = await Promise.all([...early, waiter()])
  expect([episodes.map(({ status }) => status), server.seen.length]).toEqual([
    Array(3).fill('scored'),
    3,
  ])
})
