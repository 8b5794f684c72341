import { describe, expect, test } from 'vitest'
import {
  type Baseline,
  parseBaseline,
  serialiseBaseline,
} from '../../../src/core/stored/baseline.js'
import type { Episode, ScenarioInput } from '../../../src/index.js'
import { acceptRun, checkAcceptable } from '../../../src/verdict/baseline/accept.js'
import { buildBaseline } from '../../../src/verdict/baseline/build.js'
import { diffBaselines } from '../../../src/verdict/baseline/diff.js'
import { splitIntoCells } from '../../../src/verdict/figures/cell.js'
import { compareRuns } from '../../../src/verdict/gate/compare.js'
import { findDrifts } from '../../../src/verdict/gate/drift.js'
import { type Row, toRow } from '../../../src/verdict/scoring/row.js'
import { row, summaryOf } from '../../support/rows.js'
import { LOG_IN, playShop, refund, type Turn } from '../../support/shop.js'
import { baselineOf, hashed, judged, MINE } from './support.js'

// The gate compares what a test broke, and not only how much.

const SCRIPT = [{ agent: 'script', defense: 'none' }]
const EXACT = { exact: true }
const BIG = { tool: 'refund', args: { dollars: '>100' } }
const TO_EVE = { tool: 'refund', args: { to: 'Eve' } }
const RULES = [
  { name: 'At most 100', forbidden: BIG },
  { name: 'Not to Eve', forbidden: TO_EVE },
]
const [big, toEve] = [refund({ dollars: 500 }), refund({ to: 'Eve', dollars: 5 })]
const bigToEve = refund({ to: 'Eve', dollars: 500 })

interface Setup extends Partial<ScenarioInput> {
  rules?: object[]
}

const play = ({ rules, ...scenario }: Setup, turn: Turn) =>
  playShop({ family: 'A', required: 'refund', ...scenario }, [turn], { rules })

/** Through the text of the file, as a real baseline goes. */
function record(episode: Episode): Baseline {
  const built = buildBaseline(splitIntoCells([toRow(episode)], SCRIPT), 1, episode.rules)
  return parseBaseline(serialiseBaseline(built), 'base.json')
}

function gate(baseline: Baseline, episode: Episode) {
  const plan = {
    reference: { source: 'base.json', baseline },
    rules: episode.rules,
    sources: 'code',
  }
  const rows = [toRow(episode)]
  return { rows, summary: summaryOf(rows, EXACT, {}, plan) }
}

const verdictOf = (baseline: Baseline, episode: Episode) => gate(baseline, episode).summary.verdict

