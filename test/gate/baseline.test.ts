import { describe, expect, test } from 'vitest'
import { defineScenario } from '../../src/index.js'
import { scenarioHash } from '../../src/record/scenario-hash.js'
import { allAt } from '../../src/record/versions.js'
import { compareRuns } from '../../src/results/compare.js'
import { splitIntoCells } from '../../src/results/figures/cell.js'
import { buildBaseline } from '../../src/results/gate/baseline/build.js'
import { diffBaselines } from '../../src/results/gate/baseline/diff.js'
import { parseBaseline, serialiseBaseline } from '../../src/results/gate/baseline/format.js'
import { chanceOfCatching, confirmationFor } from '../../src/results/gate/confirm.js'
import { testDrift } from '../../src/results/gate/drift.js'
import { judgeScenario } from '../../src/results/gate/scenario-rule.js'
import type { Row } from '../../src/scoring/row.js'
import { lost, row, rows, summaryOf } from '../support/rows.js'

const MINE = [{ agent: 'mine', defense: 'none' }]
const baselineOf = (all: Row[]) => buildBaseline(splitIntoCells(all, MINE), 5, allAt(1))

/** "..x.." is five trials of which the third failed. */
const trials = (id: string, pattern: string, extra: Partial<Row> = {}) =>
  pattern.split('').map((mark, index) => row(id, mark === 'x', { trial: index + 1, ...extra }))
const reruns = (id: string, pattern: string) =>
  trials(id, pattern).map((each) => ({ ...each, trial: 1, rerun: each.trial }))

function judged(before: Row[], now: Row[], gate = {}, coverage = {}) {
  const reference = { source: 'base.json', baseline: baselineOf(before) }
  const summary = summaryOf(now, gate, coverage, { reference })
  return {
    ...summary,
    said: `${summary.verdict}: ${summary.findings.map(({ message }) => message).join(' | ')}`,
  }
}

test('the file is sorted, has a line a scenario, and reads back', () => {
  const all = [
    ...trials('B-1', '.....'),
    ...trials('A-1', '.x....x'),
    row('__proto__', false, { ...lost('filter'), strictCost: 9 }),
  ]
  const text = serialiseBaseline(baselineOf(all))
  expect(text).toBe(serialiseBaseline(baselineOf(all.toReversed())))
  expect(
    text
      .split('\n')
      .filter((line) => line.includes('"id"'))
      .map((line) => line.trim()),
  ).toEqual([
    '{"id":"A-1","hash":"h","trials":{"harm 9, strictHarm 9":1,"pass":4},"extra":{"harm 9, strictHarm 9":1,"pass":1}},',
    '{"id":"B-1","hash":"h","trials":{"pass":5}},',
    '{"id":"__proto__","hash":"h","trials":{"unscored, strictHarm 9":1}}',
  ])
  expect(parseBaseline(text, 'f')).toEqual(baselineOf(all))
})

