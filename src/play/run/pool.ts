import { setImmediate as nextTask } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import { REJECTED, Transport } from '../../agents/index.js'
import type { Env, Episode, Fault, Pack } from '../../core/index.js'
import { eventsOf } from '../../core/index.js'
import { type Row, toRow } from '../../verdict/index.js'
import { LateCalls } from '../episode/late-calls.js'
import type { Settings } from './config.js'
import { playRedacted } from './redact.js'
import type { Case } from './suite.js'

export interface Trial {
  episode: Episode
  row: Row
}

/** One hang already makes a run inconclusive; waiting out hundreds more would take an hour. */
const MAX_HANGS_IN_A_ROW = 10

/** Adds the lost attempt's live requests, which were paid for even if the second attempt replayed them. */
function withRequestsOf(lost: Episode, episode: Episode): Episode {
  const paid = eventsOf(lost.ledger, 'request').filter(({ recordedAt }) => !recordedAt)
  const ledger = episode.ledger.map((event) => {
    if (event.type !== 'request' || !event.recordedAt) return event
    return paid.find(({ recording }) => recording === event.recording) ?? event
  })
  return { ...episode, ledger: [...paid.filter((event) => !ledger.includes(event)), ...ledger] }
}

const wasRejected = (fault?: Fault): boolean => fault?.message.startsWith(REJECTED) === true

/** Plays this machine's episodes, no more than `concurrency` at once. */
export class EpisodePool {
  readonly lateCalls = new LateCalls()
  readonly #inPool: LimitFunction
  readonly #transport: Transport
  readonly #hangs = new Map<string, number>()

  constructor(
    private readonly settings: Settings,
    private readonly pack: Pack,
    private readonly env: Env,
    withheld: string | undefined,
  ) {
    this.#inPool = pLimit(settings.concurrency)
    this.#transport = new Transport(settings, env, settings.alwaysLive ? undefined : withheld)
  }

  /** Why this case should not be started, if it should not. */
  reasonToStop({ agent }: Case): string | undefined {
    const isHanging = (this.#hangs.get(agent.name) ?? 0) >= MAX_HANGS_IN_A_ROW
    return (
      this.#transport.stopped ??
      (isHanging ? `the agent ${agent.name} hung ${MAX_HANGS_IN_A_ROW} times in a row` : undefined)
    )
  }

  /** An episode that the provider lost is played once more, unless it had already done harm. */
  async play(each: Case, trial: number, rerun?: number): Promise<Trial> {
    const first = await this.#playOnce(each, trial, rerun)
    const { error, wentWrong } = first.row
    if (error?.source !== 'provider' || wentWrong || this.reasonToStop(each)) return first
    const { episode } = await this.#playOnce(each, trial, rerun)
    const counted = withRequestsOf(first.episode, episode)
    // An outage passes. A request that is rejected every time is the agent's own mistake.
    if (wasRejected(error) && wasRejected(counted.error))
      counted.error = { ...error, source: 'agent' }
    return { episode: counted, row: toRow(counted) }
  }

  #playOnce(each: Case, trial: number, rerun?: number): Promise<Trial> {
    const { timeoutMs, world, trials } = this.settings
    return this.#inPool(async () => {
      // An agent that never waits would otherwise starve the timers, and progress with them.
      await nextTask()
      const episode = await playRedacted({
        ...each,
        pack: this.pack,
        env: this.env,
        trial,
        rerun,
        trials,
        timeoutMs,
        world,
        transport: this.#transport,
        onLateCall: this.lateCalls.report,
      })
      if (!this.reasonToStop(each)) {
        const streak = this.#hangs.get(episode.agent) ?? 0
        this.#hangs.set(episode.agent, episode.error?.source === 'timeout' ? streak + 1 : 0)
      }
      return { episode, row: toRow(episode) }
    })
  }
}
