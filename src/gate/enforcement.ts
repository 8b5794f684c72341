import { z } from 'zod'
import type { Row } from '../scoring/row.js'
import { groupBy } from '../util/collections.js'
import { type Finding, findingsOf } from './finding.js'

/** The settings that hold only for model requests that pass through SentryBench. */
export const costSettingsSchema = z.object({
  budget: z.boolean(),
  replay: z.boolean(),
  /** Agents that are known to ask no model. */
  modelFree: z.array(z.string()),
})
export type CostSettings = z.output<typeof costSettingsSchema>

/** These faults come from a request, though one that leaves no trace in the ledger. */
const REQUEST_FAULTS = ['provider', 'unrecorded', 'withheld', 'stopped']

const showsRequest = ({ requests, error }: Row): boolean =>
  requests !== undefined || REQUEST_FAULTS.includes(error?.source ?? '')

function unenforced(agent: string, rows: readonly Row[], settings: CostSettings): string | false {
  const hasFinished = rows.some(({ status }) => status === 'scored')
  if (settings.modelFree.includes(agent) || !hasFinished || rows.some(showsRequest)) return false
  // Reported usage counts against the budget, but cannot be replayed.
  const hasUsage = rows.some(({ usage }) => usage)
  const names = [settings.budget && !hasUsage && 'the budget', settings.replay && 'replay mode']
  if (!names.some(Boolean)) return false
  const seen = hasUsage ? 'usage but no model request' : 'no model request and no usage'
  return (
    `${agent}: ${names.filter(Boolean).join(' and ')} could not be enforced, because the agent showed ${seen}. ` +
    `If it asks a model, give its SDK the fetch that run() gets, or set models in commandAgent() or httpAgent()`
  )
}

/** Warns of each agent that may have spent money which the budget or `replay` was meant to stop. */
export function checkEnforcement(rows: readonly Row[], settings?: CostSettings): Finding[] {
  if (!settings) return []
  const agents = [...groupBy(rows, ({ agent }) => agent)]
  return findingsOf('warning', ...agents.map(([agent, own]) => unenforced(agent, own, settings)))
}
