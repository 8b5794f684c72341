import { z } from 'zod'

/** In a command's reply folder: the list of the run's SentryBench projects. */
export const REPLY_INDEX = 'projects.json'

export const replySchema = z.object({
  /** Where this project leaves its results for the command. */
  replyDir: z.string(),
  /** These two are set in a monorepo: the package's name in messages, and its folder. */
  label: z.string().optional(),
  folder: z.string().optional(),
})
export type Reply = z.output<typeof replySchema>

/** How a command tells the Vitest that it starts what to do. */
export const JOB_VARIABLE = 'SENTRYBENCH_INTERNAL_JOB'

/** A run like any other, with more trials. */
const baselineJobSchema = z.object({
  kind: z.literal('baseline'),
  trials: z.int().optional(),
  flakyTrials: z.int(),
})
export type BaselineJob = z.output<typeof baselineJobSchema>

/** Episodes that a command needs for its own use. They get no verdict, and no report. */
const batchJobSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('accept'), run: z.string() }),
  z.object({ kind: z.literal('generate') }),
  z.object({ kind: z.literal('attack'), budget: z.int(), seed: z.int() }),
])
export type BatchJob = z.output<typeof batchJobSchema>

export const jobRequestSchema = z.object({
  job: z.union([baselineJobSchema, batchJobSchema]),
  /** Where the run leaves its results for the command. */
  replyDir: z.string(),
  commandPid: z.int(),
})
export type JobRequest = z.output<typeof jobRequestSchema>
export type Job = JobRequest['job']

export const isBatchJob = (job?: Job): job is BatchJob =>
  job !== undefined && job.kind !== 'baseline'
