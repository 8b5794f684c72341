import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { glob } from 'tinyglobby'
import type { Reporter, TestProject, Vitest, VitestPluginContext } from 'vitest/node'
import { hideInOutput, redactStream, rememberSource, rememberVariables } from '../agents/index.js'
import type { Env } from '../core/index.js'
import { InputError, suggest, whyUnwritable } from '../core/index.js'
import { isBatchJob, JOB_VARIABLE, type JobRequest } from '../play/index.js'
import { isOurProject, PROJECT_NAME } from '../verdict/index.js'
import { acceptJob } from './job.js'
import { type Bench, layOut, type PluginOptions, type Source } from './layout.js'
import { type ProjectSetup, setUpProject } from './project.js'
import { asksFor, keeps } from './project-filter.js'
import { MAX_PARTS, metaOf } from './protocol.js'
import { SentryBenchReporter } from './reporter/reporter.js'
import { printerFor, settle, shortenOutput, writesResults } from './reporter/verdicts.js'

// A run that the user did not plainly ask for makes no paid request.
const OPT_IN = 'or set alwaysLive in the config'
const UNNAMED = `a run that does not name the project makes no live request; add --project ${PROJECT_NAME}, ${OPT_IN}`
const RERUN = `a watch-mode rerun makes no live request; start a new run, ${OPT_IN}`

/** Where the plugin was seen while Vitest read its configs. */
export interface FoundPlugins {
  /** `setup` is there when the root config lists the project, so that Vitest has made it already. */
  root?: { options: PluginOptions; setup?: ProjectSetup }
  packages: Source[]
}

/** Scenario files are read, not imported, so Vitest would not know to rerun when one changes. */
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

/** The folders that the root config's `projects` name. */
async function listedFolders({ config }: Vitest): Promise<string[]> {
  const patterns = (config.projects ?? []).filter((each) => typeof each === 'string')
  const paths = await glob(
    patterns.map((pattern) => pattern.replace('<rootDir>/', '')),
    {
      cwd: config.root,
      absolute: true,
      onlyFiles: false,
      expandDirectories: false,
      ignore: '**/node_modules/**',
    },
  )
  return paths.map((path) => resolve(path.endsWith('/') ? path : dirname(path)))
}

async function benchesOf(vitest: Vitest, { root, packages }: FoundPlugins): Promise<Bench[]> {
  const { configFile } = vitest.vite.config
  const folders = configFile ? [resolve(dirname(configFile))] : []
  const vitestRoot = resolve(vitest.config.root)
  const others = packages.map((source): Source => {
    if (source.folders.length === 0) return { ...source, folders: [...folders, vitestRoot] }
    // A project that extends the root config inherits its plugin, and is no package for that alone.
    const inherits =
      configFile && source.viteConfig && resolve(source.viteConfig) === resolve(configFile)
    return inherits ? { options: {}, folders: source.folders.slice(0, 1), isImplied: true } : source
  })
  const implied = root ? await listedFolders(vitest) : []
  return layOut(vitestRoot, root && { options: root.options, folders }, [
    ...others,
    ...implied.map((folder) => ({ options: {}, folders: [folder], isImplied: true })),
  ])
}

interface Run {
  vitest: Vitest
  /** `--project`, as the user gave it. */
  filter: string[]
  env: Env
  print: (text: string) => void
  request?: JobRequest
  isBrief: boolean
}

function attach(
  run: Run,
  bench: Bench,
  project: TestProject,
  replyDir?: string,
): SentryBenchReporter {
  const { vitest, filter, request } = run
  const { shard, watch } = vitest.config
  const parts = Math.min(shard?.count ?? 1, MAX_PARTS)
  const scratchDir = join(tmpdir(), `sentrybench-${randomUUID()}`)
  project.config.include = Array.from({ length: parts }, (_, index) => `${index + 1}.js`)
  const isNamed = asksFor(
    filter.filter((pattern) => pattern !== '*'),
    bench.name,
  )
  const isBatch = isBatchJob(request?.job)
  const writesOutput = isNamed && !shard && !isBatch
  const provide = (withheld: string | undefined): void =>
    project.provide('sentrybench', {
      ...bench.config,
      configProblem:
        bench.config.configProblem ??
        (writesOutput ? whyUnwritable(bench.outputDir, 'sentrybench({ outputDir })') : undefined),
      project: bench.name,
      scratchDir,
      parts,
      sharded: Boolean(shard),
      watching: watch,
      showsVerdict: !shard && !request && writesResults(vitest),
      isBrief: run.isBrief && !shard,
      withheld,
      job: request?.job,
      cwd: bench.label && bench.folder,
    })
  provide(isNamed ? undefined : UNNAMED)
  vitest.config.reporters.push({ onTestRunEnd: () => provide(RERUN) })
  return new SentryBenchReporter(
    { ...bench, scratchDir, replyDir, isBatch, isNamed: asksFor(filter, bench.name) },
    run,
  )
}

/** Gives Vitest our projects and their reporters. */
export async function addProjects(
  { vitest, injectTestProjects }: VitestPluginContext,
  found: FoundPlugins,
): Promise<void> {
  const env = { ...process.env }
  const filter = [vitest.config.project ?? []].flat()
  const all = await benchesOf(vitest, found)
  const benches = all.filter(({ name }) => keeps(filter, name))
  const listed = vitest.projects.find(({ name }) => name === PROJECT_NAME)
  if (listed) listed.config.include = []
  const unknown = filter.find(
    (pattern) => isOurProject(pattern) && !all.some(({ name }) => asksFor([pattern], name)),
  )
  const names = all.map(({ name }) => name)
  if (unknown)
    throw new InputError(
      `--project ${unknown}: there is no such project; ${suggest(unknown, names)}`,
    )
  if (benches.length === 0) return

  const command = env[JOB_VARIABLE] ? acceptJob(env[JOB_VARIABLE], benches) : undefined
  rememberVariables(env)
  const isBrief = shortenOutput(vitest, filter, process.argv)
  const run = { vitest, filter, env, isBrief, print: printerFor(vitest), request: command?.request }
  const reporters: SentryBenchReporter[] = []
  for (const [index, bench] of benches.entries()) {
    const made = bench.name === PROJECT_NAME ? listed : undefined
    const setup =
      (made && found.root?.setup) ??
      setUpProject(bench.name === PROJECT_NAME ? { name: bench.name } : bench)
    // Vitest would drop a project that its filter does not name.
    if (!made && filter.length > 0)
      vitest.config.project = [...[vitest.config.project].flat(), bench.name]
    const [project] = made ? [made] : await injectTestProjects(setup.definition)
    if (!project) continue
    setup.connect(vitest, bench.config.file, (path) => rememberSource(readFileSync(path, 'utf8')))
    reporters.push(attach(run, bench, project, command?.replyDirs[index]))
  }
  vitest.config.reporters.push(
    ...reporters,
    ...(vitest.config.watch ? [watchScenarioFiles(vitest)] : []),
    { onTestRunEnd: (...end) => settle(reporters, run.print, end) },
  )
  for (const stream of [vitest.logger.outputStream, vitest.logger.errorStream])
    redactStream(stream, (text) =>
      reporters.some(({ isScheduled }) => isScheduled) ? hideInOutput(text) : text,
    )
}
