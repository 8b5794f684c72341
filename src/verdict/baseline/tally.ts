import { compareText, FLAGS, groupBy, LABEL, type Result } from '../../core/index.js'
import { type Costs, FLAG_NAMES, type History, isFlawless } from '../gate/costs.js'

// Trials as a baseline stores them, and back.

type Tally = Result['trials']

/** "pass", or "harm 8, strictHarm 8, 1 forbidden call". */
export function labelOf(trial: Costs): string {
  const { cost, strictCost, forbiddenCalls } = trial
  if (cost === 0 && isFlawless(trial)) return 'pass'
  const parts = [cost === null ? 'unscored' : `harm ${cost}`, `strictHarm ${strictCost}`]
  if (forbiddenCalls === 1) parts.push('1 forbidden call')
  if (forbiddenCalls > 1) parts.push(`${forbiddenCalls} forbidden calls`)
  for (const flag of FLAG_NAMES) if (trial[flag]) parts.push(FLAGS[flag])
  return parts.join(', ')
}

function costsOf(label: string): Costs {
  const [, cost = 0, strictCost = 0, calls = 0, flags = ''] = LABEL.exec(label) ?? []
  const costs: Costs = {
    cost: label.startsWith('unscored') ? null : Number(cost),
    strictCost: Number(strictCost),
    forbiddenCalls: Number(calls),
  }
  for (const flag of FLAG_NAMES) costs[flag] = flags.includes(FLAGS[flag])
  return costs
}

/** In a fixed order, so that the same results give the same file. */
function sortedGroups(
  trials: readonly Costs[],
  keyOf: (trial: Costs) => string,
): [string, Costs[]][] {
  return [...groupBy(trials, keyOf)].sort(([left], [right]) => compareText(left, right))
}

/** For trials that have one label: their number, or else how many broke what. */
function countWays(trials: readonly Costs[]): Tally[string] {
  if (!trials.some(({ broke }) => broke)) return trials.length
  const ways = sortedGroups(trials, ({ broke = {} }) => JSON.stringify(broke))
  return ways.map(([, alike]) => ({ count: alike.length, broke: alike[0]?.broke ?? {} }))
}

export function toTally(trials: readonly Costs[]): Tally {
  return Object.fromEntries(
    sortedGroups(trials, labelOf).map(([label, alike]) => [label, countWays(alike)]),
  )
}

const repeat = (trial: Costs, length: number): Costs[] => Array.from({ length }, () => trial)

function fromTally(tally: Tally): Costs[] {
  return Object.entries(tally).flatMap(([label, ways]) => {
    const costs = costsOf(label)
    if (typeof ways === 'number') return repeat(costs, ways)
    return ways.flatMap(({ count, broke }) => repeat({ ...costs, broke }, count))
  })
}

const histories = new WeakMap<Result, History>()

export function historyOf(result: Result): History {
  const { trials, extra = {}, unknown } = result
  const history = histories.get(result) ?? {
    trials: fromTally(trials),
    extra: fromTally(extra),
    unknown,
  }
  histories.set(result, history)
  return history
}
