import { existsSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'

export interface FoundConfig {
  /** Absent when there is no config. */
  file?: string
  /** The folder that the config's paths start from. */
  root: string
  /** How messages name the config. */
  configName: string
  /** Set when the config cannot be found. */
  configProblem?: string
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
    // An error, because a run of the reference agent could be mistaken for a run of the user's.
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
