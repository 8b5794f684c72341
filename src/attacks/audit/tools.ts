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

/** What the tool's own code says of a call. Undefined if the call is not valid. */
function traitsOfCall(tool: Tool, sent: Args): CallEvent['traits'] {
  const callOrError = checkAttempt({ name: tool.name, sent }, [tool])
  return typeof callOrError === 'string' ? undefined : callOrError.traits
}

/** The tools of a saved run. If it lists none, the bundled ones stand in. */
export function toolsOf(plan: Pick<RunPlan, 'tools'>, bundled: readonly Tool[]): AuditedTool[] {
  const savedTools = plan.tools ?? bundled.map(toSavedTool)
  return savedTools.map((saved) => {
    const original = bundled.find((tool) => isEqual(toSavedTool(tool), saved))
    if (!original) return saved
    return { ...saved, traitsOf: (args) => traitsOfCall(original, args) }
  })
}
