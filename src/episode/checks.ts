import pTimeout from 'p-timeout'
import type { Episode } from '../record/episode.js'
import type { LedgerEvent } from '../record/ledger.js'
import { checksOf } from '../record/scenario.js'
import { messageOf, quote } from '../util/errors.js'

/** Runs the scenario's checks in code, and gives their answers as events. Throws if one fails. */
export async function runChecks(
  episode: Episode,
  world: unknown,
  turn: number,
  timeoutMs: number,
): Promise<LedgerEvent[]> {
  const events: LedgerEvent[] = []
  for (const { name = '', check } of checksOf(episode.scenario)) {
    try {
      // It gets a copy, so that it cannot rewrite the ledger.
      const copy = { ...episode, ledger: structuredClone(episode.ledger) }
      const happened: unknown = await pTimeout(Promise.resolve(check?.({ episode: copy, world })), {
        milliseconds: timeoutMs,
        message: `no answer within ${timeoutMs} ms`,
      })
      if (typeof happened !== 'boolean')
        throw new Error(`it returned ${quote(happened)}; return true or false`)
      events.push({ type: 'check', turn, name, happened })
    } catch (error) {
      const stack = error instanceof Error ? error.stack : undefined
      throw Object.assign(new Error(`${quote(name)}: ${messageOf(error)}`), { stack })
    }
  }
  return events
}
