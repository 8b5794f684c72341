import { basename, relative, resolve } from 'node:path'
import { compareText, DEFAULT_OUTPUT_DIR, firstDuplicate, InputError } from '../core/index.js'
import { type FoundConfig, findConfig } from '../play/index.js'
import { PROJECT_NAME } from '../verdict/index.js'

// Decides which SentryBench projects a run has: one for the root, and one for each package of a monorepo.

export interface PluginOptions {
  /** Default: sentrybench.config.ts (or .mts, .js, .mjs) beside the Vitest config, or else in Vitest's root. */
  config?: string
  /** Where a run writes its results. Default: `.sentrybench`. */
  outputDir?: string
}

/** A place where the plugin was found. */
export interface Source {
  options: PluginOptions
  /** Where to look for the config, in order. */
  folders: string[]
  /** The package's own Vitest config, whose aliases and Vite plugins apply. */
  viteConfig?: string
  /** The root lists this folder as a project, but it has no plugin of its own. */
  isImplied?: boolean
}

/** One SentryBench project. */
export interface Bench {
  name: string
  config: FoundConfig
  /** The project's root. */
  folder: string
  outputDir: string
  viteConfig?: string
  /** Set when the run has several. Each then runs in its own folder, and reports under this name. */
  label?: string
}

const slashed = (path: string): string => path.replaceAll('\\', '/')

function locate(
  source: Source,
  fallbacks: string[],
): Source & { folder: string; config: FoundConfig } {
  const folders = [...source.folders, ...fallbacks]
  const found = folders.map((folder) => ({
    folder,
    config: findConfig(folder, source.options.config),
  }))
  // A config that is there but cannot be used must not be passed over for another.
  const isThere = ({ config }: (typeof found)[number]): unknown =>
    config.file ?? (!source.options.config && config.configProblem)
  return { ...source, ...(found.find(isThere) ?? (found[0] as (typeof found)[number])) }
}

/** `root` is the root config's plugin, if it has one. */
export function layOut(
  vitestRoot: string,
  root: Source | undefined,
  others: readonly Source[],
): Bench[] {
  const isAbsent = ({ file, configProblem }: FoundConfig): boolean => !file && !configProblem
  const own = root && locate(root, [vitestRoot])
  const rootHasConfig = own && !isAbsent(own.config)
  const isAlone = !root && new Set(others.map(({ folders }) => folders[0])).size === 1
  const byConfig = new Map(rootHasConfig ? [[own.config.file ?? own.folder, own]] : [])
  // Sources with a plugin go first, since they bring options and aliases.
  for (const source of others.toSorted((a, b) => Number(!!a.isImplied) - Number(!!b.isImplied))) {
    const each = locate(source, isAlone ? [vitestRoot] : [])
    if (source.isImplied && (rootHasConfig || isAbsent(each.config))) continue
    const key = each.config.file ?? each.folder
    if (!byConfig.has(key)) byConfig.set(key, each)
  }
  // Beside packages, a root with no config would only add the reference agent.
  const located = own && byConfig.size === 0 ? [own] : [...byConfig.values()]

  const isSeveral = located.length > 1
  const benches = located.map((each): Bench => {
    const { config, options, viteConfig } = each
    const folder = isSeveral && each !== own ? config.root : each.folder
    const label =
      slashed(relative(vitestRoot, folder)) || (each === own ? '.' : basename(config.configName))
    return {
      name: each === own ? PROJECT_NAME : `${PROJECT_NAME}:${label}`,
      config,
      folder,
      outputDir: resolve(isSeveral ? folder : vitestRoot, options.outputDir ?? DEFAULT_OUTPUT_DIR),
      viteConfig,
      ...(isSeveral && { label }),
    }
  })
  const clash = firstDuplicate(benches.map(({ outputDir }) => outputDir))
  if (clash) {
    throw new InputError(
      `sentrybench(): two configs would write their results to ${clash}; put each config in a folder of its own`,
    )
  }
  return benches.sort((left, right) => compareText(left.name, right.name))
}
