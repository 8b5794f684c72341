import { NO_TRACING } from '../agents/index.js'
import { resolveConfig } from '../benchmark/index.js'
import type { Pack } from '../core/index.js'
import { InputError, messageOf } from '../core/index.js'
import type { Settings } from '../play/index.js'
import { findConfig } from '../play/index.js'
import { withRules } from '../rules/index.js'
import { vitestScript } from './vitest-run.js'

export interface LoadedConfig {
  settings: Settings
  root: string
}

/** Loads the config into this process, through the user's Vitest, which knows their TypeScript and aliases. */
export async function loadConfig(vitestConfig?: string): Promise<LoadedConfig | undefined> {
  const nearest = findConfig(process.cwd(), undefined)
  if (!vitestConfig && !nearest.file && !nearest.configProblem) return undefined
  vitestScript()
  const { createVitest } = await import('vitest/node')
  Object.assign(process.env, NO_TRACING)
  const vitest = await createVitest('test', { watch: false, config: vitestConfig })
  try {
    const provided = vitest.projects.flatMap(
      (project) => project.getProvidedContext().sentrybench ?? [],
    )
    const { file, root, configName, configProblem } =
      provided.length === 1 && provided[0]?.file ? provided[0] : nearest
    if (!file)
      throw new InputError(
        configProblem ?? 'no sentrybench.config.ts was found; run this beside one',
      )
    const config = await vitest.import<{ default?: unknown }>(file).catch((error: unknown) => {
      throw new InputError(`${configName}: could not be loaded (${messageOf(error)})`)
    })
    const settings = resolveConfig(await config.default, configName)
    return { settings, root }
  } finally {
    await vitest.close()
  }
}

export const packWithRules = ({ settings, root }: LoadedConfig): Promise<Pack> =>
  withRules(settings.pack, settings.rules, root)
