import { selectPack } from './benchmark/select.js'
import type { Tool } from './core/tool.js'
import type { Defense } from './defenses/define.js'
import { createGuard } from './defenses/guard/guard.js'
import type { Guarded, GuardOptions } from './defenses/guard/types.js'

export { importTools } from './agents/frameworks/import-tools.js'
export { wrapTools } from './agents/frameworks/wrap-tools.js'
export type { Guarded, GuardOptions, GuardSnapshot, Hold } from './defenses/guard/types.js'

/** Puts the defense that you tested around your real tools. Call it once for each conversation. */
export function guard(tools: readonly Tool[], defense: Defense, options: GuardOptions): Guarded {
  return createGuard({ tools, defense, options }, selectPack)
}
