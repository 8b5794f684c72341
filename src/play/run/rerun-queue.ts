import pLimit from 'p-limit'
import { groupBy } from '../../core/index.js'
import type { Row } from '../../verdict/index.js'
import {
  cellKey,
  driftComparisons,
  findDrifts,
  isRed,
  type Judgement,
  type Pair,
  type RunPlan,
  type TestPolicy,
} from '../../verdict/index.js'
import type { Trial } from './pool.js'
import { type Case, cellOf } from './suite.js'

export interface PlayedCase {
  /** The planned trials, then any extra ones and reruns. */
  trials: Trial[]
  judgement: Judgement<Row>
}

/** How many tests are rerun at a time. */
const LANES = 2
/** Reruns go on to this many even in a run that has failed, so that a few regressions are confirmed. */
const MIN_RERUNS = 20
/** When reruns reach this share of the planned episodes, it is worth looking for a drift. */
const DRIFT_CHECK_SHARE = 0.2
/** A shard sees part of the run, so it trusts only a drift that is this much less likely by chance. */
const SHARD_CAUTION = 100

interface Spent {
  reruns: number
  hasFailed: boolean
}

interface Options {
  plan: RunPlan
  /** Every case that this machine will play. */
  cases: () => readonly Case[]
  /** How many shards the run has. */
  parts: number
  concurrency: number
  ruleFor: (each: Case) => TestPolicy
  playPlanned: (each: Case) => Promise<Trial[]>
  isStopped: (each: Case) => boolean
}

/**
 * Stops rerunning once the run has failed. Whether a test is rerun depends on the results of the
 * tests before it, and never on which ended first. So a replay asks for the same reruns.
 */
export class RerunQueue {
  /** Resolves when every test so far has its place in the queue, or needs none. */
  #placed: Promise<unknown> = Promise.resolve()
  /** The running total after each test in the queue. */
  readonly #totals: Promise<Spent>[] = []
  #hasFailed = false
  #hasDrift: Promise<boolean> | undefined
  readonly #rows = new Map<Case, Promise<Row[]>>()
  /** Trials that were played to look for a drift, before their test started. */
  readonly #ahead = new Map<Case, Promise<Trial[]>>()

  constructor(private readonly options: Options) {}

  planned(each: Case): Promise<Trial[]> {
    const trials = this.#ahead.get(each) ?? this.options.playPlanned(each)
    this.#ahead.delete(each)
    // Only a baseline can show a drift.
    if (this.options.plan.reference) this.#rows.set(each, trials.then(rowsOf, noRows))
    return trials
  }

  /** Call this as each test starts. `first` is its result before any rerun. */
  async decide(
    first: Promise<PlayedCase>,
    rerun: (played: PlayedCase) => Promise<PlayedCase>,
  ): Promise<PlayedCase> {
    // Wrapped in an object, so that the next test does not wait for these reruns to end.
    const placed = Promise.all([first, this.#placed]).then(([played]) => ({
      decided: this.#place(played, rerun),
    }))
    this.#placed = placed.catch(noRows)
    const played = await first
    return played.judgement.standing === 'undecided' ? (await placed).decided : played
  }

  async #place(
    played: PlayedCase,
    rerun: (played: PlayedCase) => Promise<PlayedCase>,
  ): Promise<PlayedCase> {
    this.#hasFailed ||= isRed(played.judgement)
    if (played.judgement.standing !== 'undecided') return played
    const decided = this.#isSettled(this.#totals.at(-LANES), this.#hasFailed).then(
      (isSettled): PlayedCase | Promise<PlayedCase> =>
        isSettled
          ? { ...played, judgement: { ...played.judgement, standing: 'notRerun' } }
          : rerun(played),
    )
    this.#totals.push(
      Promise.all([this.#totals.at(-1), decided]).then(([total, { trials, judgement }]) => ({
        reruns: (total?.reruns ?? 0) + trials.length - played.trials.length,
        hasFailed: total?.hasFailed === true || isRed(judgement),
      })),
    )
    return await decided
  }

  async #isSettled(earlier: Promise<Spent> | undefined, hasFailed: boolean): Promise<boolean> {
    const { plan, cases, parts } = this.options
    const spent = await earlier
    if (!spent || spent.reruns < MIN_RERUNS / parts) return false
    if (hasFailed || spent.hasFailed) return true
    if (spent.reruns < cases().length * plan.trials * DRIFT_CHECK_SHARE) return false
    this.#hasDrift ??= this.#findDrift()
    return this.#hasDrift
  }

  /** A drift is known only when every planned trial is, so this plays those that are left. */
  async #findDrift(): Promise<boolean> {
    const { plan, cases, parts, concurrency, ruleFor, playPlanned, isStopped } = this.options
    const pairOf = async (each: Case): Promise<(Pair & { each: Case })[]> => {
      if (!this.#rows.has(each) && !isStopped(each)) this.#ahead.set(each, playPlanned(each))
      const now = await (this.#rows.get(each) ?? this.#ahead.get(each)?.then(rowsOf))
      const { history } = ruleFor(each)
      return history && now ? [{ each, history, now }] : []
    }
    const inTurn = pLimit(concurrency)
    const pairs = await Promise.all(cases().map((each) => inTurn(pairOf, each)))
    const cells = groupBy(pairs.flat(), ({ each }) => cellKey(cellOf(each)))
    const comparisons = driftComparisons(plan) * (parts > 1 ? SHARD_CAUTION : 1)
    return [...cells.values()].some((cell) => findDrifts(cell, comparisons).length > 0)
  }
}

export const rowsOf = (trials: readonly Trial[]): Row[] => trials.map(({ row }) => row)
const noRows = (): Row[] => []
