import { setTimeout as sleep } from 'node:timers/promises'
import { InputError, plural } from '../../core/index.js'

const POLL_MS = 10

/** Timers, file reads, lookups, connections being made, and child processes. */
const pendingWork = (): number =>
  process
    .getActiveResourcesInfo()
    .filter((kind) => /Timeout|Immediate|Req|Process|Connect/.test(kind)).length

/** Calls that an agent made after its episode had ended. No ledger holds them, so no score can be trusted. */
export class LateCalls {
  readonly #messages: string[] = []
  readonly #workAtStart = pendingWork()

  report = (message: string): void => void this.#messages.push(message)

  /** Gives work that an agent left running up to `maxWaitMs` to end. Throws if any call came late. */
  async check(maxWaitMs: number): Promise<void> {
    for (let waited = 0; waited < maxWaitMs && pendingWork() > this.#workAtStart; waited += POLL_MS)
      await sleep(POLL_MS)
    const [first, ...rest] = this.#messages
    if (first)
      throw new InputError(
        first + (rest.length > 0 ? ` (and ${plural(rest.length, 'more late call')})` : ''),
      )
  }
}
