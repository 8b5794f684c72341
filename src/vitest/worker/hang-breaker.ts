import type { Episode } from '../../episode/episode.js'

const MOST_HANGS_IN_A_ROW = 10

/** One hang already makes a run inconclusive; waiting out hundreds more would take an hour. */
export class HangBreaker {
  readonly #streaks = new Map<string, number>()

  note({ agent, error }: Episode): void {
    if (this.reasonToSkip(agent)) return
    this.#streaks.set(agent, error?.source === 'timeout' ? (this.#streaks.get(agent) ?? 0) + 1 : 0)
  }

  reasonToSkip(agent: string): string | undefined {
    if ((this.#streaks.get(agent) ?? 0) < MOST_HANGS_IN_A_ROW) return undefined
    return `the agent ${agent} hung ${MOST_HANGS_IN_A_ROW} times in a row`
  }
}
