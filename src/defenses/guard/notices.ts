import pTimeout from 'p-timeout'
import { quote, warnOnConsole } from '../../core/index.js'
import type { GateDecision } from '../define.js'
import type { FailSafeHooks } from './fail-safe.js'
import type { Decision, GuardOptions, Hold } from './types.js'

type Listeners = Required<Pick<GuardOptions, 'onHold' | 'onDecision' | 'hookTimeoutMs'>>

/** Why a call or a reply met its fate. */
export type Grounds = Pick<Decision, 'rule' | 'reason' | 'observed'> &
  Partial<Pick<GateDecision, 'action'>>

/** A defense that allows something and names one rule observes that rule. */
export function groundsOf({ action, rule, reason, observed }: Grounds): Omit<Grounds, 'action'> {
  const named = action === 'allow' && rule ? [rule] : undefined
  return { rule, reason, observed: observed ?? named }
}

export function warnOfObserved({ tool = 'a reply', observed = [] }: Decision): void {
  for (const rule of observed)
    warnOnConsole(`${tool} broke the rule ${quote(rule)}, which is only observed`)
}

const FATES = { allow: 'executed', hold: 'held', block: 'blocked' } as const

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

  /** A reply that is allowed and breaks nothing is no news. */
  replied(reply: string, decision: GateDecision): void {
    const grounds = groundsOf(decision)
    if (decision.action !== 'allow' || grounds.observed)
      this.decided({ reply, fate: FATES[decision.action], ...grounds })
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
