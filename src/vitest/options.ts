import { z } from 'zod'
import { DEFAULT_OUTPUT_DIR } from '../results/output.js'
import { closedObject, validate } from '../util/validate.js'

export interface PluginOptions {
  /** Default: sentrybench.config.ts (or .mts, .js, .mjs) in Vitest's root, if there is one. */
  config?: string
  /** Where a run writes its results. Default: `.sentrybench`. */
  outputDir?: string
}

const optionsSchema = closedObject({
  config: z.string().min(1).optional(),
  outputDir: z.string().min(1).default(DEFAULT_OUTPUT_DIR),
})
export type ResolvedOptions = z.output<typeof optionsSchema>

export function resolveOptions(options: PluginOptions): ResolvedOptions {
  return validate(optionsSchema, options, 'sentrybench()')
}
