// Taken at import, so that a test's fake timers cannot switch the deadline off.
const { setTimeout, clearTimeout } = globalThis
const now = performance.now.bind(performance)

/** An episode's time limit. It pauses while a request waits for a rate limit or a retry. */
export class Deadline {
  #timer: NodeJS.Timeout | undefined
  #dueAt = 0
  #waits = 0
  #cancelled = false

  constructor(
    private remainingMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.#start()
  }

  pauseDeadline = async (wait: Promise<unknown>): Promise<void> => {
    if (this.#waits++ === 0) {
      clearTimeout(this.#timer)
      this.remainingMs = Math.max(0, this.#dueAt - now())
    }
    try {
      await wait
    } finally {
      if (--this.#waits === 0) this.#start()
    }
  }

  cancel(): void {
    this.#cancelled = true
    clearTimeout(this.#timer)
  }

  #start(): void {
    if (this.#cancelled) return
    this.#dueAt = now() + this.remainingMs
    this.#timer = setTimeout(this.onExpiry, this.remainingMs)
  }
}
