import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config'
import { PROJECT_NAME } from '../results/test-names.js'
import { type PluginOptions, resolveOptions } from './options.js'
import { setUpProject } from './project.js'
import { filterFromArgv, keeps } from './project-filter.js'

/** The project alone, for a config that lists its `projects` itself. */
export function sentrybenchProject(options: PluginOptions = {}): TestProjectInlineConfiguration {
  return setUpProject(resolveOptions(options)).definition
}

function isOurs(project: unknown): boolean {
  return (project as TestProjectInlineConfiguration | undefined)?.test?.name === PROJECT_NAME
}

/** Adds the project "sentrybench", with its tests and reporter, and leaves other tests as they were. */
export function sentrybench(options: PluginOptions = {}): Plugin {
  const resolved = resolveOptions(options)
  return {
    name: 'sentrybench',
    config: {
      order: 'pre',
      handler(config) {
        config.test ??= {}
        const { test } = config
        if (test.projects) {
          if (!test.projects.some(isOurs))
            test.projects = [...test.projects, sentrybenchProject(resolved)]
          return
        }
        // A filter that drops the root project drops its configureVitest hook too.
        const configured = [(test as { project?: string | string[] }).project ?? []].flat()
        const filter = [...configured, ...filterFromArgv(process.argv.slice(2))]
        const rootName = (typeof test.name === 'object' ? test.name.label : test.name) ?? ''
        if (keeps(filter, PROJECT_NAME) && !keeps(filter, rootName)) {
          test.projects = [sentrybenchProject(resolved)]
        }
      },
    },
    // Injected, since wrapping the user's root as a project would change how their tests run.
    // oxlint-disable-next-line typescript/no-misused-promises -- Vitest awaits it; its type says void
    async configureVitest({ vitest, injectTestProjects }) {
      const listed = vitest.config.projects?.some(isOurs)
      if (listed || !keeps([vitest.config.project ?? []].flat(), PROJECT_NAME)) return
      const { definition, attach } = setUpProject(resolved)
      for (const project of await injectTestProjects(definition)) attach(vitest, project)
    },
  }
}
