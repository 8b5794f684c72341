import type { FoundConfig, Job } from '../play/index.js'
import { type BatchSetup } from '../play/index.js'
import type { Row, RunPlan } from '../verdict/index.js'

// What passes between the main process and the worker that runs the tests. All of it is plain JSON.

/** What the generated test files import to get the user's config. */
export const CONFIG_MODULE = 'virtual:sentrybench/config'

/** Imported after the config, for a hash of its code. */
export const SOURCES_MODULE = 'virtual:sentrybench/sources'

/** Vitest shards by file, so the package ships this many to deal the tests among. */
export const MAX_PARTS = 32

/** In the scratch folder: why the watchdog stopped the worker. */
export const WATCHDOG_NOTE = 'watchdog.txt'

/** The key, on an unhandled error, of the project's name. Packages share their test files, so the path cannot tell. */
export const ERROR_PROJECT = 'sentrybenchProject'

/** The name of the error with which it does so. */
export const VERDICT_ERROR = 'SentryBenchVerdict'

/** From the main process to the worker. */
export interface WorkerSettings extends FoundConfig {
  project: string
  /** Where ledgers wait until the reporter has them. */
  scratchDir: string
  /** How many test files the cases are dealt among: one, or one a shard. */
  parts: number
  sharded: boolean
  watching: boolean
  /** The test file is to fail if the run does, for the sake of Vitest's own result files. */
  showsVerdict: boolean
  /** Only a terminal shows the tests' errors, so only the first red test tells its whole story. */
  isBrief: boolean
  /** Why this run may make no live request, if it may not. */
  withheld?: string
  job?: Job
  /** In a monorepo, the package's folder, so that it runs as it would from there. */
  cwd?: string
}

/** On each test file. */
export interface PartMeta {
  plan: RunPlan
  /** Tells whether two shards ran the same plan and code. */
  planHash: string
  part: number
  parts: number
}

/** Where a test's lines of episodes.jsonl are. They stay out of `meta`, which is kept in memory. */
export interface SpoolRef {
  file: string
  offset: number
  length: number
}

/** On each test that ran. */
export interface CaseMeta {
  /** Its place in the plan. */
  index: number
  /** Its rows as JSON, which takes less memory: the worker keeps every test's `meta` to the end. */
  rows: string
  /** In a shard, the lines themselves: only `meta` travels to the merge. */
  ledgers: SpoolRef | string
}

declare module 'vitest' {
  interface ProvidedContext {
    sentrybench: WorkerSettings
  }
}

/** Our keys in a task's `meta`. They are internal, so users' `TaskMeta` is not told of them. */
export interface OurMeta {
  sentrybenchPart?: PartMeta
  /** In place of that, when a command plays a batch. */
  sentrybenchBatch?: BatchSetup
  /** In watch mode, on each test file, even if one of them is wrong. */
  sentrybenchScenarioFiles?: string[]
  sentrybench?: CaseMeta
  /** Why the run stopped before this test had finished. */
  sentrybenchStopped?: string
  /** Why it made no live request, when it had no recording. */
  sentrybenchWithheld?: string
}

export const rowsIn = ({ rows }: CaseMeta): Row[] => JSON.parse(rows) as Row[]

export const metaOf = (task: { meta: () => object }): OurMeta => task.meta()
