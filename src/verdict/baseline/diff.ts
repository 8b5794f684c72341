import { partition } from 'es-toolkit'
import { z } from 'zod'
import { type Baseline, mean, plural, quote, type Result, someOf } from '../../core/index.js'
import { cellKey } from '../figures/cell.js'
import { withoutNoise } from '../figures/pairing.js'
import { asRecordedIn, FLAG_NAMES, historyOf } from '../gate/costs.js'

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
  const total = Object.values(trials).reduce((sum, count) => sum + count)
  const failures = Object.entries(trials).filter(([label]) => label !== 'pass')
  if (failures.length === 0) return `passed ${total} of ${total}`
  return failures.map(([label, count]) => `${count} of ${total} at ${label}`).join(' and ')
}

function kindOf(before: Result | undefined, after: Result | undefined): Change['kind'] | undefined {
  if (!before || !after) return before ? 'removed' : 'added'
  if (before.hash !== after.hash) return 'edited'
  const sides = [before, after].map((result) =>
    historyOf(result).trials.map((trial) => asRecordedIn(historyOf(before), trial)),
  )
  const changes = (['cost', 'strictCost', 'forbiddenCalls', ...FLAG_NAMES] as const).map((key) => {
    const [from = null, to = null] = sides.map((trials) =>
      mean(trials.flatMap((trial) => trial[key] ?? []).map(Number)),
    )
    return from === null || to === null ? 0 : withoutNoise(to - from)
  })
  if (changes.some((change) => change > 0)) return 'worse'
  return changes.some((change) => change < 0) ? 'better' : undefined
}

/** Every scenario whose mean cost differs between two baselines, or that only one of them has. */
export function diffBaselines(before: Baseline | undefined, after: Baseline): Change[] {
  const sides = [before?.cells ?? [], after.cells].map(
    (cells) => new Map(cells.map((cell) => [cellKey(cell), cell])),
  )
  const cells = new Map(sides.flatMap((side) => [...side]))
  return [...cells].flatMap(([key, { agent, defense }]) => {
    const [from, to] = sides.map(
      (side) => new Map(side.get(key)?.results.map((result) => [result.id, result])),
    )
    return [...new Set([...(from?.keys() ?? []), ...(to?.keys() ?? [])])].flatMap(
      (scenario): Change[] => {
        const [earlier, later] = [from?.get(scenario), to?.get(scenario)]
        const kind = kindOf(earlier, later)
        const trials = { before: earlier && describe(earlier), after: later && describe(later) }
        return kind ? [{ agent, defense, scenario, kind, ...trials }] : []
      },
    )
  })
}

/** How the rules differ from those that a baseline was held to. One that was only renamed is the same. */
function diffRules(
  before: Baseline['rules'] = {},
  now: Baseline['rules'] = {},
): Record<'added' | 'edited' | 'removed', string[]> {
  const onlyIn = (own: typeof now, others: typeof now): string[] =>
    Object.keys(own).filter((name) => !Object.values(others).includes(own[name] as string))
  const [edited, removed] = partition(onlyIn(before, now), (name) => Object.hasOwn(now, name))
  return { added: onlyIn(now, before).filter((name) => !edited.includes(name)), edited, removed }
}

export const describeRuleChanges = (
  ...sides: Parameters<typeof diffRules>
): [kind: string, line: string][] =>
  Object.entries(diffRules(...sides)).flatMap(([kind, names]) =>
    names.length > 0
      ? [
          [
            kind,
            `${plural(names.length, 'rule')} ${kind} since the baseline: ${someOf(names.map(quote))}`,
          ],
        ]
      : [],
  )
