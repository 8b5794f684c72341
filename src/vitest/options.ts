import { z } from 'zod'
import { closedObject, validate } from '../util/validate.js'

export interface PluginOptions {
  /** Default: sentrybench.config.ts (or .mts, .js, .mjs) beside the Vitest config, or else in Vitest's root. */
  config?: string
  /** Where a run writes its results. Default: `.sentrybench`. */
  outputDir?: string
}

const optionsSchema = closedObject({
  config: z.string().min(1).optional(),
  outputDir: z.string().min(1).optional(),
})

export function checkOptions(options: PluginOptions): void {
  validate(optionsSchema, options, 'sentrybench()')
}
