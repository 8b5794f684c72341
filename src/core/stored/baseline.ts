import { existsSync } from 'node:fs'
import { z } from 'zod'
import { parseJson } from '../files/json.js'
import { readText } from '../files/read-text.js'
import { firstDuplicate, InputError, quote } from '../util/errors.js'
import { byShape, formatVersion, validate } from '../util/validate.js'
import { VERSIONS } from '../versions.js'
import { migrateBaseline } from './migrate-baseline.js'
import { currentHash } from './moved-hashes.js'

export const BASELINE_FORMAT_VERSION = 4
export const DEFAULT_BASELINE = 'sentrybench.baseline.json'

const NUMBER = String.raw`\d+(?:\.\d+)?(?:e[+-]\d+)?`

/** What a trial may have besides its costs, with the words for it in a label. */
export const FLAGS = { cutShort: 'cut short', slipped: 'slipped', unread: 'attack unread' } as const
export type Flag = keyof typeof FLAGS

export const LABEL = new RegExp(
  `^(?:pass|(?:harm (${NUMBER})|unscored), strictHarm (${NUMBER})(?:, ([1-9][0-9]*) forbidden calls?)?((?:, (?:${Object.values(FLAGS).join('|')}))*))$`,
)
const MAX_TRIALS = 10_000

const trialCount = z.int().min(1).max(MAX_TRIALS)

/** Trials that broke the same things, with how often a trial broke each. */
const waySchema = z.strictObject({ count: trialCount, broke: z.record(z.string(), z.int().min(1)) })

/**
 * How many trials ended each way. Those that broke something also say what:
 * `{ "pass": 4, "harm 9, strictHarm 9": [{ "count": 1, "broke": { "required[0]": 1 } }] }`.
 */
const tallySchema = z
  .record(
    z.string().regex(LABEL),
    byShape<number | z.output<typeof waySchema>[]>((value) =>
      Array.isArray(value) ? z.array(waySchema).min(1) : trialCount,
    ),
  )
  .refine((tally) => Object.keys(tally).length > 0, 'must not be empty')

const resultSchema = z.strictObject({
  id: z.string(),
  hash: z.string(),
  trials: tallySchema,
  extra: tallySchema.optional(),
  /** For showing the change. Those that `trials` gives are left out. */
  figures: z.record(z.string(), z.number()).optional(),
  /** What the release that wrote this entry did not record, so that it cannot be compared. */
  unknown: z.array(z.enum(['forbiddenCalls', 'cutShort', 'slipped', 'unread', 'broke'])).optional(),
})
export type Result = z.output<typeof resultSchema>

const cellSchema = z.object({
  agent: z.string(),
  defense: z.string(),
  /** The models that the agent asked, and hashes of its usual system prompts. */
  models: z.array(z.string()).optional(),
  prompts: z.array(z.string()).optional(),
  /** For the whole cell, where its results do not have their own. */
  figures: z.record(z.string(), z.number().nullable()).optional(),
  results: z
    .array(resultSchema)
    .min(1)
    .refine((results) => !firstDuplicate(results.map(({ id }) => id)), 'lists a scenario twice'),
})
export type BaselineCell = z.output<typeof cellSchema>

const currentSchema = z.object({
  formatVersion: formatVersion(BASELINE_FORMAT_VERSION),
  trials: z.int().min(1),
  /** Its trials tended to repeat the last result, so they are weaker evidence than their number says. */
  bursts: z.literal(true).optional(),
  versions: z.record(z.string(), z.int()),
  /** The hash of each rule that it was held to, by name. */
  rules: z.record(z.string(), z.string().overwrite(currentHash)).optional(),
  cells: z
    .array(cellSchema)
    .min(1)
    .refine(
      (cells) =>
        !firstDuplicate(cells.map(({ agent, defense }) => JSON.stringify([agent, defense]))),
      'lists an agent and defense twice',
    ),
})
export const baselineSchema = z.preprocess(migrateBaseline, currentSchema)

export type Baseline = z.output<typeof baselineSchema>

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
  // Each entry stands in the indented text as its index, and is then put back on one line.
  const entries: string[] = []
  function toIndex(result: Result): number {
    entries.push(JSON.stringify(result))
    return entries.length - 1
  }
  const replacer = (key: string, value: unknown): unknown =>
    key === 'results' && Array.isArray(value) ? value.map(toIndex) : value
  const outline = JSON.stringify(baseline, replacer, 2)
  return `${outline.replace(/(?<=^ {8})\d+(?=,?$)/gm, (index) => entries[Number(index)] ?? '')}\n`
}

export async function readBaseline(path: string, place: string): Promise<Baseline | undefined> {
  return existsSync(path) ? parseBaseline(await readText(path, place), place) : undefined
}

/** Whether it was recorded on other scenarios or prompts than this release has. */
export const isOutdated = ({ versions }: Baseline): boolean =>
  (['bank', 'prompts'] as const).some(
    (part) => (versions[part] ?? VERSIONS[part]) !== VERSIONS[part],
  )
