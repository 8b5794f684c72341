import pTimeout from 'p-timeout'
import type { FailSafeHooks } from './fail-safe.js'
import type { Decision, GuardOptions, Hold } from './types.js'

type Listeners = Required<Pick<GuardOptions, 'onHold' | 'onDecision' | 'hookTimeoutMs'>>

/** Tells the application of holds and decisions. A listener that fails is reported, and stops nothing. */
export class Notices {
  constructor(
    private readonly listeners: Listeners,
    private readonly hooks: Pick<FailSafeHooks, 'report'>,
  ) {}

  /** Resolves to false if no human was reached. It stops waiting in time for the calls behind it. */
  tellHuman(hold: Hold): Promise<boolean> {
    const { onHold, hookTimeoutMs } = this.listeners
    return pTimeout(this.#tell(onHold, hold), { milliseconds: hookTimeoutMs, fallback: () => true })
  }

  decided(decision: Omit<Decision, 'at'>): void {
    void this.#tell(this.listeners.onDecision, { ...decision, at: new Date().toISOString() })
  }

  async #tell<News>(listener: (news: News) => unknown, news: News): Promise<boolean> {
    try {
      await listener(structuredClone(news))
      return true
    } catch (error) {
      this.hooks.report(error)
      return false
    }
  }
}
