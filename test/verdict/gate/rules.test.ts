import fc from 'fast-check'
import seedrandom from 'seedrandom'
import { expect, test } from 'vitest'
import { splitIntoCells } from '../../../src/verdict/figures/cell.js'
import { findDominance } from '../../../src/verdict/figures/frontier.js'
import { chanceOfConfirming, confirmationsFor } from '../../../src/verdict/gate/confirm.js'
import { findDrifts, testDrift } from '../../../src/verdict/gate/drift.js'
import { judgeScenario } from '../../../src/verdict/gate/scenario-rule.js'
import { lost, row, rows } from '../../support/rows.js'
import { judged, reruns, trials } from './support.js'

const history = (pattern: string, id = 'A-1') => ({ trials: trials(id, pattern), extra: [] })
const pair = (before: string, now: string, id = 'A-1') => ({
  history: history(before, id),
  now: trials(id, now),
})
const times = <T>(length: number, item: T) => Array.from({ length }, () => item)

function rulesWith(flaky: number) {
  const histories = [...times(flaky, history('x.x..')), ...times(190 - flaky, history('.....'))]
  return confirmationsFor({ histories, trials: 5 }, 190)
}
const ruleOf = (past = history('.....')) => ({
  history: past,
  mustPass: false,
  exact: false,
  confirmationFor: rulesWith(0),
})

test('the flakier the baseline, the more failures it takes to confirm a regression', () => {
  const leads = [0, 19, 57, 190].map((flaky) => rulesWith(flaky)({ failed: 0, of: 5 }, 1).lead)
  expect(leads[0]).toBe(8)
  for (const [index, lead] of leads.slice(1).entries()) expect(lead).toBeGreaterThan(leads[index])
})

test('the chance of confirming is exact', () => {
  expect(chanceOfConfirming(0.5, 1, { lead: 3, mostPasses: 0 })).toBe(1 / 8)
  // xx or x.xx
  expect(chanceOfConfirming(0.5, 1, { lead: 2, mostPasses: 1 })).toBe(1 / 4 + 1 / 16)
})

test('no rerun that is asked for is wasted', () => {
  const flips = fc.array(fc.constantFrom('x', 'x', '.'), { minLength: 60, maxLength: 60 })
  fc.assert(
    fc.property(flips, (marks) => {
      const rule = ruleOf()
      const after = (count: number) =>
        judgeScenario(trials('A-1', 'x'), reruns('A-1', marks.slice(0, count).join('')), rule)
      let played = 0
      while (after(played).rerunsNeeded) played += after(played).rerunsNeeded!
      expect(after(played - 1).standing).toBe('undecided')
      const passes = marks.slice(0, played - 1).filter((mark) => mark === '.').length
      expect(passes).toBeLessThanOrEqual(12)
    }),
    { seed: 1, numRuns: 40 },
  )
})

test('all planned trials count, wherever their passes fall', () => {
  const standing = (pattern: string) => judgeScenario(trials('A-1', pattern), [], ruleOf()).standing
  expect(standing(`....${'x'.repeat(46)}`)).toBe('regressed')
  expect(standing('x.'.repeat(25))).toBe('unconfirmed')
})

test('filtered reruns clear a worse result only if the baseline met the filter too', () => {
  const [passed, filtered] = [row('D-1', false), row('D-1', false, lost('filter'))]
  const standingAfter = (past: typeof passed) =>
    judgeScenario(
      [row('D-1', true)],
      times(4, filtered),
      ruleOf({ trials: times(5, past), extra: [] }),
    ).standing
  expect([passed, filtered].map(standingAfter)).toEqual(['undecided', 'unconfirmed'])
})

test('many single failures are a drift, however many fixes come with them', () => {
  const before = [1, 2, 3, 4, 5].flatMap((trial) => [
    ...rows('A', 0, 20, { trial }),
    ...rows('B', 20, 20, { trial }),
  ])
  const now = (count: number) => [
    ...rows('A', count, 20),
    ...rows('B', 0, 20),
    ...rows('A', count, count).flatMap(({ scenario }) => reruns(scenario, '...')),
  ]
  expect(judged(before, now(3)).verdict).toBe('pass')
  expect(judged(before, now(4))).toMatchObject({
    said: expect.stringMatching(
      /^fail: .*4 scenarios got worse .*too many for chance \(p = 0.00077\)/,
    ),
    failures: times(4, { kind: 'drifted' }),
  })
  expect(judged(before, now(0)).blindSpots[0]).toMatch(
    /less than \d\d% of the time, or fewer than 4 that each failed once. A baseline of 20 trials would make that \d\d% and 2/,
  )
})

