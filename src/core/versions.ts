import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import { byShape, closedObject } from './util/validate.js'

/** What a result depends on, besides the user's own code. Baselines and runs store it. */
export const VERSIONS = { bank: 2, prompts: 2, detector: 2 } as const

/** A pin, which selects nothing. */
export type VersionPin = 2 | Partial<typeof VERSIONS>

export const versionSchema = z.literal(2, {
  error: ({ input }) =>
    input === 1
      ? 'is 1, which this release no longer has; take the key out, then run "npx sentrybench baseline" (CHANGELOG.md has the steps)'
      : 'must be 2, the only version that this release has; take the key out',
})

const partsSchema = closedObject(mapValues(VERSIONS, () => versionSchema.optional()))

export const versionsSchema = byShape<unknown>((value) =>
  typeof value === 'object' ? partsSchema : versionSchema,
).optional()
