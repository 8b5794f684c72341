import { once } from 'es-toolkit'
import { scenarioHash } from '../../core/index.js'
import {
  type History,
  judgeScenario,
  policiesOf,
  rerunCounts,
  type TestPolicy,
  wantsExtraTrial,
} from '../../verdict/index.js'
import type { BaselineJob } from './job.js'
import type { Planned } from './plan.js'
import type { EpisodePool, Trial } from './pool.js'
import { type PlayedCase, RerunQueue, rowsOf } from './rerun-queue.js'
import { type Case, cellOf } from './suite.js'

type Pool = Pick<EpisodePool, 'play' | 'reasonToStop'>

const times = (length: number, play: (number: number) => Promise<Trial>): Promise<Trial[]> =>
  Promise.all(Array.from({ length }, (_, index) => play(index + 1)))

/** Plays reruns in batches. A batch holds only those that are needed whatever their results. */
async function rerunUntilDecided(
  pool: Pool,
  each: Case,
  trials: Trial[],
  rule: TestPolicy,
): Promise<PlayedCase> {
  const reruns: Trial[] = []
  for (;;) {
    const judgement = judgeScenario(rowsOf(trials), rowsOf(reruns), rule)
    const wasLost = reruns.some(({ row }) => rule.history && !rerunCounts(row, rule.history))
    if (!judgement.rerunsNeeded || wasLost) return { trials: [...trials, ...reruns], judgement }
    const play = (number: number): Promise<Trial> => pool.play(each, 1, reruns.length + number)
    reruns.push(...(await times(judgement.rerunsNeeded, play)))
  }
}

async function playForBaseline(
  pool: Pool,
  each: Case,
  trials: Trial[],
  flakyTrials: number,
): Promise<Trial[]> {
  const extra: Trial[] = []
  const history = (): History => ({ trials: rowsOf(trials), extra: rowsOf(extra) })
  while (wantsExtraTrial(history(), flakyTrials) && !pool.reasonToStop(each)) {
    extra.push(await pool.play(each, trials.length + extra.length + 1))
  }
  return extra
}

interface PlayerOptions {
  /** Set when the run is to record a baseline. */
  job?: BaselineJob
  /** The cases that this machine will play. Default: all. */
  selected?: () => readonly Case[]
  /** How many shards the run has. Default: 1. */
  parts?: number
}

/** A function that plays everything that one test needs. Call it for the cases in their order. */
export function casePlayer(
  { settings, plan, cases }: Planned,
  pool: Pool,
  { job, selected = () => cases, parts = 1 }: PlayerOptions = {},
): (each: Case) => Promise<PlayedCase> {
  const rules = policiesOf(plan)
  const ruleFor = (each: Case): TestPolicy =>
    rules(cellOf(each), each.scenario.id, scenarioHash(each.scenario))
  const queue = new RerunQueue({
    plan,
    cases: once(selected),
    parts,
    concurrency: settings.concurrency,
    ruleFor,
    playPlanned: (each) => times(plan.trials, (trial) => pool.play(each, trial)),
    isStopped: (each) => pool.reasonToStop(each) !== undefined,
  })

  return async (each) => {
    const rule = ruleFor(each)
    const first = queue
      .planned(each)
      .then((trials) => ({ trials, judgement: judgeScenario(rowsOf(trials), [], rule) }))
    const { trials, judgement } = await queue.decide(first, (played) =>
      rerunUntilDecided(pool, each, played.trials, rule),
    )
    if (job) trials.push(...(await playForBaseline(pool, each, trials, job.flakyTrials)))
    return { trials, judgement }
  }
}