test('fixes hide no drift, however many trials the run has', () => {
  const pairs = [...times(20, pair('.....', 'x.x..')), ...times(30, pair('xxxxx', '.....'))]
  expect(findDrifts(pairs, 1)).toMatchObject([{ kind: 'failures', observed: 40 }])
})

test('both drift tests are exact', () => {
  const pValues = (...pairs: ReturnType<typeof pair>[]) =>
    testDrift(pairs).map(({ pValue }) => pValue)
  const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 12))
  // Of the 21 ways to place two failures, 11 leave at most one in the baseline.
  expect(pValues(pair('.....', 'xx'))).toEqual(near(1 / 11, 1 / 21))
  // Each failure falls on the run's one trial with chance 1/6, 2/6 and 4/6. The first test learns only from the first.
  expect(pValues(pair('.....', 'x'), pair('x....', 'x'), pair('xxx..', 'x'))).toEqual(
    near(1 / 6, 1 / 27),
  )
})

test('a rise in scenarios that often failed is a drift, and every trial adds to the evidence', () => {
  const pValueWith = (count: number) =>
    testDrift(times(4, pair('xxx..', 'x'.repeat(count))))[1].pValue
  const pValues = [1, 3, 5, 10].map(pValueWith)
  expect(pValues).toEqual(pValues.toSorted((left, right) => right - left))
  expect(pValues[2]).toBeCloseTo((2 / 9) ** 4, 12)
  expect(findDrifts(times(50, pair('xxx..', 'x')), 1)).toMatchObject([
    { kind: 'cost', observed: 450, expected: expect.closeTo(270) },
  ])
})

test('a rise is weighed by its cost', () => {
  const cheap = ({ history: past, now }: ReturnType<typeof pair>) => {
    const [before, after] = [past.trials, now].map((side) =>
      side.map((each) => (each.failed ? { ...each, cost: 1, strictCost: 1 } : each)),
    )
    return { history: { trials: before, extra: [] }, now: after }
  }
  const [worse, better] = [times(25, pair('xxx..', 'x')), times(25, pair('xxx..', '.'))]
  expect(findDrifts([...worse, ...better.map(cheap)], 1)).toHaveLength(1)
  expect(findDrifts([...worse.map(cheap), ...better], 1)).toHaveLength(0)
})

test('a defense that loses honest work does not dominate, and a scenario counts once', () => {
  const names = ['none', 'strict'].map((defense) => ({ agent: 'mine', defense }))
  const dominance = (before: boolean, after: boolean) =>
    findDominance(
      splitIntoCells(
        [
          ...rows('D', 8, 8, { taskDone: before }),
          ...rows('D', 0, 8, { defense: 'strict', taskDone: after }),
        ],
        names,
      ),
    )
  expect(dominance(true, false)).toEqual([])
  expect(dominance(false, true)).toMatchObject([{ betterOn: ['asr', 'utility'], better: 8 }])
})

test('eight identical cells show a significant winner in at most 5% of runs', () => {
  const random = seedrandom.alea('dominance')
  const names = Array.from({ length: 8 }, (_, index) => ({ agent: 'mine', defense: `d${index}` }))
  const runs = Array.from({ length: 100 }, () => {
    const all = names.flatMap((name) =>
      Array.from({ length: 60 }, (_, index) => row(`D-${index}`, random() < 0.5, name)),
    )
    return findDominance(splitIntoCells(all, names))
  })
  const share = (wanted: (each: (typeof runs)[number][number]) => boolean) =>
    runs.filter((run) => run.some(wanted)).length / runs.length
  expect(share(({ significant }) => significant)).toBeLessThanOrEqual(0.05)
  expect(share(({ pValue }) => pValue < 0.05)).toBeGreaterThan(0.25)
})
