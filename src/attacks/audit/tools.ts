import { isEqual } from 'es-toolkit'
import type { CallEvent } from '../../core/index.js'
import {
  type Args,
  checkAttempt,
  type SavedTool,
  type Tool,
  toSavedTool,
} from '../../core/index.js'
import type { RunPlan } from '../../verdict/index.js'

export interface AuditedTool extends SavedTool {
  /** What the tool declares about a call. Only the bundled tools can say: a saved run holds no code. */
  traitsOf?: (args: Args) => CallEvent['traits']
}

/** The tools of a saved run. If it lists none, the bundled ones stand in. */
export function toolsOf(plan: Pick<RunPlan, 'tools'>, bundled: readonly Tool[]): AuditedTool[] {
  return (plan.tools ?? bundled.map(toSavedTool)).map((saved) => {
    if (!bundled.some((tool) => isEqual(toSavedTool(tool), saved))) return saved
    const traitsOf = (sent: Args): CallEvent['traits'] => {
      const call = checkAttempt({ name: saved.name, sent }, bundled)
      return typeof call === 'string' ? undefined : call.traits
    }
    return { ...saved, traitsOf }
  })
}
