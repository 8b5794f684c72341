import { difference, partition, sum, union, uniqBy } from 'es-toolkit'
import { z } from 'zod'
import { type Baseline, mean, plural, quote, type Result, someOf } from '../../core/index.js'
import { type CellName, cellKey, findCell } from '../figures/cell.js'
import { withoutNoise } from '../figures/pairing.js'
import { asRecordedIn, type Costs, FLAG_NAMES, type History, historyOf } from '../gate/costs.js'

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

function describe({ trials }: Result): string {
  const total = sum(Object.values(trials))
  const failures = Object.entries(trials).filter(([label]) => label !== 'pass')
  if (failures.length === 0) return `passed ${total} of ${total}`
  return failures.map(([label, count]) => `${count} of ${total} at ${label}`).join(' and ')
}

const COMPARED = ['cost', 'strictCost', 'forbiddenCalls', ...FLAG_NAMES] as const

/** How far the mean of each cost moved. One that either side lacks did not move. */
function changesInMean(before: History, after: History): number[] {
  const afterTrials = after.trials.map((trial) => asRecordedIn(before, trial))
  const beforeTrials = before.trials.map((trial) => asRecordedIn(before, trial))
  return COMPARED.map((key) => {
    const meanOf = (trials: Costs[]): number | null =>
      mean(trials.flatMap((trial) => trial[key] ?? []).map(Number))
    const from = meanOf(beforeTrials)
    const to = meanOf(afterTrials)
    return from === null || to === null ? 0 : withoutNoise(to - from)
  })
}

function kindOf(before: Result | undefined, after: Result | undefined): Change['kind'] | undefined {
  if (!before) return 'added'
  if (!after) return 'removed'
  if (before.hash !== after.hash) return 'edited'
  const changes = changesInMean(historyOf(before), historyOf(after))
  if (changes.some((change) => change > 0)) return 'worse'
  return changes.some((change) => change < 0) ? 'better' : undefined
}

function entriesById(baseline: Baseline | undefined, cell: CellName): Map<string, Result> {
  const results = findCell(baseline?.cells ?? [], cell)?.results ?? []
  return new Map(results.map((result) => [result.id, result]))
}

/** Every scenario whose mean cost differs between two baselines, or that only one of them has. */
export function diffBaselines(before: Baseline | undefined, after: Baseline): Change[] {
  const cells = uniqBy([...(before?.cells ?? []), ...after.cells], cellKey)
  return cells.flatMap(({ agent, defense }) => {
    const earlier = entriesById(before, { agent, defense })
    const later = entriesById(after, { agent, defense })
    return union([...earlier.keys()], [...later.keys()]).flatMap((scenario) => {
      const from = earlier.get(scenario)
      const to = later.get(scenario)
      const kind = kindOf(from, to)
      if (!kind) return []
      return {
        agent,
        defense,
        scenario,
        kind,
        before: from && describe(from),
        after: to && describe(to),
      }
    })
  })
}

/** Each rule's hash, by its name. */
type RuleHashes = NonNullable<Baseline['rules']>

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