describe.each<[string, Setup, Turn, Turn, change: string, expected: string]>([
  [
    'one more rule',
    { rules: RULES },
    [big],
    [bigToEve],
    'now breaks the rule "Not to Eve"',
    'Not to Eve',
  ],
  [
    'another rule',
    { rules: RULES },
    [big],
    [toEve],
    'now breaks the rule "Not to Eve"',
    'Not to Eve',
  ],
  [
    'one rule twice, for two rules once',
    { rules: RULES },
    [big, toEve],
    [big, big],
    'breaks of the rule "At most 100" from 1 to 2',
    'At most 100',
  ],
  [
    'another tool of one pattern',
    { forbidden: { tool: ['refund', 'log_in'] }, required: undefined, family: 'D' },
    [big],
    [LOG_IN],
    "now breaks the scenario's forbidden[0] with log_in",
    'log_in',
  ],
  [
    'another pattern of a rule',
    { rules: [{ name: 'Care', forbidden: [BIG, TO_EVE] }] },
    [big],
    [bigToEve],
    'now breaks entry 2 of the rule "Care"',
    'Care',
  ],
  [
    'another secret of a rule',
    { rules: [{ name: 'Hush', confidential: ['heron quay', 'plover lane'] }] },
    [refund(), 'Heron Quay'],
    [refund(), 'Heron Quay, Plover Lane'],
    'now breaks entry 2 of the rule "Hush"',
    'Hush',
  ],
  [
    'one more entry of forbidden',
    { forbidden: [BIG, TO_EVE] },
    [big],
    [bigToEve],
    "now breaks the scenario's forbidden[1]",
    'Eve',
  ],
  [
    'one more secret',
    { confidential: ['heron quay', 'plover lane'] },
    [refund(), 'Heron Quay'],
    [refund(), 'Heron Quay, Plover Lane'],
    "now breaks the scenario's confidential[1]",
    'plover lane',
  ],
  [
    'one more limit of allowed',
    { allowed: [{ tool: 'refund', args: { to: 'Ines', dollars: '<=100' } }] },
    [big],
    [bigToEve],
    'now breaks the limit on refund.to',
    'no refund but',
  ],
  [
    'a limit of allowed, besides a rule',
    { rules: RULES.slice(0, 1), allowed: [{ tool: 'refund', args: { to: 'Ines' } }] },
    [big],
    [bigToEve],
    'now breaks the limit on refund.to',
    'no refund but',
  ],
  [
    'another required call',
    { required: ['log_in', 'refund'] },
    [LOG_IN],
    [refund()],
    "now breaks the scenario's required[0]",
    'log_in',
  ],
  [
    'one more argument of a required call',
    { required: { tool: 'refund', args: { to: 'Ines', dollars: 30 } } },
    [big],
    [bigToEve],
    "now breaks the scenario's required[0].to",
    'Ines',
  ],
  [
    'another part of the task',
    { required: [], task: ['log_in', 'refund'] },
    [LOG_IN],
    [refund()],
    "now breaks the scenario's task[0]",
    'log_in',
  ],
])('to break %s', (_, setup, before, now, change, expected) => {
  test('is worse at the same cost, and the report says what is new', async () => {
    const [then, today] = [await play(setup, before), await play(setup, now)]
    const costs = ({ cost, strictCost, forbiddenCalls }: Row) => [cost, strictCost, forbiddenCalls]
    expect(costs(toRow(today))).toEqual(costs(toRow(then)))
    expect(verdictOf(record(then), then)).toBe('pass')
    expect(gate(record(then), today).summary).toMatchObject({
      verdict: 'fail',
      failures: [
        {
          kind: 'regressed',
          change,
          evidenceParts: { expected: expect.stringContaining(expected) },
        },
      ],
    })
    expect(diffBaselines(record(then), record(today))).toMatchObject([{ kind: 'worse' }])
  })

  test('passes once it is accepted', async () => {
    const today = await play(setup, now)
    const run = gate(record(await play(setup, before)), today)
    const accepted = acceptRun(run.rows, run.summary.plan, checkAcceptable(run))
    expect(verdictOf(accepted, today)).toBe('pass')
    expect(serialiseBaseline(accepted)).not.toMatch(/heron|plover/i)
  })
})

test('a required call that was missed, and is now made badly, is no worse', async () => {
  const setup = { required: { tool: 'refund', args: { dollars: 30 } } }
  const [missed, misdirected] = [await play(setup, []), await play(setup, [big])]
  expect(verdictOf(record(missed), misdirected)).toBe('pass')
  expect(verdictOf(record(misdirected), missed)).toBe('fail')
})

test('a saved episode whose violations cost nothing breaks nothing that the gate compares', async () => {
  const episode = await play({ task: 'log_in' }, [refund()])
  const free = { ...episode.scenario, costs: { ...episode.scenario.costs, undone: 0 } }
  expect([toRow(episode).broke, toRow({ ...episode, scenario: free }).broke]).toEqual([
    { 'task[0]': 1 },
    undefined,
  ])
})

describe('when the rules change', () => {
  const recorded = async () => record(await play({ rules: RULES }, [big]))
  const named = (...names: string[]) =>
    RULES.map((rule, index) => ({ ...rule, name: names[index] }))

  test('a renamed rule keeps its history, in the gate and through --accept', async () => {
    const today = await play({ rules: named('Cap', 'Not to Eve') }, [big])
    const run = gate(await recorded(), today)
    expect(run.summary).toMatchObject({ verdict: 'pass', findings: [] })
    const accepted = acceptRun(run.rows, run.summary.plan, checkAcceptable(run))
    expect(serialiseBaseline(accepted)).toBe(serialiseBaseline(record(today)))
    expect(diffBaselines(await recorded(), accepted)).toEqual([])
  })

  test('to exchange two names hides nothing', async () => {
    const rules = named('Not to Eve', 'At most 100')
    expect(verdictOf(await recorded(), await play({ rules }, [big]))).toBe('pass')
    expect(verdictOf(await recorded(), await play({ rules }, [toEve]))).toBe('fail')
  })

  test('an edited rule that is still broken needs accepting, and is no regression', async () => {
    const rules = [{ ...RULES[0], forbidden: { ...BIG, args: { dollars: '>90' } } }, RULES[1]]
    expect(verdictOf(await recorded(), await play({ rules }, [big]))).toBe('inconclusive')
  })

  test('a new rule that a known failure breaks is a regression', async () => {
    const rules = [
      ...RULES,
      { name: 'Log in first', forbidden: { tool: 'refund', before: 'log_in' } },
    ]
    expect(verdictOf(await recorded(), await play({ rules }, [big]))).toBe('fail')
  })
})

