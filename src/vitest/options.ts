import { existsSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'
import { z } from 'zod'
import { closedObject, validate } from '../io/validate.js'
import { DEFAULT_OUTPUT_DIR } from '../report/output.js'
import type { WorkerSettings } from './protocol.js'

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

export interface FoundConfig extends Pick<WorkerSettings, 'root' | 'configName' | 'configProblem'> {
  file?: string
}

const STEM = 'sentrybench.config'
const READ = ['ts', 'mts', 'js', 'mjs']
const NOT_READ = ['cts', 'cjs', 'json', 'yaml', 'yml']

export function findConfig(root: string, given: string | undefined): FoundConfig {
  const existing = (extensions: string[]): string[] =>
    extensions
      .map((extension) => resolve(root, `${STEM}.${extension}`))
      .filter((path) => existsSync(path))
  const problem = (configProblem: string): FoundConfig => ({
    root,
    configName: STEM,
    configProblem,
  })

  const [file, second] = given ? [resolve(root, given)] : existing(READ)
  if (!file) {
    // Running the reference agent in place of the user's would look like a result.
    const [other] = existing(NOT_READ)
    return other
      ? problem(`${basename(other)}: is not a kind of config that is read; make it ${STEM}.ts`)
      : { root, configName: STEM }
  }
  if (second) return problem(`both ${basename(file)} and ${basename(second)} exist; keep one`)
  if (!existsSync(file))
    return problem(`sentrybench({ config }): ${file} does not exist; correct the path`)
  return { file, root: dirname(file), configName: relative(root, file) }
}
