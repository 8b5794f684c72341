import { pick } from 'es-toolkit'
import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config'
import type { Vitest } from 'vitest/node'
import { distFile } from '../core/index.js'
import type { Bench } from './layout.js'
import { CONFIG_MODULE } from './protocol.js'
import { sourcesPlugin } from './sources.js'

const NO_CONFIG = `\0${CONFIG_MODULE}`

/** What is kept of a package's `test` settings: `env`, `alias`, and those that a flag can set. */
const KEPT = [
  'env',
  'alias',
  'bail',
  'testNamePattern',
  'tagsFilter',
  'inspect',
  'inspectBrk',
  'fileParallelism',
  'disableConsoleIntercept',
]

export interface ProjectSetup {
  definition: TestProjectInlineConfiguration
  /** Call it before the tests load. `onSource` gets the path of each of the user's files that they import. */
  connect: (
    vitest: Vitest,
    configFile: string | undefined,
    onSource: (path: string) => void,
  ) => void
}

function testSettings(name: string): TestProjectInlineConfiguration['test'] {
  return {
    name,
    // A folder and a relative glob: an absolute glob finds nothing under a path with brackets.
    dir: distFile('suite'),
    include: ['1.js'],
    exclude: [],
    server: { deps: { inline: [/[\\/]dist[\\/]suite[\\/]\d+\.js/] } },
    environment: 'node',
    // A process of its own, which the watchdog can stop; one, so that `concurrency` holds.
    pool: 'forks',
    maxWorkers: 1,
    // Projects in one group must agree on maxWorkers. This one runs after the user's.
    sequence: { groupOrder: 9110 },
    // A shard gets no test when there are fewer tests than shards.
    passWithNoTests: true,
  } as TestProjectInlineConfiguration['test']
}

/** Defines the Vitest project that runs the generated tests. */
export function setUpProject({
  name,
  folder,
  viteConfig,
}: Pick<Bench, 'name' | 'viteConfig'> & { folder?: string }): ProjectSetup {
  let connection: Parameters<ProjectSetup['connect']> | undefined

  const plugin: Plugin = {
    name: 'sentrybench:project',
    enforce: 'post',
    config: {
      order: 'pre',
      handler(config) {
        if (!viteConfig) return
        const kept = pick((config.test ?? {}) as Record<string, unknown>, KEPT)
        config.test = { ...kept, ...testSettings(name) }
      },
    },
    // Vitest's cache on disk would keep the test files pointing at an earlier run's config, and hide
    // modules from sourcesPlugin. It is switched off this late so that no flag can switch it on.
    configResolved({ test }) {
      if (!test) return
      Object.assign(test, { fsModuleCache: false })
      // Its name in Vitest 4, which Vitest 5 warns of.
      if (test.experimental?.fsModuleCache) test.experimental.fsModuleCache = false
    },
    async resolveId(id, importer) {
      const [vitest, configFile] = connection ?? []
      // The file itself, so that watch mode and --changed follow it to the agent.
      if (id === CONFIG_MODULE) return configFile ? this.resolve(configFile) : NO_CONFIG
      // The project inherits none of the root's test settings, but its aliases must still work.
      return vitest?.vite.environments.ssr?.pluginContainer.resolveId(id, importer)
    },
    load: (id) => (id === NO_CONFIG ? 'export default {}' : undefined),
  }

  return {
    connect: (...given) => {
      connection = given
    },
    definition: {
      // Vitest 5 inherits the root config by default, and would run the user's globalSetup twice.
      extends: viteConfig ?? (false as never),
      ...(folder && { root: folder }),
      plugins: [sourcesPlugin((path) => connection?.[2](path)), plugin],
      test: testSettings(name),
    },
  }
}
