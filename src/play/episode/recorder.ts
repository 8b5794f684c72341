import type { Fault, LedgerEvent } from '../../core/index.js'
import { messageOf } from '../../core/index.js'
import type { HookHost } from '../../defenses/index.js'

const ENDED = new DOMException('the episode has ended', 'AbortError')

/** An episode in progress. It ends once, and nothing that happens later reaches its ledger. */
export class Recorder implements HookHost {
  readonly ledger: LedgerEvent[] = []
  turn = 0
  fault: Fault | undefined
  readonly #controller = new AbortController()
  readonly signal: AbortSignal = this.#controller.signal
  #finish = (): void => undefined
  readonly finished: Promise<void> = new Promise((resolve) => {
    this.#finish = resolve
  })

  /** `now` is the scenario's. A test never reads the clock. */
  constructor(readonly now?: string) {}

  get ended(): boolean {
    return this.signal.aborted
  }

  record(event: LedgerEvent): void {
    if (this.ended) return
    if (this.now && (event.type === 'call' || event.type === 'reply')) event.at = this.now
    this.ledger.push(event)
  }

  amend<Event extends LedgerEvent>(event: Event, change: Partial<Event>): void {
    if (!this.ended) Object.assign(event, change)
  }

  /** The agent answered the last turn. Any call after this one is one that it did not await. */
  get endedByAgent(): boolean {
    return this.ended && !this.fault && this.ledger.at(-1)?.type !== 'limit'
  }

  end(fault?: Fault): void {
    if (this.ended) return
    this.fault = fault
    this.#controller.abort(ENDED)
    this.#finish()
  }

  /**
   * Runs a defense's or a tool's code. If that throws, the episode ends there and then: an agent that
   * catches errors must not be able to turn a broken defense into a scored episode.
   */
  async endOnError<T>(
    source: Fault['source'],
    what: string,
    work: () => T | Promise<T>,
  ): Promise<T> {
    try {
      return await work()
    } catch (error) {
      this.end(faultFrom(source, what, error))
      throw error
    }
  }

  runHook<T>(what: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.endOnError('defense', what, () => work(this.signal))
  }
}

export function faultFrom(source: Fault['source'], what: string, error: unknown): Fault {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : ''
  const fault = { source, message: `${what}: ${messageOf(error)}${cause}` }
  return error instanceof Error && error.stack ? { ...fault, stack: error.stack } : fault
}