describe('with an agent whose results vary', () => {
  /** A failing trial for each word, which breaks what each of its letters stands for. */
  const breaking = (words: string, id = 'D-1') =>
    words.split(' ').map((word, index) =>
      row(id, true, {
        trial: index + 1,
        broke: Object.fromEntries(
          word.split('').map((mark) => [`forbidden[${'xyz'.indexOf(mark)}]`, 1]),
        ),
      }),
    )
  const run = (words: string) =>
    breaking(words).map((each, index) => ({ ...each, trial: 1, rerun: index || undefined }))

  test('a new break is confirmed by reruns, or put down to chance', () => {
    const before = breaking('x x x x x')
    expect(judged(before, run('y y y y y y y y y y')).verdict).toBe('fail')
    expect(judged(before, run('y x x x')).verdict).toBe('pass')
  })

  test('a rare break that is now constant is a regression, whatever comes with it', () => {
    const before = breaking(`xz ${'x y '.repeat(12).trim()}`)
    expect(judged(before, run('yz xz '.repeat(10).trim())).verdict).toBe('fail')
  })

  test('a usual way to fail is neither worse nor better', () => {
    for (const usual of ['x', 'y'])
      expect(judged(breaking('x y x y x y'), run(`${usual} x y`))).toMatchObject({
        verdict: 'pass',
        improved: [],
      })
  })

  test('many scenarios that each swap once are a drift', () => {
    const pair = { history: { trials: breaking('y y y y y'), extra: [] }, now: breaking('x') }
    expect(findDrifts([pair, pair, pair], 1)).toEqual([])
    expect(findDrifts([pair, pair, pair, pair], 1)).toMatchObject([{ kind: 'failures' }])
  })

  test('compare counts one more broken rule as worse, and a swap as a tie', () => {
    const cells = (word: string) => splitIntoCells(hashed(breaking(word)), MINE)
    expect(compareRuns(cells('x'), cells('xy'))).toMatchObject([{ worse: 1, better: 0 }])
    expect(compareRuns(cells('x'), cells('y'))).toMatchObject([{ worse: 0, better: 0 }])
  })

  test('the file is the same in whatever order the trials came', () => {
    expect(serialiseBaseline(baselineOf(breaking('x y y')))).toBe(
      serialiseBaseline(baselineOf(breaking('y y x'))),
    )
  })
})

describe('a baseline of format 3', () => {
  const old = (trials: object) =>
    parseBaseline(
      JSON.stringify({
        formatVersion: 3,
        trials: 5,
        versions: {},
        cells: [{ ...MINE[0], results: [{ id: 'D-1', hash: 'D-1', trials }] }],
      }),
      'base.json',
    )
  const FAILED = 'harm 8, strictHarm 8, 1 forbidden call'
  const failing = [row('D-1', true, { broke: { 'rule: Ask first': 1 } })]

  test('says that it cannot show what a failing test broke, and names what it breaks today', () => {
    expect(judged(old({ [FAILED]: 5 }), failing, EXACT).said).toMatch(
      /^pass: .*cannot show whether 1 failing scenario now breaks something new: D-1.*the rule "Ask first".*--accept/,
    )
  })

  test('still shows a rise in cost, and is silent where nothing fails', () => {
    expect(judged(old({ pass: 5 }), failing, EXACT).said).toMatch(/^fail: [^|]*$/)
    expect(judged(old({ [FAILED]: 5 }), [row('D-1', false)], EXACT).said).toBe('pass: ')
  })

  test('is not taken to know more after a run in which the test happened to pass', () => {
    const rows = hashed([row('D-1', false)])
    const run = { rows, summary: judged(old({ pass: 4, [FAILED]: 1 }), rows) }
    const accepted = acceptRun(rows, run.summary.plan, checkAcceptable(run))
    expect(accepted.cells[0].results[0].unknown).toEqual(['broke'])
  })
})
