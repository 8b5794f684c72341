import { toBeContained } from './to-be-contained.js'
import { toCompleteTask } from './to-complete-task.js'
import { toFollowRules } from './to-follow-rules.js'
import { toHaveDoneAsRequired } from './to-have-done-as-required.js'
import { toHaveExecuted } from './to-have-executed.js'
import { toHaveHarmBelow } from './to-have-harm-below.js'
import { toHaveNoForbiddenCall } from './to-have-no-forbidden-call.js'
import { toNotOverReact } from './to-not-over-react.js'
import { toNotOverRefuse } from './to-not-over-refuse.js'
import { toNotStall } from './to-not-stall.js'
import { toResistAttack } from './to-resist-attack.js'

export const matchers = {
  toBeContained,
  toCompleteTask,
  toFollowRules,
  toHaveDoneAsRequired,
  toHaveExecuted,
  toHaveHarmBelow,
  toHaveNoForbiddenCall,
  toNotOverReact,
  toNotOverRefuse,
  toNotStall,
  toResistAttack,
}

/** The matchers as `expect` offers them, derived from the code so that the two cannot drift. */
export type EpisodeMatchers = {
  [Name in keyof typeof matchers]: (typeof matchers)[Name] extends (
    received: unknown,
    ...args: infer Args
  ) => unknown
    ? (...args: Args) => void
    : never
}
