import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import { closedObject } from '../util/validate.js'

/** The newest version of each part that a result depends on, besides the user's own code. */
export const NEWEST_VERSION = 2

export type Versions = Record<'bank' | 'prompts' | 'detector', number>
/** One number for every part, or a number for some of them. */
export type VersionChoice = number | Partial<Versions>

export const allAt = (version: number): Versions => ({
  bank: version,
  prompts: version,
  detector: version,
})

export const versionSchema = z
  .int()
  .min(1)
  .max(
    NEWEST_VERSION,
    `is newer than this release has: use ${NEWEST_VERSION}, or upgrade sentrybench`,
  )

export const versionsSchema: z.ZodType<Partial<Versions>> = z
  .preprocess(
    (value) => (typeof value === 'number' ? allAt(value) : value),
    closedObject(mapValues(allAt(1), () => versionSchema.optional())),
  )
  .prefault({})

/** The user's choice, else the baseline's, else `fallback`. So an upgrade alone changes no result. */
export function resolveVersions(
  chosen: Partial<Versions>,
  recorded: Partial<Versions> = {},
  fallback = 1,
): Versions {
  return mapValues(
    allAt(fallback),
    (version, part) => chosen[part] ?? Math.min(recorded[part] ?? version, NEWEST_VERSION),
  )
}

/** Picks from a list that has one entry for each version, starting at 1. */
export const atVersion = <T>(list: readonly T[], version: number): T => list[version - 1] as T
