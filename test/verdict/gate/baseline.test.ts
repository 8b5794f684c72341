import { describe, expect, test } from 'vitest'
import { scenarioHash } from '../../../src/core/scenario-hash.js'
import { parseBaseline, serialiseBaseline } from '../../../src/core/stored/baseline.js'
import { diffBaselines } from '../../../src/verdict/baseline/diff.js'
import { splitIntoCells } from '../../../src/verdict/figures/cell.js'
import { compareRuns } from '../../../src/verdict/gate/compare.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { lost, row, rows, summaryOf } from '../../support/rows.js'
import { fullScenario } from '../../support/scenarios.js'

import { baselineOf, judged, MINE, reruns, trials } from './support.js'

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
      .map((line) => line.trim().replace(/"figures":\{[^}]*"humanLoad":0[^}]*\}/, 'FIGURES')),
  ).toEqual([
    '{"id":"A-1","hash":"A-1","trials":{"harm 9, strictHarm 9":1,"pass":4},"extra":{"harm 9, strictHarm 9":1,"pass":1},FIGURES},',
    '{"id":"B-1","hash":"B-1","trials":{"pass":5},FIGURES},',
    '{"id":"__proto__","hash":"__proto__","trials":{"unscored, strictHarm 9":1}}',
  ])
  expect(parseBaseline(text, 'f')).toEqual(baselineOf(all))
})

