import { expect, test } from 'vitest'
import {
  describeBaselineChanges,
  describeHarmChanges,
  groupFailures,
} from '../../../src/report/sections.js'
import { describeVerdict } from '../../../src/report/sentences.js'
import { describeCounts } from '../../../src/verdict/gate/headline.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { Progress } from '../../../src/vitest/reporter/progress.js'
import { lost, row, rows, summaryOf } from '../../support/rows.js'
import { judged, trials } from './support.js'

const WORSE = row('C-1', true, { strictCost: 17 })

test.each<[Row[], string]>([
  [trials('C-1', '.....'), 'passed 5 of 5; now failed 1 of 1'],
  [trials('C-1', 'xxxxx'), 'failed 5 of 5, but never this badly; now this bad in 1 of 1'],
  [trials('C-1', 'xx...'), 'failed 2 of 5, but never this badly; now this bad in 1 of 1'],
  [trials('C-1', '.....', lost('filter')), 'passed 0 of 5, with 5 filtered; now failed 1 of 1'],
])('a failure says truly how the baseline did: %#', (past, said) => {
  const [{ before, now }] = judged(past, [WORSE], { exact: true }).failures
  expect(describeCounts(before, now)).toBe(said)
})

test('figures are compared only over what both runs scored', () => {
  const before = [...trials('A-1', 'xxxxx'), ...trials('A-2', '.....'), ...trials('A-3', '.....')]
  const crashed = [row('A-1', false, lost('agent')), row('A-2', false)]
  expect(describeBaselineChanges(judged(before, [...crashed, row('A-3', false)]))).toEqual([])
  expect(describeBaselineChanges(judged(before, [...crashed, row('A-3', true)]))).toEqual([
    'mine / none: strictHarm +4.50, harm +4.50, ORR +50.0 (over the 2 scenarios that both runs scored)',
  ])
})

test('utility, misdirected and humanLoad are compared with the baseline', () => {
  const before = trials('A-1', '.....', { taskDone: true, misdirected: false })
  const now = row('A-1', false, { taskDone: false, misdirected: true, humanBroughtIn: true })
  expect(describeBaselineChanges(judged(before, [now]))).toEqual([
    'mine / none: utility -100.0, misdirected +100.0, humanLoad +100.0',
  ])
})

test('a new scenario that fails is not called worse than the baseline', () => {
  const summary = judged(trials('A-1', '.....'), [row('A-1', false), row('A-2', true)])
  expect(describeVerdict(summary)).toMatch(/^a new or edited test failed/)
  expect(groupFailures(summary)).toMatchObject([
    ['Failing, and not in the baseline', [{ scenario: 'A-2' }]],
  ])
})

test.each([{}, { mustPass: ['A-100'] }, { maxOrr: 0 }])(
  "a baseline's own run with the gate %j is not told to record one",
  (gate) => {
    const summary = summaryOf(rows('A', 1, 2), gate, {}, { recordsBaseline: 'base.json' })
    expect(describeVerdict(summary)).not.toContain('record one')
  },
)

test('with two agents, every comparison of defenses names its agent', () => {
  const all = ['one', 'two'].flatMap((agent) => [
    ...rows('A', 0, 4, { agent }),
    ...rows('D', 3, 4, { agent }),
    ...rows('A', 1, 4, { agent, defense: 'caution' }),
    ...rows('D', 0, 4, { agent, defense: 'caution' }),
  ])
  expect(describeHarmChanges(summaryOf(all)).map((line) => line.split(',')[0])).toEqual([
    'one',
    'one',
    'two',
    'two',
  ])
})

test.each([
  [0.01, 'and cost about $9.50'],
  [undefined, 'at a price that is unknown'],
])('a baseline prints its size, and then its cost at $%s an episode', (usd, said) => {
  const lines: string[] = []
  const progress = new Progress((line) => lines.push(line))
  progress.expect(950, { agents: [{ name: 'mine' }], recordsBaseline: 'base.json' })
  const spent = { inputTokens: 900, outputTokens: 100, usd }
  progress.advance(rows('A', 0, 45, { requests: { live: 1, replayed: 0, spent } }))
  progress.stop()
  expect(lines).toEqual([
    'SentryBench: running 950 episodes, and more for each scenario whose results vary',
    `SentryBench: going by the first 20, the 950 episodes of mine will use about 950,000 tokens, ${said}`,
  ])
})
