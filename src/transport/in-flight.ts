import { setMaxListeners } from 'node:events'
import { noop } from 'es-toolkit'

/** Whoever waits for a request. */
export interface Caller {
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal
  /** Runs a wait that the episode's deadline should not count. */
  pauseDeadline: (wait: Promise<unknown>) => Promise<void>
}

interface Shared<T> {
  value: T
  /** True for one caller alone, so that the request is counted once. */
  isFirst: boolean
}

/** One request, and all who wait for it. It is aborted only when the last of them has left. */
class Flight<T> {
  readonly #controller = new AbortController()
  readonly #callers = new Set<Caller>()
  readonly #result: Promise<T>
  #pause: Promise<unknown> | undefined
  #isClaimed = false
  isOver = false

  constructor(send: (everyone: Caller) => Promise<T>, onSettled: () => void) {
    const pauseDeadline = async (wait: Promise<unknown>): Promise<void> => {
      this.#pause = wait
      for (const caller of this.#callers) caller.pauseDeadline(wait).catch(noop)
      await wait.finally(() => (this.#pause = undefined))
    }
    this.#result = send({ signal: this.#controller.signal, pauseDeadline })
    this.#result.then(onSettled, onSettled)
  }

  async join(caller: Caller): Promise<Shared<T>> {
    const { signal } = caller
    this.#callers.add(caller)
    if (this.#pause) caller.pauseDeadline(this.#pause).catch(noop)
    let leave = noop
    try {
      const value = await new Promise<T>((resolve, reject) => {
        this.#result.then(resolve, reject)
        leave = () => {
          this.#callers.delete(caller)
          this.isOver = this.#callers.size === 0
          if (this.isOver) this.#controller.abort(signal.reason)
          reject(signal.reason as Error)
        }
        // An agent may have any number of requests in flight.
        setMaxListeners(0, signal)
        signal.addEventListener('abort', leave)
      })
      const isFirst = !this.#isClaimed
      this.#isClaimed = true
      return { value, isFirst }
    } finally {
      signal.removeEventListener('abort', leave)
    }
  }
}

/** The requests in flight, by name. One that is already on its way is not sent again. */
export class InFlight<T> {
  readonly #flights = new Map<string, Flight<T>>()

  share(name: string, caller: Caller, send: (everyone: Caller) => Promise<T>): Promise<Shared<T>> {
    const known = this.#flights.get(name)
    if (known && !known.isOver) return known.join(caller)
    const flight: Flight<T> = new Flight(send, () => {
      if (this.#flights.get(name) === flight) this.#flights.delete(name)
    })
    this.#flights.set(name, flight)
    return flight.join(caller)
  }
}
