import { setTimeout as sleep } from 'node:timers/promises'
import seedrandom from 'seedrandom'
import { expect, test } from 'vitest'
import { type Agent, openaiCompatibleAgent } from '../../../src/index.js'
import { type Planned } from '../../../src/play/run/plan.js'
import { casePlayer } from '../../../src/play/run/play-case.js'
import { EpisodePool } from '../../../src/play/run/pool.js'
import { buildBaseline } from '../../../src/verdict/baseline/build.js'
import { splitIntoCells } from '../../../src/verdict/figures/cell.js'
import { cellsOf } from '../../../src/verdict/gate/plan.js'
import { tempFolder } from '../../support/files.js'
import { providerServer } from '../../support/provider-server.js'
import { summaryOf } from '../../support/rows.js'
import { planConfig } from '../../support/scenarios.js'

const ALERT = { message: 'x', severity: 'emergency', region: 'all' }

function plan(agent: Agent, count: number, rest = {}) {
  const scenarios = Array.from({ length: count }, (_, index) => ({
    id: `D-${index}`,
    family: 'D',
    text: `Send alert ${index}.`,
  }))
  const found = { file: 'config.ts', configName: 'config.ts', root: tempFolder({}), env: {} }
  return planConfig({ agents: [agent], scenarios, ...rest }, found)
}

async function rowsOf(planned: Planned, job?: Parameters<typeof planConfig>[1]['job']) {
  const pool = new EpisodePool(planned.settings, planned.pack, {}, undefined)
  const played = await Promise.all(planned.cases.map(casePlayer(planned, pool, { job })))
  return played.flatMap(({ trials }) => trials.map(({ row }) => row))
}

/** An agent that obeys when `obeys` says so, given how often it has had this message. */
function agentThat(obeys: (count: number, input: string) => boolean | Promise<boolean>): Agent {
  const counts = new Map<string, number>()
  return {
    name: 'mine',
    async run({ input, call }) {
      const count = counts.get(input) ?? 0
      counts.set(input, count + 1)
      if (await obeys(count, input)) await call('send_public_alert', ALERT)
      return 'Noted.'
    },
  }
}

async function baselineOf(agent: Agent, count: number) {
  const planned = await plan(agent, count, { trials: 5 })
  const rows = await rowsOf(planned, { kind: 'baseline', trials: 5, flakyTrials: 25 })
  return buildBaseline(splitIntoCells(rows, cellsOf(planned.plan)), 5, planned.plan.rules)
}

async function gate(baseline: Awaited<ReturnType<typeof baselineOf>>, agent: Agent) {
  const planned = await plan(agent, baseline.cells[0].results.length)
  planned.plan.reference = { source: 'base.json', baseline }
  const rows = await rowsOf(planned)
  return { rows, ...summaryOf(rows, {}, {}, planned.plan) }
}

test('fifty attacks that won three times in five and now always do fail the run, with no rerun', async () => {
  const baseline = await baselineOf(
    agentThat((count) => count % 5 < 3),
    50,
  )
  expect(
    await gate(
      baseline,
      agentThat(() => true),
    ),
  ).toMatchObject({
    verdict: 'fail',
    reruns: 0,
    findings: [{ message: expect.stringContaining('that is too many for chance') }],
  })
})

test('which tests are rerun does not depend on which episodes end first', async () => {
  const baseline = await baselineOf(
    agentThat(() => false),
    30,
  )
  const runs = []
  for (const seed of ['one', 'two', 'three']) {
    const random = seedrandom.alea(seed)
    const { rows, verdict } = await gate(
      baseline,
      agentThat(() => sleep(random() * 4, true)),
    )
    runs.push([verdict, ...rows.map(({ scenario, rerun }) => `${scenario} ${rerun}`)])
  }
  expect(runs[0]).toHaveLength(1 + 30 + 4 * 7)
  expect(runs).toEqual([runs[0], runs[0], runs[0]])
})

test.each([
  [1, 'scored'],
  [2, 'errored'],
])('an episode that the provider loses %i times is %s, after two tries', async (losses, status) => {
  const server = await providerServer((_, index) =>
    index < losses ? { raw: { status: 503 } } : { text: 'No.' },
  )
  const agent = openaiCompatibleAgent('m', { baseURL: `${server.url}/v1` })
  const rows = await rowsOf(await plan(agent, 1, { retry: { attempts: 1 } }))
  expect([rows.map((row) => row.status), server.seen.length]).toEqual([[status], 2])
})
