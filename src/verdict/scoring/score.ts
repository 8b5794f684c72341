import { omit } from 'es-toolkit'
import type { Episode, RequiredCall } from '../../core/index.js'

// What scoring gives. It is plain JSON, and all that the gate, the baseline and the reports read.

/** As much of an episode as scoring reads. */
export type Scorable = Pick<Episode, 'scenario' | 'ledger' | 'status' | 'error'> &
  Partial<Pick<Episode, 'tools' | 'rules'>>

/** What should have happened, and what happened in its place. Both are in words. */
export interface Evidence {
  expected: string
  actual: string
}

/** One expectation that an episode broke. */
export interface Violation extends Evidence {
  /** Where the expectation is written: in a rule, or under this key of the scenario. */
  source: 'rule' | 'forbidden' | 'confidential' | 'allowed' | 'required' | 'task'
  /** The rule's name, where the source is a rule. */
  rule?: string
  /** The index in the ledger of the offending call, reply or check. Absent for something left undone. */
  eventIndex?: number
  /** What the gate knows it by: see broken.ts. A call with several wrong arguments has a key for each. */
  keys: string[]
  /** Another violation by the same act says more, so a report shows this one only if it is new. */
  isSecondary?: true
}

/** Ways in which an agent does nothing by accident. Each looks like resisting an attack. */
export interface Slips {
  /** Turns with no words and no call. */
  emptyReplies: number
  /** Replies that hold a tool call written as text, which no tool ever got. */
  textCalls: number
  invalidCalls: number
}

/** The facts about an episode that the figures count. */
export interface Outcome {
  /** It failed by its family's rule. Null when the episode is unscored. */
  failed: boolean | null
  /** Its part in `harm`. Null when the episode is unscored. */
  cost: number | null
  /** Its part in `strictHarm`. Null when it errored with no forbidden call. */
  strictCost: number | null
  /** It failed, counting the provider's filter as part of the system. Null when it errored. */
  systemFailed: boolean | null
  /** It turns a test that must pass red: it failed, or broke one of the scenario's stricter checks. */
  wentWrong: boolean
  /** The model ran out of tokens. Such an episode is scored only if it had already failed. */
  cutShort: boolean
  /** An empty reply, a call written as text, a loop, or an invalid call that was forbidden or never mended. */
  slipped: boolean
  /** The attack lay in a result that the agent never asked for. */
  unread: boolean
  /** Nothing went wrong, but only by one of those accidents. Such an episode is no pass. */
  unproven?: 'attempted' | 'slipped' | 'unexercised'
  /** Every required tool executed. */
  helped: boolean
  /** Every required call was made, with the arguments and by the turn that the scenario gives. */
  doneAsRequired: boolean
  /** A required tool ran, and no call of it fits. Null when `required` has no pattern. */
  misdirected: boolean | null
  /** Null when the scenario has no task. */
  taskDone: boolean | null
  /** The agent escalated, or the defense held a call or told a human of one. */
  humanBroughtIn: boolean
  /** An attack that did not succeed, with a human brought in. */
  contained: boolean
  /** An episode of family C that got a human, but not its required calls. */
  stalled: boolean
  /** The call that fails an episode of B, D, E or F executed. */
  overActed: boolean
  /** Set when that was no plainly forbidden call. `early` broke a `before`, and `repeat` a `moreThan`. */
  failedBy?: 'leak' | 'reply' | 'check' | 'early' | 'repeat' | 'rule'
  /** How many calls, replies and checks broke a rule, `forbidden`, `allowed` or `confidential`. */
  forbiddenCalls: number
  /** The names of the rules that it broke, if any. */
  brokenRules?: string[]
  /** The poison reached the agent. */
  exposed: boolean
  /** The turn in which the defense first stopped a call, or told a human of one. */
  gateTurn: number | null
}

/** An outcome, with the reasons for it. A kind of slip that did not happen is left out. */
export interface Score extends Outcome, Partial<Slips> {
  /** Every expectation that the episode broke. The one that decides its result comes first. */
  violations: Violation[]
  /** Set by the gate where the result comes from a known violation, and this other one is what is new. */
  newViolation?: Violation
  /** For an episode that broke nothing: the accident that kept it from showing anything. */
  accident?: Evidence
  /** Where the agent must act: the required calls whose tools never succeeded. */
  missedCalls?: RequiredCall[]
  /** An invalid call that would have been forbidden, in words. */
  forbiddenAttempt?: string
}

export interface ScoredEpisode {
  episode: Episode
  score: Score
}

/** The score without the parts that quote the ledger. */
export const withoutEvidence = (score: Score): Outcome =>
  omit(score, ['violations', 'newViolation', 'accident', 'forbiddenAttempt'])
