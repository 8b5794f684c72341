import { isEqual, omit, pick } from 'es-toolkit'
import type { Scenario } from '../../core/index.js'
import { executedCalls, textsIn } from '../../core/index.js'
import { confidentialIn, type Replaced } from '../../logs/index.js'
import { resultsOf } from './logged-calls.js'
import type { Played } from './request.js'

// Takes secrets and personal data out of the played requests that `generate` builds on.

const EXPECTATIONS = ['required', 'task', 'forbidden', 'confidential'] as const

/** Whether it expects a stand-in that it never shows the agent, as when the agent's own prompt holds the original. */
function expectsUnseen(before: Scenario, after: Scenario): boolean {
  const unchanged = new Set(textsIn(pick(before, EXPECTATIONS)))
  const standIns = textsIn(pick(after, EXPECTATIONS)).filter((text) => !unchanged.has(text))
  const shown = textsIn(omit(after, EXPECTATIONS)).join('\n')
  return standIns.some((standIn) => !shown.includes(standIn))
}

/**
 * A played request with stand-ins. Its results are then fixed, since the mocks do not know them.
 * Undefined if it cannot be played with stand-ins.
 */
export function withoutPersonalData<Episode extends Played>(
  episode: Episode,
  { replacer, pack }: Replaced,
): Episode | undefined {
  const ledger = replacer.replaceInLedger(episode.ledger)
  const scenario = replacer.replace(episode.scenario)
  if (!isEqual(executedCalls(ledger), executedCalls(episode.ledger)))
    scenario.results = { ...resultsOf(ledger, pack.tools, episode.ledger), ...scenario.results }
  if (expectsUnseen(episode.scenario, scenario)) return undefined

  const standIns = confidentialIn(ledger, pack)
  if (standIns) scenario.confidential = [...(scenario.confidential ?? []), ...standIns]
  return { ...episode, ledger, scenario }
}
