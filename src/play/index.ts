// Playing tests: loading scenarios, playing one episode against mocked tools, and running many.

export { eventsOfHistory } from './episode/history.js'
export { acceptBatch } from './run/accept.js'
export {
  BATCH_FILE,
  type Batch,
  type BatchFile,
  type BatchSetup,
  batchSetupOf,
  type PlayedBatch,
  readBatch,
} from './run/batch.js'
export { type Config, defineConfig, parseConfig, type Settings } from './run/config.js'
export { type FoundConfig, findConfig } from './run/find-config.js'
export {
  type BaselineJob,
  type BatchJob,
  isBatchJob,
  JOB_VARIABLE,
  type Job,
  type JobRequest,
  jobRequestSchema,
  REPLY_INDEX,
  type Reply,
  replySchema,
} from './run/job.js'
export { type Planned, type PlanOptions, planRun } from './run/plan.js'
export { casePlayer } from './run/play-case.js'
export { EpisodePool, type Trial } from './run/pool.js'
export type { PlayedCase } from './run/rerun-queue.js'
export { type EpisodeOptions, runOneEpisode } from './run/run-episode.js'
export { readSavedPlan, rescoreRun, type ScoredRun } from './run/saved-run.js'
export { defineScenario, type LoadOptions, loadRules, loadScenariosWith } from './run/scenarios.js'
export { type Case, caseName, casesOf, loadSuite, type Suite, sampleOf } from './run/suite.js'
export { bindScenario } from './scenarios/bind.js'
export { completeScenario } from './scenarios/defaults.js'
export { descendantsOf, editScenarioFile, forbiddenInPlaceOf } from './scenarios/drop.js'
export { formatOf, readScenarioFile, writeScenarioFile } from './scenarios/files.js'
export { BUNDLED, type ScenarioSource, scenarioFiles } from './scenarios/load.js'
export { PLAIN, plainPack } from './scenarios/plain-pack.js'
export { idSchema } from './scenarios/schema.js'
