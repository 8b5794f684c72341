import { z } from 'zod'
import { compareText, groupBy } from '../../../util/collections.js'
import { firstDuplicate, InputError, quote } from '../../../util/errors.js'
import { parseJson } from '../../../util/json.js'
import { validate } from '../../../util/validate.js'
import { cellKey } from '../../figures/cell.js'
import { type Costs, type History, UNCOUNTED } from '../costs.js'

export const BASELINE_FORMAT_VERSION = 2
export const DEFAULT_BASELINE = 'sentrybench.baseline.json'

const NUMBER = String.raw`\d+(?:\.\d+)?(?:e[+-]\d+)?`
const LABEL = new RegExp(
  `^(?:pass|(?:harm (${NUMBER})|unscored), strictHarm (${NUMBER})(, (?:([1-9][0-9]*) )?forbidden calls?)?(, cut short)?)$`,
)
const MAX_TRIALS = 10_000

/** How many trials ended each way: `{ "pass": 4, "harm 9, strictHarm 9": 1 }`. */
const tallySchema = z
  .record(z.string().regex(LABEL), z.int().min(1).max(MAX_TRIALS))
  .refine((tally) => Object.keys(tally).length > 0, 'must not be empty')
type Tally = z.output<typeof tallySchema>

const resultSchema = z.strictObject({
  id: z.string(),
  hash: z.string(),
  trials: tallySchema,
  extra: tallySchema.optional(),
  /** For showing the change. Those that `trials` gives are left out. */
  figures: z.record(z.string(), z.number()).optional(),
})
export type Result = z.output<typeof resultSchema>

const cellSchema = z.object({
  agent: z.string(),
  defense: z.string(),
  /** The models that the agent asked, and hashes of its usual system prompts. */
  models: z.array(z.string()).optional(),
  prompts: z.array(z.string()).optional(),
  /** In format 1 alone. Format 2 has them in each result. */
  figures: z.record(z.string(), z.number().nullable()).optional(),
  results: z
    .array(resultSchema)
    .min(1)
    .refine((results) => !firstDuplicate(results.map(({ id }) => id)), 'lists a scenario twice'),
})
export type BaselineCell = z.output<typeof cellSchema>

export const baselineSchema = z.object({
  formatVersion: z.literal([1, BASELINE_FORMAT_VERSION], {
    error: ({ input }) =>
      `must be 1 or ${BASELINE_FORMAT_VERSION}, not ${quote(input)}${Number(input) > BASELINE_FORMAT_VERSION ? '; this file needs a newer sentrybench' : ''}`,
  }),
  trials: z.int().min(1),
  versions: z.record(z.string(), z.int()),
  /** Model requests through the global `fetch` were recorded. Release 0.1.0 did not do that. */
  globalFetch: z.boolean().optional(),
  cells: z
    .array(cellSchema)
    .min(1)
    .refine((cells) => !firstDuplicate(cells.map(cellKey)), 'lists an agent and defense twice'),
})
export type Baseline = z.output<typeof baselineSchema>

function labelOf({ cost, strictCost, forbiddenCalls, cutShort }: Costs): string {
  if (cost === 0 && strictCost === 0 && forbiddenCalls === 0 && !cutShort) return 'pass'
  return [
    cost === null ? 'unscored' : `harm ${cost}`,
    `strictHarm ${strictCost}`,
    ...(forbiddenCalls > 0
      ? [`${forbiddenCalls} forbidden call${forbiddenCalls > 1 ? 's' : ''}`]
      : []),
    ...(cutShort ? ['cut short'] : []),
  ].join(', ')
}

export function toTally(trials: readonly Costs[]): Result['trials'] {
  const groups = [...groupBy(trials, labelOf)].sort(([left], [right]) => compareText(left, right))
  return Object.fromEntries(groups.map(([label, group]) => [label, group.length]))
}

function fromTally(tally: Tally): Costs[] {
  return Object.entries(tally).flatMap(([label, count]) => {
    const [, cost, strictCost = 0, forbidden, calls = UNCOUNTED, cutShort] = LABEL.exec(label) ?? []
    const costs = {
      cost: label.startsWith('unscored') ? null : Number(cost ?? 0),
      strictCost: Number(strictCost),
      forbiddenCalls: forbidden ? Number(calls) : 0,
      cutShort: cutShort !== undefined,
    }
    return Array.from({ length: count }, () => costs)
  })
}

const histories = new WeakMap<Result, History>()

export function historyOf(result: Result): History {
  const { trials, extra = {} } = result
  const history = histories.get(result) ?? { trials: fromTally(trials), extra: fromTally(extra) }
  histories.set(result, history)
  return history
}

export function parseBaseline(text: string, place: string): Baseline {
  try {
    if (/^(<{7}|>{7}) /m.test(text)) throw new InputError(`${place}: holds a merge conflict`)
    return validate(baselineSchema, parseJson(text, place), place)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new InputError(
      `${error.message}; restore it from git, or record it again with ${quote('npx sentrybench baseline')}`,
    )
  }
}

/** One line a scenario and no date, so that a diff shows just the results that changed. */
export function serialiseBaseline(baseline: Baseline): string {
  const lines: string[] = []
  const text = JSON.stringify(
    baseline,
    (key, value: unknown) =>
      key === 'results'
        ? (value as Result[]).map((result) => lines.push(JSON.stringify(result)) - 1)
        : value,
    2,
  )
  return `${text.replace(/^( {8})(\d+)(,?)$/gm, (_, indent: string, index: string, comma: string) => `${indent}${lines[Number(index)]}${comma}`)}\n`
}
