import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Plugin, TestProjectInlineConfiguration, ViteUserConfig } from 'vitest/config'
import type { VitestPluginContext } from 'vitest/node'
import { z } from 'zod'
import { closedObject, InputError, validate } from '../core/index.js'
import { isOurProject, PROJECT_NAME } from '../verdict/index.js'
import type { PluginOptions } from './layout.js'
import { setUpProject } from './project.js'
import { filterFromArgv, keeps, patternForOurs } from './project-filter.js'
import { addProjects, type FoundPlugins } from './run.js'

// Vitest reads every config first, and calls configureVitest later, in the projects that --project
// keeps. So each copy of the plugin notes what it sees here, and the first to be called acts on it all.
// The notes are on globalThis because each package of a monorepo may have its own copy of this module.
const NOTES = Symbol.for('sentrybench.sightings')
const shared = globalThis as Record<symbol, (FoundPlugins & { placeholder?: string }) | undefined>
const notes = (): NonNullable<(typeof shared)[symbol]> => (shared[NOTES] ??= { packages: [] })

const optionsSchema = closedObject({
  config: z.string().min(1).optional(),
  outputDir: z.string().min(1).optional(),
})

const rootConfigs = new WeakSet<object>()

function configureVitest(context: VitestPluginContext): Promise<void> | undefined {
  const seen = shared[NOTES]
  shared[NOTES] = undefined
  return seen && addProjects(context, seen)
}
// Vitest awaits the hook, though its type says void.
const hooks = { configureVitest: configureVitest as Plugin['configureVitest'] }

const fileOf = (config: ViteUserConfig): string | undefined =>
  (config as { configFile?: string | false }).configFile || undefined

function labelOf(test: ViteUserConfig['test']): string {
  return (typeof test?.name === 'object' ? test.name.label : test?.name) ?? ''
}

/** What Vitest calls a project that has no name. */
function defaultName(folder: string): string {
  const manifest = join(folder, 'package.json')
  const { name } = (existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')) : {}) as {
    name?: string
  }
  return name || basename(folder)
}

/**
 * If `--project` dropped every project that has the plugin, nothing could add ours. So one empty
 * project stays, named after the filter. It is in capitals because names must be unique, while the
 * filter ignores case.
 */
function placeholder(filter: readonly string[], owner: string): ViteUserConfig['test'] {
  const pattern = patternForOurs(filter)
  if (!pattern || (notes().placeholder ??= owner) !== owner) return undefined
  return { name: pattern.toUpperCase(), include: [] }
}

function inPackage(config: ViteUserConfig, options: PluginOptions): void {
  const viteConfig = fileOf(config)
  const beside = viteConfig ? dirname(resolve(viteConfig)) : process.cwd()
  const folder = resolve(beside, config.test?.root ?? config.root ?? '.')
  notes().packages.push({ options, folders: viteConfig ? [folder, beside] : [folder], viteConfig })
  const filter = filterFromArgv(process.argv.slice(2))
  const name = labelOf(config.test) || defaultName(beside)
  if (!keeps(filter, name)) config.test = placeholder(filter, `${folder} ${name}`) ?? config.test
}

/** The project alone, for a config that lists its `projects` itself. */
export function sentrybenchProject(options: PluginOptions = {}): TestProjectInlineConfiguration {
  validate(optionsSchema, options, 'sentrybench()')
  const setup = setUpProject({ name: PROJECT_NAME })
  const plugin: Plugin = {
    name: 'sentrybench:listed',
    config() {
      notes().root = { options, setup }
    },
    configureVitest(context) {
      if (context.project.name === PROJECT_NAME) return hooks.configureVitest?.(context)
      throw new InputError(
        "sentrybenchProject() belongs in the root config; in a package's config, use plugins: [sentrybench()]",
      )
    },
  }
  return { ...setup.definition, plugins: [...(setup.definition.plugins ?? []), plugin] }
}

function inRoot(config: ViteUserConfig, options: PluginOptions): void {
  const test = (config.test ??= {})
  const configured = [(test as { project?: string | string[] }).project ?? []].flat()
  const filter = [...configured, ...filterFromArgv(process.argv.slice(2))]
  notes().root = { options }
  // Without a list, ours is injected: wrapping the user's root as a project would change how their
  // tests run. But a filter that drops the root project drops its configureVitest hook too.
  if (!test.projects && (keeps(filter, labelOf(test)) || !patternForOurs(filter))) return
  const projects = [...(test.projects ?? [])]
  if (!projects.some((each) => labelOf((each as ViteUserConfig).test) === PROJECT_NAME))
    projects.push(sentrybenchProject(options))
  const empty = !keeps(filter, PROJECT_NAME) && placeholder(filter, 'root')
  const plugins = [{ name: 'sentrybench:placeholder', ...hooks }]
  test.projects = empty
    ? [...projects, { extends: false as never, plugins, test: empty }]
    : projects
}

/** Adds the project "sentrybench", with its tests and reporter, and leaves other tests as they were. */
export function sentrybench(options: PluginOptions = {}): Plugin {
  validate(optionsSchema, options, 'sentrybench()')
  return {
    name: 'sentrybench',
    config: {
      order: 'pre',
      handler(config) {
        const isProject = (config.plugins as unknown[] | undefined)
          ?.flat(3)
          .some((plugin) => (plugin as Plugin | undefined)?.name === 'vitest:project')
        // A package's SentryBench project reads that package's config again, for its aliases.
        if (isProject && isOurProject(labelOf(config.test))) return
        if (isProject) return inPackage(config, options)
        // A second sentrybench() in the root config counts as a package.
        if (rootConfigs.has(config)) notes().packages.push({ options, folders: [] })
        else inRoot(config, options)
        rootConfigs.add(config)
      },
    },
    ...hooks,
  }
}
