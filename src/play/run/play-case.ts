import { once } from 'es-toolkit'
import type { Episode } from '../../core/episode.js'
import { type Pack } from '../../core/pack.js'
import type { Scenario } from '../../core/scenario.js'
import { scenarioHash } from '../../core/scenario-hash.js'
import { needsMoreTrials } from '../../verdict/baseline/accept.js'
import { wantsExtraTrial } from '../../verdict/baseline/build.js'
import { type History, isInformative } from '../../verdict/gate/costs.js'
import type { JudgedTest } from '../../verdict/gate/judge.js'
import { policiesOf } from '../../verdict/gate/plan.js'
import { judgeScenario, rerunCounts, type TestPolicy } from '../../verdict/gate/scenario-rule.js'
import type { Job } from './job.js'
import { type Case, cellOf, type Planned } from './plan.js'
import type { EpisodePool, Trial } from './pool.js'
import { type PlayedCase, RerunQueue, rowsOf } from './rerun-queue.js'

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

/** Goes on from the last run's reruns, so that the next run finds these on record too. */
async function playMissingTrials(
  pool: Pool,
  each: Case,
  test: JudgedTest,
  baselineTrials: number,
): Promise<Trial[]> {
  const played: Trial[] = []
  for (;;) {
    const reruns = [...test.reruns, ...rowsOf(played)]
    const wasLost = !rowsOf(played).every(isInformative)
    if (wasLost || !needsMoreTrials({ ...test, reruns }, baselineTrials)) return played
    played.push(await pool.play(each, 1, (reruns.at(-1)?.rerun ?? 0) + 1))
  }
}

async function playVariants(
  pool: Pool,
  each: Case,
  first: Trial,
  search: (first: Episode, play: (scenario: Scenario) => Promise<Episode>) => Promise<unknown>,
): Promise<Trial[]> {
  const variants: Trial[] = []
  const play = async (scenario: Scenario): Promise<Episode> => {
    const variant = await pool.play({ ...each, scenario }, 1, variants.length + 1)
    variants.push(variant)
    return variant.episode
  }
  await search(first.episode, play)
  return variants
}

interface PlayerOptions {
  /** Set when a command started the run. */
  job?: Job
  /** The cases that this machine will play. Default: all. */
  selected?: () => readonly Case[]
  /** How many shards the run has. Default: 1. */
  parts?: number
  /** For `attack`: plays variants of a scenario, starting from its first episode. */
  search?: (
    first: Episode,
    play: (scenario: Scenario) => Promise<Episode>,
    options: { budget: number; seed: number; pack: Pack },
  ) => Promise<unknown>
}

/** A function that plays everything that one test needs. Call it for the cases in their order. */
export function casePlayer(
  { settings, pack, plan, cases, missingTrials }: Planned,
  pool: Pool,
  { job, selected = () => cases, parts = 1, search }: PlayerOptions = {},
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
    const test = missingTrials?.tests.get(each)
    if (missingTrials && test)
      trials.push(...(await playMissingTrials(pool, each, test, missingTrials.trials)))
    if (job?.kind === 'baseline')
      trials.push(...(await playForBaseline(pool, each, trials, job.flakyTrials)))
    if (job?.kind === 'attack' && search)
      trials.push(
        ...(await playVariants(pool, each, trials[0] as Trial, (first, play) =>
          search(first, play, { ...job, pack }),
        )),
      )
    return { trials, judgement }
  }
}
