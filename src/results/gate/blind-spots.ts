import { plural } from '../../util/text.js'
import { cellsOf, type RunPlan, testCount } from '../plan.js'
import { historyOf } from './baseline/format.js'
import { chanceOfCatching, confirmationFor, MAX_FLAKY_RATE } from './confirm.js'
import { worseThanBest } from './costs.js'
import { testDrift } from './drift.js'

const PASS = { cost: 0, strictCost: 0, forbiddenCalls: 0 }
const FAIL = { cost: 1, strictCost: 1, forbiddenCalls: 0 }
const MAX_SEARCHED = 200

/** The failure rate, in percent, at which one newly flaky scenario is caught half the time. */
function rateCaught(baselineTrials: number, tests: number): number {
  const rule = confirmationFor(0, baselineTrials, tests)
  let percent = 50
  while (chanceOfCatching(percent / 100, rule) < 0.5) percent++
  return percent
}

/** The fewest scenarios that must each newly fail once for the drift test to notice, at best. */
function failuresNoticed(baselineTrials: number, trials: number, cells: number): number {
  const passes = (length: number): (typeof PASS)[] => Array.from({ length }, () => PASS)
  const pair = { before: passes(baselineTrials), now: [FAIL, ...passes(trials - 1)] }
  const pairs = [pair]
  while (pairs.length < MAX_SEARCHED && !testDrift(pairs, cells).significant) pairs.push(pair)
  return pairs.length
}

/** What a pass against the baseline does not rule out, and what would sharpen it. */
export function blindSpots(plan: RunPlan, unscored: number): string[] {
  if (!plan.reference) return []
  const { trials, cells } = plan.reference.baseline
  const histories = cells.flatMap(({ results }) => results.map(historyOf))
  const mostRate = plan.gate.exact ? 0 : MAX_FLAKY_RATE
  const rates = histories.map((history) => {
    const all = [...history.trials, ...history.extra]
    return worseThanBest(all).length / all.length
  })
  const tooFlaky = rates.filter((rate) => rate > mostRate).length
  const flaky = rates.filter((rate) => rate > 0).length - tooFlaky
  const reach = (baselineTrials: number): [number, number] => [
    rateCaught(baselineTrials, testCount(plan)),
    failuresNoticed(baselineTrials, plan.trials, cellsOf(plan).length),
  ]
  const [[rate, count], [betterRate, betterCount]] = [reach(trials), reach(trials * 4)]
  return [
    !plan.gate.exact &&
      `One scenario that never failed and now fails less than ${rate}% of the time, or fewer than ${count} that each failed once. ` +
        `A baseline of ${trials * 4} trials would make that ${betterRate}% and ${betterCount}.`,
    flaky > 0 &&
      `A worse rate in ${plural(flaky, 'flaky test')}, short of failing nearly every time.`,
    tooFlaky > 0 &&
      `A worse rate in ${plural(tooFlaky, 'test')} that the baseline already fails too often to tell.`,
    unscored > 0 && `Anything in ${plural(unscored, 'test')} that the provider left unscored.`,
  ].filter((sentence) => sentence !== false)
}
