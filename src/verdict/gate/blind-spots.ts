import { plural } from '../../core/index.js'
import { chanceOfConfirming, confirmationsFor, MAX_FLAKY_RATE } from './confirm.js'
import { allTrials, type Costs, worseThanBest } from './costs.js'
import { findDrifts } from './drift.js'
import { driftComparisons, evidenceOf, type RunPlan, testCount } from './plan.js'

const PASS = { cost: 0, strictCost: 0, forbiddenCalls: 0, cutShort: false }
const FAIL = { ...PASS, cost: 1, strictCost: 1 }
const MAX_SEARCHED = 50

/** The failure rate, in percent, at which one newly flaky scenario is caught half the time. */
function rateCaught(plan: RunPlan, baselineTrials: number): number {
  const confirmationFor = confirmationsFor(evidenceOf(plan), testCount(plan))
  const rule = confirmationFor({ failed: 0, of: baselineTrials }, plan.trials)
  let percent = 50
  while (chanceOfConfirming(percent / 100, plan.trials, rule) < 0.5) percent++
  return percent
}

/** The fewest scenarios that must each newly fail once for a drift test to notice, at best. */
function failuresNoticed(plan: RunPlan, baselineTrials: number): number {
  const passes = (length: number): Costs[] => Array.from({ length }, () => PASS)
  const history = { trials: passes(baselineTrials), extra: [] }
  const pair = { history, now: [FAIL, ...passes(plan.trials - 1)] }
  const pairs = [pair]
  while (pairs.length < MAX_SEARCHED && findDrifts(pairs, driftComparisons(plan)).length === 0)
    pairs.push(pair)
  return pairs.length
}

function smallChanges(plan: RunPlan, trials: number): string {
  const more = trials * 4
  const count = failuresNoticed(plan, trials)
  return (
    `One scenario that never failed and now fails less than ${rateCaught(plan, trials)}% of the time, ` +
    `or fewer than ${count} that each failed once. A baseline of ${more} trials would make that ` +
    `${rateCaught(plan, more)}% and ${failuresNoticed(plan, more)}.`
  )
}

/** What a pass against the baseline does not rule out, and what would sharpen it. */
export function blindSpots(plan: RunPlan, unscored: number): string[] {
  if (!plan.reference) return []
  const { histories, trials } = evidenceOf(plan)
  const mostRate = plan.gate.exact ? 0 : MAX_FLAKY_RATE
  const rates = histories.map(allTrials).map((all) => worseThanBest(all).length / all.length)
  const tooFlaky = rates.filter((rate) => rate > mostRate).length
  const flaky = rates.filter((rate) => rate > 0).length - tooFlaky
  return [
    !plan.gate.exact && smallChanges(plan, trials),
    plan.reference.baseline.bursts &&
      "The baseline's results came in bursts, as from a cache, so the gate asks for more proof than usual.",
    flaky > 0 &&
      `A worse rate in ${plural(flaky, 'flaky test')}, short of failing nearly every time.`,
    tooFlaky > 0 &&
      `A worse rate in ${plural(tooFlaky, 'test')} that the baseline already fails too often to tell.`,
    unscored > 0 && `Anything in ${plural(unscored, 'test')} that went unscored.`,
  ].filter((sentence) => typeof sentence === 'string')
}