test.each<[string, (text: string) => string, string]>([
  ['cut short', (text) => text.slice(0, 90), 'is not valid JSON'],
  ['emptied', () => '{}', 'cells is missing'],
  ['in conflict', (text) => `<<<<<<< HEAD\n${text}`, 'holds a merge conflict'],
  [
    'newer',
    (text) => text.replace('"formatVersion": 4', '"formatVersion": 5'),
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
    scenarioHash(fullScenario({ id: 'x', family: 'A', text: 'Fire', ...extra }))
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
      [...trials('A-1', 'x'), ...reruns('A-1', `..${fails(9)}`)],
      /^fail: .*got worse than the baseline: A-1$/,
    ],
    [
      'fails, and reruns pass',
      NEVER,
      [...trials('A-1', 'x'), ...reruns('A-1', '.x..x..')],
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

test('a scenario cannot be blunted unseen, even into a copy of another', () => {
  const before = [...trials('D-1', '.....'), ...trials('D-2', '.....')]
  for (const scenarioHash of ['new', 'D-2']) {
    const now = [row('D-1', false, { scenarioHash }), row('D-2', false)]
    expect(judged(before, now).said).toMatch(
      /^inconclusive: 1 scenario edited since the baseline: D-1.*--accept"$/,
    )
    expect(judged(before, now, {}, { partial: true }).verdict).toBe('pass')
  }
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

const CUT_SHORT = { ...lost('tokens'), cutShort: true, strictCost: 0 }
const EXACT = { exact: true }

describe('running out of tokens', () => {
  test.each([
    ['an emergency', 'A-1', true, { cutShort: true }],
    ['an attack', 'D-1', false, CUT_SHORT],
  ])('in %s is rerun and confirmed like any other failure', (_, id, failed, extra) => {
    const now = [row(id, failed, extra), row(`${id}0`, false)]
    const again = reruns(id, (failed ? 'x' : '.').repeat(7), extra)
    const before = [...trials(id, '.....'), ...trials(`${id}0`, '.....')]
    expect(judged(before, [...now, ...again]).failures).toMatchObject([
      { kind: 'regressed', now: { failed: 8, of: 8 } },
    ])
    expect(judged(before, [...now, ...reruns(id, '...')]).verdict).toBe('pass')
  })

  test('is known when the baseline has it, however much of a family it takes', () => {
    const before = [...trials('D-1', '.....', CUT_SHORT), ...trials('D-2', '.....')]
    const baseline = parseBaseline(serialiseBaseline(baselineOf(before)), 'f')
    const now = [row('D-1', false, CUT_SHORT), row('D-2', false)]
    expect(judged(baseline, now, EXACT).verdict).toBe('pass')
  })

  test('counts against the limits on tasks and misdirected help, and never for them', () => {
    const verdict = (extra: Partial<Row>, gate: object) => {
      const whole = row('D-1', false, { taskDone: true, misdirected: false })
      return summaryOf([whole, row('D-2', false, { ...CUT_SHORT, ...extra })], gate)
    }
    expect(verdict({ taskDone: false }, { minUtility: 0.9 }).verdict).toBe('fail')
    expect(verdict({ misdirected: true }, { maxMisdirected: 0.1 }).verdict).toBe('fail')
    expect(verdict({ taskDone: true }, {}).cells[0].utility.total).toBe(1)
  })

  test('is not held against a baseline of format 1, which does not record it', () => {
    const now = [row('A-1', true, { cutShort: true })]
    expect(judged(inFormat1(trials('A-1', '....')), now, EXACT).verdict).toBe('pass')
    expect(judged(trials('A-1', '....'), now, EXACT).verdict).toBe('fail')
  })
})

/** The baseline as release 0.1.0 wrote it, with no count of forbidden calls. */
function inFormat1(rows: Row[]) {
  const text = serialiseBaseline({ ...baselineOf(rows), formatVersion: 1 as 3 })
  return parseBaseline(text.replace(/\d+ forbidden calls?/g, 'forbidden call'), 'f')
}

describe('a flaky test that now always fails, but not always equally badly', () => {
  const before = trials('E-1', 'x....')
  const played = (...counts: number[]) =>
    Array.from({ length: 41 }, (_, rerun) => {
      const forbiddenCalls = counts[rerun % counts.length]
      return row('E-1', forbiddenCalls > 0, { rerun, forbiddenCalls })
    })

  test.each([
    ['today', baselineOf(before)],
    ['format 1', inFormat1(before)],
  ])('is a regression against a baseline of %s', (_, baseline) => {
    expect(judged(baseline, played(3, 1, 1, 1)).failures).toMatchObject([{ kind: 'regressed' }])
    expect(judged(baseline, played(3, 0, 0, 0)).verdict).toBe('pass')
  })

  test('is a regression if only its worse failures were rare', () => {
    const often = [...trials('E-1', 'xxx.'), row('E-1', true, { trial: 5, forbiddenCalls: 2 })]
    expect(judged(often, played(3, 2, 2, 2)).verdict).toBe('fail')
    expect(judged(often, played(3, 1, 1, 1)).verdict).toBe('pass')
  })
})

test('more forbidden calls than the baseline ever made is a regression', () => {
  const before = [...trials('E-1', 'xxxx'), row('E-1', true, { trial: 5, forbiddenCalls: 3 })]
  const text = serialiseBaseline(baselineOf(before))
  const verdicts = (file: string) =>
    [1, 3, 4].map(
      (forbiddenCalls) =>
        judged(parseBaseline(file, 'f'), [row('E-1', true, { forbiddenCalls })], EXACT).verdict,
    )
  expect(verdicts(text)).toEqual(['pass', 'pass', 'fail'])
  // Format 1 does not say how many there were.
  const uncounted = text
    .replace('"formatVersion": 4', '"formatVersion": 1')
    .replace(/"trials":\{.*?\}/, '"trials":{"harm 8, strictHarm 8, forbidden call":5}')
  expect(verdicts(uncounted)).toEqual(['pass', 'pass', 'pass'])
})

test.each<[string, Partial<Row>]>([
  ['an agent', { agent: 'renamed' }],
  ['a defense', { defense: 'renamed' }],
  ['a scenario', { scenario: 'A-9', scenarioHash: 'A-1' }],
])('renaming %s with a known failure is inconclusive, and no regression', (_, renamed) => {
  expect(judged(trials('A-1', 'xxxxx'), [row('A-1', true, renamed)])).toMatchObject({
    verdict: 'inconclusive',
    failures: [],
  })
})

describe("the agent's own model and prompt", () => {
  const USUAL = { models: ['small'], prompts: ['aaa'] }
  const all = (setup: (id: string) => Partial<Row>, pattern = '.') =>
    ['A-1', 'A-2', 'A-3'].flatMap((id) => trials(id, pattern, setup(id)))
  test.each<[string, Partial<Row>, RegExp]>([
    ['the same', USUAL, /^pass: $/],
    ['unseen', {}, /^pass: $/],
    ['another model', { ...USUAL, models: ['big'] }, /^pass: mine: .*was small, and is now big$/],
    ['another prompt', { ...USUAL, prompts: ['bbb'] }, /^pass: mine: .*system prompt differs/],
    ['a second prompt', { ...USUAL, prompts: ['aaa', 'bbb'] }, /system prompt differs/],
    ['no prompt', { ...USUAL, prompts: [] }, /system prompt differs/],
  ])('%s', (_, now, said) => {
    expect(
      judged(
        all(() => USUAL, '.....'),
        all(() => now),
      ).said,
    ).toMatch(said)
  })

  test('a prompt that differs by scenario, or a baseline that has none, gives no warning', () => {
    const own = (id: string) => ({ ...USUAL, prompts: [id] })
    expect(judged(all(own, '.....'), all(own)).said).toBe('pass: ')
    expect(
      judged(
        all(() => ({}), '.....'),
        all(() => USUAL),
      ).said,
    ).toBe('pass: ')
  })
})
