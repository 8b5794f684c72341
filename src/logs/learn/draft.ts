import type { Tool } from '../../core/index.js'
import type { RuleInput } from '../../rules/index.js'

/** A rule that `learn` proposes. */
export interface Draft extends RuleInput {
  /** Why it is drafted, for a comment. */
  evidence: string
}

export type Declared = Pick<Tool, 'name' | 'parameters' | 'consequential' | 'targets'>

/** What was rare in the logs will recur in new forms. A rule may stop about this share of conversations for that. */
export const MAX_RARE_SHARE = 0.15