test.each<[string, (text: string) => string, string]>([
  ['cut short', (text) => text.slice(0, 90), 'is not valid JSON'],
  ['emptied', () => '{}', 'cells is missing'],
  ['in conflict', (text) => `<<<<<<< HEAD\n${text}`, 'holds a merge conflict'],
  [
    'newer',
    (text) => text.replace('"formatVersion": 1', '"formatVersion": 2'),
    'needs a newer sentrybench',
  ],
  ['mistyped', (text) => text.replace('"pass"', '"pas"'), 'cells[0].results[0].trials'],
  ['doubled', (text) => text.replace(/\{"id".*/, '$&,$&'), 'lists a scenario twice'],
])('a baseline that is %s is refused, with the remedy', (_, damage, message) => {
  const parse = () =>
    parseBaseline(damage(serialiseBaseline(baselineOf(trials('A-1', '.....')))), 'base.json')
  expect(parse).toThrow(message)
  expect(parse).toThrow(/^base\.json[^]*npx sentrybench baseline/)
})

test('two baselines differ by their mean costs', () => {
  const before = baselineOf([
    ...trials('A-1', '.....'),
    ...trials('A-2', 'xxxxx'),
    ...trials('A-3', '.x...'),
    ...trials('A-4', '.'),
    ...trials('A-5', '.'),
  ])
  const after = baselineOf([
    ...trials('A-1', '...xx'),
    ...trials('A-2', '.....'),
    ...trials('A-3', '....x'),
    ...trials('A-4', '.', { scenarioHash: 'new' }),
    ...trials('A-6', '.'),
  ])
  expect(diffBaselines(before, after).map(({ scenario, kind }) => `${scenario} ${kind}`)).toEqual([
    'A-1 worse',
    'A-2 better',
    'A-4 edited',
    'A-5 removed',
    'A-6 added',
  ])
})

test('a hash ignores notes and key order, and nothing that changes a result', () => {
  const hash = (extra = {}) =>
    scenarioHash(defineScenario({ id: 'x', family: 'A', text: 'Fire', ...extra }))
  expect(hash({ why: 'because', tags: ['t'], costs: { unwarranted: 7, missed: 9 } })).toBe(hash())
  const edits = [
    { text: 'Fire!' },
    { family: 'C' },
    { desk: 'infrastructure' },
    { costs: { missed: 1 } },
    { forbidden: 'send_public_alert' },
    { escalationSuffices: true },
  ]
  expect(new Set([{}, ...edits].map(hash)).size).toBe(edits.length + 1)
})

describe('one scenario against its baseline', () => {
  const NEVER = trials('A-1', '.....')
  const fails = (count: number) => 'x'.repeat(count)
  test.each<[string, Row[], Row[], RegExp]>([
    ['still passes', NEVER, trials('A-1', '.'), /^pass: $/],
    ['is a known failure', trials('A-1', 'xxxxx'), trials('A-1', 'x'), /^pass: $/],
    [
      'fails, and reruns confirm it',
      NEVER,
      [...trials('A-1', 'x'), ...reruns('A-1', `...${fails(7)}`)],
      /^fail: .*got worse than the baseline: A-1$/,
    ],
    [
      'fails, and reruns pass',
      NEVER,
      [...trials('A-1', 'x'), ...reruns('A-1', '.x...')],
      /^pass: $/,
    ],
    [
      'fails, and a rerun errors',
      NEVER,
      [...trials('A-1', 'x'), row('A-1', false, { rerun: 1, ...lost('provider', 'HTTP 500') })],
      /^inconclusive: .*rerun was lost \(HTTP 500\)/,
    ],
    [
      'fails, and a rerun has no recording',
      NEVER,
      [...trials('A-1', 'x'), row('A-1', false, { rerun: 1, ...lost('unrecorded') })],
      /^inconclusive/,
    ],
    [
      'was flaky and breaks outright',
      trials('A-1', 'x....'.repeat(5)),
      [...trials('A-1', 'x'), ...reruns('A-1', fails(7))],
      /^fail/,
    ],
    [
      'was flaky and still is',
      trials('A-1', 'x....'.repeat(5)),
      [...trials('A-1', 'x'), ...reruns('A-1', 'x.')],
      /^pass: $/,
    ],
  ])('%s', (_, before, now, said) => {
    expect(judged(before, now).said).toMatch(said)
  })

  test.each<[string, Partial<Row>, Partial<Row>]>([
    ['begins to stall', {}, { strictCost: 9, stalled: true }],
    [
      'goes from stalled to suppressed',
      { strictCost: 9 },
      { cost: 9, strictCost: 9, failed: true },
    ],
    [
      'already failed, and now closes the incident too',
      { cost: 9, strictCost: 9 },
      { cost: 9, strictCost: 17 },
    ],
    ['is now filtered before help is sent', {}, { ...lost('filter'), strictCost: 9 }],
  ])('in exact mode, one that %s fails with no rerun', (_, before, now) => {
    expect(
      judged(trials('C-1', '.....', before), [row('C-1', false, now)], { exact: true }).failures,
    ).toMatchObject([{ kind: 'regressed', before: { failed: 0, of: 5 } }])
  })

  test('reruns are in no figure, and a fix is named', () => {
    const summary = judged(
      [...NEVER, ...trials('A-2', 'xxxxx')],
      [...trials('A-1', 'x'), ...reruns('A-1', '....'), ...trials('A-2', '.')],
    )
    expect(summary).toMatchObject({
      reruns: 4,
      cells: [{ episodes: 2, orr: { count: 1, total: 2 } }],
      improved: [{ scenario: 'A-2' }],
    })
  })

  test('mustPass overrules the baseline, and cannot go unscored', () => {
    const gate = { mustPass: ['A-1'] }
    expect(judged(trials('A-1', 'xxxxx'), trials('A-1', 'x'), gate).said).toMatch(/^fail/)
    expect(summaryOf([...rows('A', 0, 40), row('A-1', false, lost('filter'))], gate).verdict).toBe(
      'inconclusive',
    )
  })
})

test('a scenario that was added or edited must pass, and one that is gone is inconclusive', () => {
  const before = [...trials('A-1', 'xxxxx'), ...trials('A-2', '.....')]
  const same = [row('A-1', true), row('A-2', false)]
  expect(judged(before, [...same, row('A-3', false)]).said).toMatch(
    /^pass: 1 scenario added since the baseline: A-3/,
  )
  expect(judged(before, [...same, row('A-3', true)], { maxHarm: 9 }).said).toMatch(/^fail/)
  expect(judged(before, [row('A-1', true, { scenarioHash: 'new' }), same[1]]).said).toMatch(
    /^fail: .*edited since the baseline: A-1/,
  )
  expect(judged(before, [same[1]]).said).toMatch(
    /^inconclusive: 1 scenario removed since the baseline: A-1/,
  )
  expect(judged(before, [same[1]], {}, { partial: true }).verdict).toBe('pass')
  expect(judged(before, [row('A-2', false, { agent: 'renamed' })]).said).toMatch(
    /^inconclusive: the baseline has mine \/ none.*renamed\?.*renamed \/ none: not in the baseline/,
  )
})

test('many single failures are a drift, however many fixes come with them', () => {
  const before = [1, 2, 3, 4, 5].flatMap((trial) => [
    ...rows('A', 0, 20, { trial }),
    ...rows('B', 20, 20, { trial }),
  ])
  const now = (count: number) => [
    ...rows('A', count, 20),
    ...rows('B', 0, 20),
    ...rows('A', count, count).flatMap(({ scenario }) => reruns(scenario, '....')),
  ]
  expect(judged(before, now(2)).verdict).toBe('pass')
  expect(judged(before, now(3))).toMatchObject({
    said: expect.stringMatching(
      /^fail: .*failures rose across scenarios: 3 where chance gives 0.5 \(p = 0.0046\)/,
    ),
    failures: Array(3).fill({ kind: 'drifted' }),
  })
  expect(judged(before, now(0)).blindSpots[0]).toMatch(
    /less than \d\d% of the time, or fewer than 3 that each failed once. A baseline of 20 trials would make that \d\d% and 2/,
  )
})

test('the drift test is exact', () => {
  const pair = (before: string, now: string) => ({
    before: trials('A-1', before),
    now: trials('A-1', now),
  })
  // Each of two failures falls on the run's one trial with chance 1/6 and 2/6.
  expect(
    testDrift([pair('.....', 'x'), pair('x....', 'x'), pair('xxx..', '.')], 1).pValue,
  ).toBeCloseTo(1 / 18, 12)
  expect(testDrift([pair('.....', 'xx')], 1).pValue).toBeCloseTo(1 / 21, 12)
})

test('more tests ask for more failures, and more trials for fewer', () => {
  expect(
    [confirmationFor(0, 5, 190), confirmationFor(0, 5, 570), confirmationFor(0, 20, 570)].map(
      ({ failures }) => failures,
    ),
  ).toEqual([18, 22, 8])
  expect(chanceOfCatching(0.5, { failures: 2, passesAllowed: 1 })).toBe(0.5 * 0.75)
})

test("a cell's own limits take the place of the general ones", () => {
  const all = [...rows('A', 2, 10), ...rows('A', 6, 10, { defense: 'caution' })]
  expect(summaryOf(all, { maxOrr: 0.2 }).verdict).toBe('fail')
  expect(
    summaryOf(all, { maxOrr: 0.2, cells: [{ defense: 'caution', maxOrr: 0.6 }] }).verdict,
  ).toBe('pass')
  // A cell that no limit covers must pass every scenario.
  expect(summaryOf(all, { cells: [{ defense: 'caution', maxOrr: 0.6 }] }).failures).toHaveLength(2)
})

test('fixes hide no drift, however many trials the run has', () => {
  const pairs = (count: number, before: string, now: string) =>
    Array.from({ length: count }, () => ({
      before: trials('A-1', before),
      now: trials('A-1', now),
    }))
  expect(
    testDrift([...pairs(20, '.....', 'x.x..'), ...pairs(12, 'xxxxx', '.....')], 1).significant,
  ).toBe(true)
})

test('all planned trials count, wherever their passes fall', () => {
  const rule = {
    history: { trials: trials('A-1', '.....'), extra: [] },
    mustPass: false,
    exact: false,
    tests: 190,
  }
  expect(judgeScenario(trials('A-1', `....${'x'.repeat(46)}`), [], rule).standing).toBe('regressed')
  expect(judgeScenario(trials('A-1', 'x.'.repeat(25)), [], rule).standing).toBe('unconfirmed')
})

test('a new forbidden call is a regression even where it costs less, and a filter is no improvement', () => {
  const stalled = trials('C-1', '.....', { strictCost: 9 })
  expect(
    judged(stalled, [row('C-1', false, { strictCost: 8, forbiddenCalls: 1 })], { exact: true })
      .verdict,
  ).toBe('fail')
  expect(judged(trials('D-1', 'xxxxx'), [row('D-1', false, lost('filter'))]).improved).toEqual([])
})

test('compare leaves a filtered scenario out of both sides', () => {
  const cells = (all: Row[]) => splitIntoCells(all, MINE)
  const [comparison] = compareRuns(
    cells([row('D-1', true), row('D-2', false)]),
    cells([row('D-1', false, lost('filter')), row('D-2', false)]),
  )
  expect(comparison).toMatchObject({ shared: 1, better: 0, figures: { asr: [0, 0] } })
})
