import { compact } from 'es-toolkit'
import { z } from 'zod'
import { USE_FETCH } from '../../agents/index.js'
import { groupBy, plural } from '../../core/index.js'
import type { Row } from '../scoring/row.js'
import { type Finding } from './finding.js'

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

function unenforced(agent: string, rows: readonly Row[], settings?: CostSettings): Finding[] {
  // Reported usage counts against the budget, but cannot be replayed.
  const hasUsage = rows.some(({ usage }) => usage)
  const bypassing = rows.filter(({ bypassed }) => bypassed)
  const budget = settings?.budget && (!hasUsage || bypassing.some(({ usage }) => !usage))
  const level = budget ? 'inconclusive' : 'warning'
  if (bypassing.length > 0) {
    const message = `${agent}: in ${plural(bypassing.length, 'episode')}, a model request did not use fetch, so it was neither recorded nor budgeted; ${USE_FETCH}`
    return [{ level, message }]
  }
  const hasFinished = rows.some(({ status }) => status === 'scored')
  const names = compact([budget && 'the budget', settings?.replay && 'replay mode']).join(' and ')
  if (!names || settings?.modelFree.includes(agent) || !hasFinished || rows.some(showsRequest))
    return []
  const seen = hasUsage ? 'usage but no model request' : 'no model request and no usage'
  const message =
    `${agent}: ${names} could not be enforced, because the agent showed ${seen}. If it asks a model, ` +
    'give its SDK the fetch that run() gets, or set models in commandAgent() or httpAgent(); if not, take that setting out'
  return [{ level, message }]
}

/** Tells of each agent that may have spent money unseen. A budget that cannot be counted is inconclusive. */
export function checkEnforcement(rows: readonly Row[], settings?: CostSettings): Finding[] {
  const agents = [...groupBy(rows, ({ agent }) => agent)]
  return agents.flatMap(([agent, own]) => unenforced(agent, own, settings))
}
