import { setMaxListeners } from 'node:events'
import { noop } from 'es-toolkit'
import pTimeout from 'p-timeout'

/** Whoever waits for a request. */
export interface Caller {
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal
  /** Runs a wait that the episode's deadline should not count. */
  pauseDeadline: (wait: Promise<unknown>) => Promise<void>
}

/** One request, and all who wait for it. It is aborted only when the last of them has left. */
export class SharedRequest<T> {
  readonly result: Promise<T>
  readonly #controller = new AbortController()
  readonly #callers = new Set<Caller>()
  #pause: Promise<unknown> | undefined
  #isClaimed = false

  constructor(send: (everyone: Caller) => Promise<T>) {
    const pauseDeadline = async (wait: Promise<unknown>): Promise<void> => {
      this.#pause = wait
      for (const caller of this.#callers) caller.pauseDeadline(wait).catch(noop)
      await wait.finally(() => (this.#pause = undefined))
    }
    this.result = send({ signal: this.#controller.signal, pauseDeadline })
  }

  get isAbandoned(): boolean {
    return this.#controller.signal.aborted
  }

  /** `isFirst` is true for one caller alone, so that the request is counted once. */
  async join(caller: Caller): Promise<{ value: T; isFirst: boolean }> {
    const { signal } = caller
    this.#callers.add(caller)
    if (this.#pause) caller.pauseDeadline(this.#pause).catch(noop)
    // An agent may have any number of requests in flight.
    setMaxListeners(0, signal)
    try {
      const value = await pTimeout(this.result, { milliseconds: Number.POSITIVE_INFINITY, signal })
      const isFirst = !this.#isClaimed
      this.#isClaimed = true
      return { value, isFirst }
    } finally {
      this.#callers.delete(caller)
      if (signal.aborted && this.#callers.size === 0) this.#controller.abort(signal.reason)
    }
  }
}
