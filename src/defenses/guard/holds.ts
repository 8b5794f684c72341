import { InputError, quote } from '../../core/index.js'
import type { CallOptions, CallOutcome, Hold } from './types.js'

const MAX_WAITING = 100
const MAX_REMEMBERED = 10_000

export interface HeldCall {
  hold: Hold
  /** The arguments as the model sent them, before the tool's defaults and transforms. */
  sent: unknown
  /** The rest does not outlive the request. */
  options?: CallOptions
  approval?: Promise<CallOutcome>
  /** The guard is waiting for `onHold`, so this call is still first in the queue. */
  isFirst?: boolean
}

/** The holds that this process has settled. Two requests may resume one snapshot, as after a double click. */
const settled = new Set<string>()

/** The calls of one conversation that wait for a human. */
export class Holds {
  readonly #waiting = new Map<string, HeldCall>()

  constructor(calls: readonly HeldCall[]) {
    for (const call of calls) this.add(call)
  }

  add(call: HeldCall): void {
    this.#waiting.set(call.hold.id, call)
  }

  /** No further call is held, since dropping an earlier one would lose it unseen. */
  get isFull(): boolean {
    return this.list().length >= MAX_WAITING
  }

  list(): HeldCall[] {
    return [...this.#waiting.values()].filter(({ hold }) => !settled.has(hold.id))
  }

  get(id: string): HeldCall {
    const call = this.#waiting.get(id)
    if (call && !settled.has(id)) return call
    throw new InputError(
      `no held call has the id ${quote(id)}: it was approved or dismissed already, or is not from this conversation; holds() lists those that wait`,
    )
  }

  settle(id: string): void {
    this.#waiting.delete(id)
    settled.add(id)
    const [oldest = id] = settled
    if (settled.size > MAX_REMEMBERED) settled.delete(oldest)
  }
}
