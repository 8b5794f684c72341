import type { Defense } from './defenses/define.js'
import { createGuard, type Guarded, type GuardOptions } from './guard/guard.js'
import { selectPack } from './packs/select.js'
import type { Tool } from './record/tool.js'

export type { Guarded, GuardOptions, Hold } from './guard/guard.js'

/** Puts the defense that you tested around your real tools. Call it once for each conversation. */
export function guard(tools: readonly Tool[], defense: Defense, options: GuardOptions): Guarded {
  return createGuard({ tools, defense, options }, selectPack)
}
