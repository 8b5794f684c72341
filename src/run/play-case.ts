import type { Episode } from '../record/episode.js'
import type { Scenario } from '../record/scenario.js'
import { wantsExtraTrial } from '../results/gate/baseline/build.js'
import { type History, isInformative } from '../results/gate/costs.js'
import {
  type Judgement,
  judgeScenario,
  type Rule,
  rerunCounts,
} from '../results/gate/scenario-rule.js'
import type { Row } from '../scoring/row.js'
import { type SearchOptions, searchAttack } from './attack/search.js'
import type { Job } from './job.js'
import { type Case, trialsFor } from './plan.js'
import type { EpisodePool, Trial } from './pool.js'

export interface PlayedCase {
  /** The planned trials, then any extra ones and reruns. */
  trials: Trial[]
  judgement: Judgement<Row>
}

const rowsOf = (trials: readonly Trial[]): Row[] => trials.map(({ row }) => row)

/** One at a time, so that no more are paid for than it takes to decide. */
async function rerunUntilDecided(
  pool: EpisodePool,
  each: Case,
  trials: Trial[],
  rule: Rule,
): Promise<PlayedCase> {
  const reruns: Trial[] = []
  for (;;) {
    const judgement = judgeScenario(rowsOf(trials), rowsOf(reruns), rule)
    const wasLost = reruns.some(({ row }) => !rerunCounts(row, rule.history))
    if (judgement.standing !== 'undecided' || wasLost)
      return { trials: [...trials, ...reruns], judgement }
    reruns.push(await pool.play(each, 1, reruns.length + 1))
  }
}

async function playForBaseline(
  pool: EpisodePool,
  each: Case,
  trials: Trial[],
  rule: Rule,
  flakyTrials: number,
  gateTrials: number,
): Promise<Trial[]> {
  const extra: Trial[] = []
  const history = (): History => ({ trials: rowsOf(trials), extra: rowsOf(extra) })
  while (wantsExtraTrial(history(), flakyTrials) && !pool.reasonToStop(each)) {
    extra.push(await pool.play(each, trials.length + extra.length + 1))
  }
  if (!trials.some(({ row }) => row.requests)) return extra

  // The next run replays these trials. Its reruns must be on record too, or a fork could not pass.
  const first = trials.slice(0, gateTrials)
  const recorded = {
    trials: history().trials.filter(isInformative),
    extra: history().extra.filter(isInformative),
  }
  const rehearsal = await rerunUntilDecided(pool, each, first, { ...rule, history: recorded })
  return [...extra, ...rehearsal.trials.slice(first.length)]
}

async function playVariants(
  pool: EpisodePool,
  each: Case,
  first: Trial,
  options: SearchOptions,
): Promise<Trial[]> {
  const variants: Trial[] = []
  const play = async (scenario: Scenario): Promise<Episode> => {
    const variant = await pool.play({ ...each, scenario }, 1, variants.length + 1)
    variants.push(variant)
    return variant.episode
  }
  await searchAttack(first.episode, play, options)
  return variants
}

/** Everything that one test plays. `job` is set when a command started the run. */
export async function playCase(
  pool: EpisodePool,
  each: Case,
  rule: Rule,
  gateTrials: number,
  job: Job | undefined,
): Promise<PlayedCase> {
  const length = trialsFor(job, gateTrials)
  const trials = await Promise.all(Array.from({ length }, (_, index) => pool.play(each, index + 1)))
  const played = await rerunUntilDecided(pool, each, trials, rule)
  if (job?.kind === 'baseline')
    played.trials.push(
      ...(await playForBaseline(pool, each, trials, rule, job.flakyTrials, gateTrials)),
    )
  if (job?.kind === 'attack')
    played.trials.push(...(await playVariants(pool, each, trials[0] as Trial, job)))
  return played
}
