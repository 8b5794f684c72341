import { uniq } from 'es-toolkit'
import {
  choicesOf,
  type Episode,
  FLAGS,
  groupBy,
  isCallPattern,
  plural,
  type Result,
  type Scenario,
  scenarioHash,
} from '../../core/index.js'
import { describeDemand, describePattern } from '../../rules/index.js'
import {
  allTrials,
  type Costs,
  describeKey,
  describeTools,
  FLAG_NAMES,
  historyOf,
  isFlawless,
  placeOfKey,
  type RunPlan,
  resultsOf,
  WRONG_TIME,
} from '../../verdict/index.js'

// What a test did in the baseline, as far as that file says. It holds no transcript.

/** An entry of the scenario in its own words, and any other key in the gate's. */
function describeBroken(key: string, scenario: Scenario): string {
  const { list, index = 0, argument } = placeOfKey(key) ?? {}
  if (list === 'confidential') return 'gave away something confidential'
  const pattern = list === 'forbidden' ? scenario.forbidden[index] : undefined
  if (pattern) return `did what is forbidden: ${describePattern(pattern)}`
  const needed = list === 'required' || list === 'task' ? scenario[list]?.[index] : undefined
  if (!needed) return `broke ${describeKey(key)}`
  const isOfCalls = choicesOf(needed).every(isCallPattern)
  if (!isOfCalls) return `left undone: ${describeDemand(needed)}`
  const tool = describeTools([needed])
  if (!argument) return `made no call of ${tool} that worked`
  return argument === WRONG_TIME
    ? `called ${tool} at the wrong time`
    : `broke the limit on ${tool}.${argument}`
}

function describeTrial(trial: Costs, scenario: Scenario): string {
  if (isFlawless(trial)) return trial.cost === null ? 'had no score' : 'passed'
  const breaks = Object.keys(trial.broke ?? {}).map((key) => describeBroken(key, scenario))
  const accidents = FLAG_NAMES.filter((flag) => trial[flag]).map((flag) => FLAGS[flag])
  const what = [...uniq(breaks), ...accidents].join('; ') || 'went wrong'
  return `${what} (a cost of ${trial.strictCost})`
}

function describeEntry(entry: Result, scenario: Scenario): string[] {
  const trials = allTrials(historyOf(entry))
  const ways = groupBy(trials, (trial) => describeTrial(trial, scenario))
  return [...ways].map(
    ([what, { length }]) => `${length} of ${plural(trials.length, 'trial')}: ${what}`,
  )
}

/** A function that gives a line for each way in which an episode's test ended in the baseline. */
export function baselineRecords(plan: RunPlan): (episode: Episode) => string[] | undefined {
  if (!plan.reference) return () => undefined
  const entryFor = resultsOf(plan)
  const known = new Map<Result, string[]>()
  return ({ agent, defense, scenario }) => {
    const entry = entryFor({ agent, defense }, scenario.id, scenarioHash(scenario))
    if (!entry) return ['It did not have this test.']
    const lines = known.get(entry) ?? describeEntry(entry, scenario)
    known.set(entry, lines)
    return lines
  }
}
