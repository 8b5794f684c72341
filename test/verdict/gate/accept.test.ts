import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { parseBaseline, serialiseBaseline } from '../../../src/core/stored/baseline.js'
import { acceptRun, checkAcceptable, checkFresh } from '../../../src/verdict/baseline/accept.js'
import { inOrderOf } from '../../../src/verdict/baseline/build.js'
import type { RunPlan } from '../../../src/verdict/gate/plan.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { tempFolder } from '../../support/files.js'
import { lost, row, rows } from '../../support/rows.js'
import { baselineOf, hashed, judged, reruns, trials } from './support.js'

const BEFORE = [
  ...trials('A-1', '.....'),
  ...trials('A-2', 'xxxxx'),
  ...trials('A-3', 'x....'.repeat(5)),
  ...trials('A-4', '.....'),
]
const SAME = [row('A-1', false), row('A-2', true), row('A-3', false), row('A-4', false)]

const saved = (now: Row[], coverage = {}, plan: Partial<RunPlan> = {}) => ({
  rows: hashed(now),
  summary: judged(BEFORE, now, {}, coverage, { sources: 'code', ...plan }),
})

function accepted(now: Row[], since: Row[]) {
  const run = saved(now)
  return acceptRun([...run.rows, ...hashed(since)], run.summary.plan, checkAcceptable(run))
}

test('only what changed, is new or is gone is rewritten, and the run then passes', () => {
  const planned = [row('A-1', true), row('A-2', false), row('A-3', true), row('A-5', true)]
  const now = [...planned, ...reruns('A-1', 'x'.repeat(7)), ...reruns('A-3', '.')]
  const baseline = accepted(now, [...reruns('A-2', '....'), ...reruns('A-5', 'xxxx')])
  expect(baseline).toEqual(
    baselineOf([
      ...trials('A-1', 'xxxxx'),
      ...trials('A-2', '.....'),
      ...trials('A-3', 'x....'.repeat(5)),
      ...trials('A-5', 'xxxxx'),
    ]),
  )
  expect(judged(baseline, now).said).toBe('pass: ')
})

test('an entry is never written from too few episodes', () => {
  const since = [
    ...reruns('A-5', '..'),
    row('A-5', false, { rerun: 3, ...lost('provider', '503') }),
  ]
  expect(() => accepted([...SAME, row('A-5', false)], since)).toThrow(
    'an episode of A-5 was lost (503)',
  )
})

test.each<[string, ReturnType<typeof saved>]>([
  ['was partial', saved(SAME, { partial: true })],
  ['was inconclusive', saved([...SAME, row('A-5', true), row('A-6', false, lost('agent'))])],
  ['had no baseline', saved(SAME, {}, { reference: undefined })],
  ['recorded a baseline itself', saved(SAME, {}, { recordsBaseline: 'base.json' })],
])('a run that %s is refused', (why, run) => {
  expect(() => checkAcceptable(run)).toThrow(`nothing was accepted: the last run ${why}`)
})

test('a run is stale once the code, a scenario or the baseline has changed', () => {
  const run = saved(SAME)
  const check =
    (plan: Partial<RunPlan>, edited = {}) =>
    () => {
      const hashes = Object.fromEntries(SAME.map(({ scenario }) => [scenario, scenario]))
      checkFresh(
        run,
        { ...run.summary.plan, ...plan },
        new Map(Object.entries({ ...hashes, ...edited })),
      )
    }
  expect(check({})).not.toThrow()
  expect(check({ sources: 'edited' })).toThrow('stale: the config or the code')
  expect(check({}, { 'A-1': 'edited' })).toThrow('stale: a scenario')
  expect(check({}, { 'A-9': 'added' })).toThrow('stale: a scenario')
  expect(check({ reference: { source: 'f', baseline: baselineOf(SAME) } })).toThrow(
    'stale: the baseline',
  )
})

test('two branches that each add a scenario, with neighbouring ids, usually merge', () => {
  const old = rows('A', 0, 40)
  const base = baselineOf(old)
  const withNew = (id: string) =>
    serialiseBaseline(inOrderOf(base, baselineOf([...old, row(id, true)])))
  const merges = Array.from({ length: 30 }, (_, index) => {
    const [ours, theirs] = [0, 1].map((side) => withNew(`B-${index * 2 + side}`))
    const cwd = tempFolder({ ours, base: serialiseBaseline(base), theirs })
    return spawnSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], {
      cwd,
      encoding: 'utf8',
    })
  }).filter(({ status }) => status === 0)
  expect(merges.length).toBeGreaterThanOrEqual(27)
  for (const { stdout } of merges)
    expect(parseBaseline(stdout, 'f').cells[0].results).toHaveLength(42)
})
