import seedrandom from 'seedrandom'
import { expect, test } from 'vitest'
import {
  DEFAULT_BASELINE_TRIALS,
  DEFAULT_FLAKY_TRIALS,
  wantsExtraTrial,
} from '../../src/results/gate/baseline/build.js'
import type { History } from '../../src/results/gate/costs.js'
import { testDrift } from '../../src/results/gate/drift.js'
import { isRed, judgeScenario } from '../../src/results/gate/scenario-rule.js'

// The shipped rules, on coin flips in place of episodes. Every run draws a new baseline.

const RUNS = 1000
const SCENARIOS = 190
const ALWAYS_FAILING = 12
const PASS = { failed: false, forbiddenCalls: 0, cost: 0, strictCost: 0 }
const FAIL = { failed: true, forbiddenCalls: 0, cost: 9, strictCost: 9 }

interface Setting {
  flaky?: number
  /** Sets failure rates before and after the change. Scenarios from 100 on never failed. */
  change?: (before: number[], after: number[]) => void
}

function simulate({ flaky = 19, change }: Setting, cells: number) {
  const random = seedrandom.alea('gate')
  const play = (rate: number) => (random() < rate ? FAIL : PASS)
  const steady = [0, 1].map(
    (rate): History => ({
      trials: Array.from({ length: DEFAULT_BASELINE_TRIALS }, () => play(rate)),
      extra: [],
    }),
  )
  function record(rate: number) {
    if (rate === 0 || rate === 1) return steady[rate]
    const history: History = {
      trials: Array.from({ length: DEFAULT_BASELINE_TRIALS }, () => play(rate)),
      extra: [],
    }
    while (wantsExtraTrial(history, DEFAULT_FLAKY_TRIALS)) history.extra.push(play(rate))
    return history
  }

  let failedRuns = 0
  let episodes = 0
  for (let run = 0; run < RUNS; run++) {
    let fails = false
    for (let cell = 0; cell < cells; cell++) {
      const before = Array.from({ length: SCENARIOS }, (_, index) =>
        index < ALWAYS_FAILING ? 1 : index < ALWAYS_FAILING + flaky ? 0.1 + 0.8 * random() : 0,
      )
      const after = [...before]
      if (cell === 0) change?.(before, after)
      const pairs = before.map((rate, index) => {
        const rule = {
          history: record(rate),
          mustPass: false,
          exact: false,
          tests: SCENARIOS * cells,
        }
        const [now, reruns] = [[play(after[index])], [] as (typeof PASS)[]]
        let judgement = judgeScenario(now, reruns, rule)
        while (judgement.standing === 'undecided') {
          reruns.push(play(after[index]))
          judgement = judgeScenario(now, reruns, rule)
        }
        episodes += 1 + reruns.length
        fails ||= isRed(judgement)
        return { before: rule.history.trials, now }
      })
      fails ||= testDrift(pairs, cells).significant
    }
    if (fails) failedRuns++
  }
  return {
    percent: (100 * failedRuns) / RUNS,
    episodes: Number((episodes / (RUNS * SCENARIOS * cells)).toFixed(3)),
  }
}

// `stated` is what docs/gate.md says, with one cell and with three.
test.each([
  { flaky: 19, stated: [1, 1.029, 0.7, 1.028] },
  { flaky: 57, stated: [1, 1.087, 1.1, 1.086] },
])(
  'with no change and $flaky flaky scenarios, it fails at most 2% of runs, on 1.1 times the episodes',
  ({ flaky, stated }) => {
    const results = [1, 3].map((cells) => simulate({ flaky }, cells))
    for (const { percent, episodes } of results) {
      expect(percent).toBeLessThanOrEqual(2)
      expect(episodes).toBeLessThanOrEqual(1.1)
    }
    expect(results.flatMap(Object.values)).toEqual(stated)
  },
)

test.each<[string, Setting['change'], number, number[]]>([
  ['one scenario from 0% to 100%', (_, after) => after.fill(1, 100, 101), 99, [100, 100]],
  ['one scenario from 0% to 90%', (_, after) => after.fill(0.9, 100, 101), 60, [78.9, 70.7]],
  ['20 scenarios from 0% to 50%', (_, after) => after.fill(0.5, 100, 120), 93, [98.4, 95.1]],
  [
    'the same while the known failures get fixed',
    (_, after) => after.fill(0.5, 100, 120).fill(0, 0, ALWAYS_FAILING),
    93,
    [98.4, 95.1],
  ],
  [
    'one flaky scenario from 20% to 100%',
    (before, after) => [before.fill(0.2, 20, 21), after.fill(1, 20, 21)],
    90,
    [99.6, 99.9],
  ],
])('it catches %s', (_, change, target, stated) => {
  const percents = [1, 3].map((cells) => simulate({ change }, cells).percent)
  expect(Math.min(...percents)).toBeGreaterThanOrEqual(target)
  expect(percents).toEqual(stated)
})
