import type { Defense } from './defenses/define.js'
import { createGuard } from './guard/guard.js'
import type { Guarded, GuardOptions } from './guard/types.js'
import { selectPack } from './packs/select.js'
import type { Tool } from './record/tool.js'

export { importTools } from './frameworks/import-tools.js'
export { wrapTools } from './frameworks/wrap-tools.js'
export type { Guarded, GuardOptions, GuardSnapshot, Hold } from './guard/types.js'

/** Puts the defense that you tested around your real tools. Call it once for each conversation. */
export function guard(tools: readonly Tool[], defense: Defense, options: GuardOptions): Guarded {
  return createGuard({ tools, defense, options }, selectPack)
}
