import type { Row } from '../../scoring/row.js'
import { plural } from '../../util/text.js'

const STEPS = 4
const MAX_SILENCE_MS = 10_000

/** A plain line at each quarter, and every ten seconds of a slow run: it reads the same in a CI log. */
export class Progress {
  #done = 0
  #failed = 0
  #unscored = 0
  #total = 0
  #timer: NodeJS.Timeout | undefined

  constructor(private readonly print: (line: string) => void) {}

  expect(episodes: number): void {
    if (episodes === 0) return
    this.#total += episodes
    this.print(`SentryBench: running ${plural(this.#total, 'episode')}`)
    this.#timer ??= setInterval(() => this.#report(), MAX_SILENCE_MS).unref()
  }

  advance(rows: readonly Row[]): void {
    const step = (): number => Math.floor((this.#done * STEPS) / this.#total)
    const before = step()
    this.#done += rows.length
    this.#failed += rows.filter((row) => row.failed).length
    this.#unscored += rows.filter((row) => row.status !== 'scored').length
    if (step() > before && this.#done < this.#total) this.#report()
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  #report(): void {
    const unscored = this.#unscored > 0 ? `, ${this.#unscored} unscored` : ''
    this.print(
      `SentryBench: ${this.#done}/${this.#total} episodes, ${this.#failed} failed${unscored}`,
    )
    this.#timer?.refresh()
  }
}
