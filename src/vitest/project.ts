import { randomUUID } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config'
import type { Reporter, TestProject, Vitest } from 'vitest/node'
import { PROJECT_NAME } from '../results/test-names.js'
import { type FoundConfig, findConfig } from '../run/find-config.js'
import { PACKAGE_ROOT } from '../util/package-root.js'
import { readJobRequest } from './job.js'
import { type ResolvedOptions } from './options.js'
import { asksFor } from './project-filter.js'
import { CONFIG_MODULE, MAX_PARTS, metaOf } from './protocol.js'
import { SentryBenchReporter } from './reporter/reporter.js'
import { sourcesPlugin } from './sources.js'

const NO_CONFIG = `\0${CONFIG_MODULE}`

// A run that the user did not plainly ask for makes no paid request.
const OPT_IN = 'or set alwaysLive in the config'
const UNNAMED = `a run that does not name the project makes no live request; add --project ${PROJECT_NAME}, ${OPT_IN}`
const RERUN = `a watch-mode rerun makes no live request; start a new run, ${OPT_IN}`

interface ProjectSetup {
  definition: TestProjectInlineConfiguration
  /** Finishes the project once Vitest has made it. Vitest calls this, except for an injected one. */
  attach: (vitest: Vitest, project: TestProject) => void
}

/** They are read, not imported, so Vitest would not know to rerun for them. */
function watchScenarioFiles({ config }: Vitest): Reporter {
  const suiteOf = new Map<string, string>()
  config.watchTriggerPatterns = [
    ...(config.watchTriggerPatterns ?? []),
    { pattern: /./, testsToRun: (file) => suiteOf.get(resolve(file)) },
  ]
  return {
    onTestRunEnd(modules) {
      for (const module of modules) {
        for (const file of metaOf(module).sentrybenchScenarioFiles ?? [])
          suiteOf.set(file, module.moduleId)
      }
    },
  }
}

export function setUpProject(options: ResolvedOptions): ProjectSetup {
  let config: FoundConfig | undefined
  let host: Vitest | undefined

  function attach(vitest: Vitest, project: TestProject): void {
    const { root } = project.config
    const { shard } = vitest.config
    const parts = Math.min(shard?.count ?? 1, MAX_PARTS)
    const scratchDir = join(tmpdir(), `sentrybench-${randomUUID()}`)
    host = vitest
    config = findConfig(root, options.config)
    const found = config
    const env = { ...process.env }
    project.config.include = Array.from({ length: parts }, (_, index) => `${index + 1}.js`)
    const filter = [vitest.config.project ?? []].flat().filter((pattern) => pattern !== '*')
    const request = readJobRequest(env)
    const provide = (withheld: string | undefined): void =>
      project.provide('sentrybench', {
        ...found,
        scratchDir,
        parts,
        sharded: Boolean(shard),
        watching: vitest.config.watch,
        withheld,
        job: request?.job,
      })
    provide(asksFor(filter, PROJECT_NAME) ? undefined : UNNAMED)
    // A command that plays no run of the bank leaves the last run's results alone.
    const outputDir =
      request && request.job.kind !== 'baseline'
        ? request.replyDir
        : resolve(root, options.outputDir)
    vitest.config.reporters.push(
      new SentryBenchReporter({ outputDir, scratchDir, replyDir: request?.replyDir }, env),
      { onTestRunEnd: () => provide(RERUN) },
      ...(vitest.config.watch ? [watchScenarioFiles(vitest)] : []),
    )
  }

  const plugin: Plugin = {
    name: 'sentrybench:project',
    enforce: 'post',
    configureVitest: ({ vitest, project }) => attach(vitest, project),
    // Vitest's cache on disk would keep the test files pointing at an earlier run's config, and hide
    // modules from sourcesPlugin. It is switched off this late so that no flag can switch it on.
    configResolved({ test }) {
      if (!test) return
      Object.assign(test, { fsModuleCache: false })
      // Its name in Vitest 4, which Vitest 5 warns of.
      if (test.experimental?.fsModuleCache) test.experimental.fsModuleCache = false
    },
    async resolveId(id, importer) {
      // The file itself, so that watch mode and --changed follow it to the agent.
      if (id === CONFIG_MODULE) return config?.file ? this.resolve(config.file) : NO_CONFIG
      // The project inherits none of the user's test settings, but their aliases must still work.
      return host?.vite.environments.ssr?.pluginContainer.resolveId(id, importer)
    },
    load: (id) => (id === NO_CONFIG ? 'export default {}' : undefined),
  }

  return {
    attach,
    definition: {
      // Vitest 5 inherits by default, and would run the user's globalSetup twice.
      extends: false as never,
      plugins: [sourcesPlugin(), plugin],
      test: {
        name: PROJECT_NAME,
        // A folder and a relative glob: an absolute glob finds nothing under a path with brackets.
        dir: join(PACKAGE_ROOT, 'dist', 'suite'),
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
      } as TestProjectInlineConfiguration['test'],
    },
  }
}
