import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'

const MAX_GIVE_UPS_IN_A_ROW = 3

/** What all requests to one model share: how fast they may go, and whether it answers at all. */
export class Endpoint {
  #inFlight = 0
  #allowed = Number.POSITIVE_INFINITY
  #pausedUntil = 0
  readonly #freed = new EventEmitter().setMaxListeners(0)
  #giveUps = 0
  /** When it last began to fail with no answer since. */
  failingSince: number | undefined
  answers = 0

  get isOpen(): boolean {
    return this.#inFlight < this.#allowed && Date.now() >= this.#pausedUntil
  }

  async waitUntilOpen(signal: AbortSignal): Promise<void> {
    const pause = this.#pausedUntil - Date.now()
    if (pause > 0) return sleep(pause, undefined, { signal })
    // The pause may have ended since the caller looked, and then nothing would come to wake it.
    if (this.#inFlight < this.#allowed) return
    await once(this.#freed, 'slot', { signal })
  }

  async use<T>(work: () => Promise<T>): Promise<T> {
    this.#inFlight++
    try {
      return await work()
    } finally {
      this.#inFlight--
      this.#freed.emit('slot')
    }
  }

  /** After a 429 everyone waits, and then half as many go at once. */
  throttle(pauseMs: number): void {
    const now = Date.now()
    // The rest of the same burst says nothing new.
    if (now >= this.#pausedUntil)
      this.#allowed = Math.max(1, Math.min(this.#allowed, this.#inFlight + 1) / 2)
    this.#pausedUntil = Math.max(this.#pausedUntil, now + pauseMs)
  }

  answered(): void {
    this.answers++
    this.#giveUps = 0
    this.failingSince = undefined
    this.#allowed += 1 / this.#allowed
  }

  /**
   * Notes a request that failed for good, and says whether the endpoint counts as down. One that
   * failed while others were answered (`answersBefore` has grown) is its own problem.
   */
  gaveUp(answersBefore: number): boolean {
    return this.answers === answersBefore && ++this.#giveUps >= MAX_GIVE_UPS_IN_A_ROW
  }
}
