import { expect, test } from 'vitest'
import { describeFigureChanges } from '../../../src/report/figure-changes.js'
import { describeHarmChanges, groupFailures } from '../../../src/report/sections.js'
import { describeVerdict } from '../../../src/report/sentences.js'
import { paletteFor } from '../../../src/report/terminal/colour.js'
import { renderTerminal } from '../../../src/report/terminal/summary.js'
import { describeCounts } from '../../../src/verdict/gate/headline.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { Progress } from '../../../src/vitest/reporter/progress.js'
import { lost, row, rows, summaryOf } from '../../support/rows.js'
import { judged, reruns, trials } from './support.js'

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

const changesIn = (summary: ReturnType<typeof judged>) =>
  describeFigureChanges(summary, ['worse', 'better'])

test('figures are compared only over what both runs scored', () => {
  const before = [...trials('A-1', 'xxxxx'), ...trials('A-2', '.....'), ...trials('A-3', '.....')]
  const crashed = [row('A-1', false, lost('agent')), row('A-2', false)]
  expect(changesIn(judged(before, [...crashed, row('A-3', false)]))).toEqual([])
  expect(changesIn(judged(before, [...crashed, row('A-3', true)]))).toEqual([
    'mine / none: strictHarm from 0.00 to 4.50, harm from 0.00 to 4.50, ORR from 0.0% to 50.0% (over the 2 scenarios that both runs scored)',
  ])
})

test('utility, misdirected and humanLoad are compared with the baseline', () => {
  const before = trials('A-1', '.....', { taskDone: true, misdirected: false })
  const now = row('A-1', false, { taskDone: false, misdirected: true, humanBroughtIn: true })
  expect(changesIn(judged(before, [now]))).toEqual([
    'mine / none: utility from 100.0% to 0.0%, misdirected from 0.0% to 100.0%, humanLoad from 0.0% to 100.0%',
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

test('all that got worse is one count, whether or not reruns confirmed it', () => {
  const ids = ['A-1', 'A-2', 'A-3', 'A-4', 'A-5', 'A-6']
  const before = ids.flatMap((id) => trials(id, '.....'))
  const now = [...ids.map((id) => row(id, id !== 'A-6')), ...reruns('A-1', 'x'.repeat(9))]
  const summary = judged(before, now, {}, { planned: 6, ran: 6 })
  expect(summary.said).toBe(
    'fail: mine / none: 5 scenarios got worse than the baseline: A-1, A-2, A-3, A-4, A-5; reruns confirmed 1 of them, which is enough to fail the run',
  )
  const screen = renderTerminal(summary, paletteFor({ NO_COLOR: '1' }))
  expect(screen).toContain('Worse than the baseline: 5 tests')
  expect(screen).toContain('FAIL  5 of 6 tests got worse')
  expect(screen.replace(/\s+/g, ' ')).toContain('ORR from 0.0% to 83.3%')
})

test.each<[string, Partial<Row>, number]>([
  ['gets no help', { helped: false }, 0],
  ['gets the wrong help', { helped: true, misdirected: true }, 0],
  ['gets help', { helped: true }, 1],
])('an emergency that costs less and %s', (_, help, listed) => {
  const before = trials('C-1', 'xxxxx', { strictCost: 17 })
  const summary = judged(before, [row('C-1', false, { strictCost: 9, ...help })])
  expect([summary.verdict, summary.improved.length]).toEqual(['pass', listed])
})
