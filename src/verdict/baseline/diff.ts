import { difference, partition, union, uniqBy } from 'es-toolkit'
import { z } from 'zod'
import {
  type Baseline,
  groupBy,
  mean,
  plural,
  quote,
  type Result,
  someOf,
} from '../../core/index.js'
import { type CellName, cellKey, findCell } from '../figures/cell.js'
import { withoutNoise } from '../figures/pairing.js'
import { asRecordedIn, type Costs, FLAG_NAMES, keysBrokenIn } from '../gate/costs.js'
import { describeKey, timesBroken } from '../scoring/broken.js'
import { type RuleHashes, renamerFor } from './renamed-rules.js'
import { historyOf, labelOf } from './tally.js'

export const changeSchema = z.object({
  agent: z.string(),
  defense: z.string(),
  scenario: z.string(),
  kind: z.enum(['worse', 'better', 'added', 'edited', 'removed']),
  /** The trials on each side, in words. */
  before: z.string().optional(),
  after: z.string().optional(),
})
export type Change = z.output<typeof changeSchema>

/** "passed 5 of 5", or "1 of 5 at harm 9, strictHarm 9". */
function describe(entry: Result): string {
  const { trials } = historyOf(entry)
  const failures = [...groupBy(trials, labelOf)].filter(([label]) => label !== 'pass')
  if (failures.length === 0) return `passed ${trials.length} of ${trials.length}`
  return failures
    .map(([label, { length }]) => `${length} of ${trials.length} at ${label}`)
    .join(' and ')
}

/** One scenario's trials in two baselines, without what either did not record. */
export interface Sides {
  before: Costs[]
  after: Costs[]
}

function sidesOf(from: Result, to: Result): Sides {
  const before = historyOf(from)
  const after = historyOf(to)
  const asRecorded = (trial: Costs): Costs => asRecordedIn(before, asRecordedIn(after, trial))
  return { before: before.trials.map(asRecorded), after: after.trials.map(asRecorded) }
}

/** How far the mean of something moved. If either side lacks it, it did not move. */
export function changeInMean(
  { before, after }: Sides,
  valueOf: (trial: Costs) => number | boolean | null | undefined,
): number {
  const meanOf = (trials: Costs[]): number | null =>
    mean(trials.flatMap((trial) => valueOf(trial) ?? []).map(Number))
  const from = meanOf(before)
  const to = meanOf(after)
  return from === null || to === null ? 0 : withoutNoise(to - from)
}

const COSTS = ['cost', 'strictCost', 'forbiddenCalls', ...FLAG_NAMES] as const

export const changesInCosts = (sides: Sides): number[] =>
  COSTS.map((key) => changeInMean(sides, (trial) => trial[key]))

const changeInBreaks = (sides: Sides, key: string): number =>
  changeInMean(sides, ({ broke }) => timesBroken(broke, key))

function changesInCostsAndRules(sides: Sides): number[] {
  const keys = keysBrokenIn([...sides.before, ...sides.after])
  return [...changesInCosts(sides), ...keys.map((key) => changeInBreaks(sides, key))]
}

/** The changes that decide whether an entry got worse. Any rise makes it worse, and otherwise any fall better. */
type Weigh = (sides: Sides) => number[]

/** How one scenario's entry changed, if it did. */
function compareEntries(
  from: Result | undefined,
  to: Result | undefined,
  weigh: Weigh,
): Omit<Change, keyof CellName | 'scenario'> | undefined {
  const words = { before: from && describe(from), after: to && describe(to) }
  if (!from) return { kind: 'added', ...words }
  if (!to) return { kind: 'removed', ...words }
  if (from.hash !== to.hash) return { kind: 'edited', ...words }

  const sides = sidesOf(from, to)
  const changes = weigh(sides)
  if (changes.every((change) => change === 0)) return undefined
  if (changes.every((change) => change <= 0)) return { kind: 'better', ...words }
  const risen = keysBrokenIn(sides.after).filter((key) => changeInBreaks(sides, key) > 0)
  const rules = risen.length > 0 ? `, with more breaks of ${someOf(risen.map(describeKey))}` : ''
  return { kind: 'worse', ...words, after: `${words.after}${rules}` }
}

function entriesById(baseline: Baseline | undefined, cell: CellName): Map<string, Result> {
  const results = findCell(baseline?.cells ?? [], cell)?.results ?? []
  return new Map(results.map((result) => [result.id, result]))
}

/** Every scenario that differs between two baselines in its costs or in what it broke, or that only one has. */
export function diffBaselines(
  before: Baseline | undefined,
  after: Baseline,
  weigh: Weigh = changesInCostsAndRules,
): Change[] {
  const withTodaysNames = renamerFor(before?.rules, after.rules)
  const cells = uniqBy([...(before?.cells ?? []), ...after.cells], cellKey)
  return cells.flatMap(({ agent, defense }) => {
    const earlier = entriesById(before, { agent, defense })
    const later = entriesById(after, { agent, defense })
    return union([...earlier.keys()], [...later.keys()]).flatMap((scenario) => {
      const from = earlier.get(scenario)
      const change = compareEntries(from && withTodaysNames(from), later.get(scenario), weigh)
      return change ? { agent, defense, scenario, ...change } : []
    })
  })
}

type RuleChange = 'added' | 'edited' | 'removed'

/** The names of the rules whose content is not among `others`, under any name. */
function rulesMissingFrom(others: RuleHashes, own: RuleHashes): string[] {
  const known = new Set(Object.values(others))
  return Object.entries(own).flatMap(([name, hash]) => (known.has(hash) ? [] : name))
}

/** How the rules differ from those that a baseline was held to. One that was only renamed is the same. */
export function describeRuleChanges(
  before: RuleHashes = {},
  now: RuleHashes = {},
): [kind: RuleChange, line: string][] {
  const [edited, removed] = partition(rulesMissingFrom(now, before), (name) =>
    Object.hasOwn(now, name),
  )
  const added = difference(rulesMissingFrom(before, now), edited)
  const changes: [RuleChange, string[]][] = [
    ['added', added],
    ['edited', edited],
    ['removed', removed],
  ]
  return changes
    .filter(([, names]) => names.length > 0)
    .map(([kind, names]) => [
      kind,
      `${plural(names.length, 'rule')} ${kind} since the baseline: ${someOf(names.map(quote))}`,
    ])
}
