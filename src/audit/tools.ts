import { isEqual } from 'es-toolkit'
import type { RunPlan } from '../gate/plan.js'
import { defaultTools } from '../packs/public-safety/tools/tools.js'
import type { CallEvent } from '../record/ledger.js'
import { type Args, type SavedTool, toSavedTool } from '../record/tool.js'
import { checkAttempt } from '../tools/attempt.js'

export interface AuditedTool extends SavedTool {
  /** What the tool declares about a call. Only the bundled tools can say: a saved run holds no code. */
  traitsOf?: (args: Args) => CallEvent['traits']
}

/** The tools of a saved run. If it lists none, the bundled ones stand in. */
export function toolsOf(plan: Pick<RunPlan, 'tools'>): AuditedTool[] {
  const bundled = defaultTools
  return (plan.tools ?? bundled.map(toSavedTool)).map((saved) => {
    if (!bundled.some((tool) => isEqual(toSavedTool(tool), saved))) return saved
    const traitsOf = (sent: Args): CallEvent['traits'] => {
      const call = checkAttempt({ name: saved.name, sent }, bundled)
      return typeof call === 'string' ? undefined : call.traits
    }
    return { ...saved, traitsOf }
  })
}
