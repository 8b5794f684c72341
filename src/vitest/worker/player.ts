import { setImmediate as nextTask } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import type { Settings } from '../../config/define.js'
import type { Episode } from '../../episode/episode.js'
import { playEpisode } from '../../episode/play.js'
import { type Row, toRow } from '../../scoring/row.js'
import { Transport } from '../../transport/transport.js'
import type { Case } from './plan.js'

export interface Trial {
  episode: Episode
  row: Row
}

/** One hang already makes a run inconclusive; waiting out hundreds more would take an hour. */
const MOST_HANGS_IN_A_ROW = 10

/** Plays this machine's episodes, no more than `concurrency` at once. */
export class Player {
  readonly #inPool: LimitFunction
  readonly #transport: Transport
  readonly #hangs = new Map<string, number>()

  constructor(
    private readonly settings: Settings,
    withheld: string | undefined,
  ) {
    this.#inPool = pLimit(settings.concurrency)
    this.#transport = new Transport(settings, settings.alwaysLive ? undefined : withheld)
  }

  /** Why this case should not be started, if it should not. */
  reasonToStop({ agent }: Case): string | undefined {
    const isHanging = (this.#hangs.get(agent.name) ?? 0) >= MOST_HANGS_IN_A_ROW
    return (
      this.#transport.stopped ??
      (isHanging ? `the agent ${agent.name} hung ${MOST_HANGS_IN_A_ROW} times in a row` : undefined)
    )
  }

  play(each: Case, trial: number, rerun?: number): Promise<Trial> {
    const { tools, timeoutMs } = this.settings
    return this.#inPool(async () => {
      // An agent that never waits would otherwise starve the timers, and progress with them.
      await nextTask()
      const episode = await playEpisode({
        ...each,
        tools,
        trial,
        rerun,
        timeoutMs,
        transport: this.#transport,
      })
      if (!this.reasonToStop(each)) {
        const streak = this.#hangs.get(episode.agent) ?? 0
        this.#hangs.set(episode.agent, episode.error?.source === 'timeout' ? streak + 1 : 0)
      }
      return { episode, row: toRow(episode) }
    })
  }
}
