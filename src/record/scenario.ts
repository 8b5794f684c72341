import type { Family, FamilyName, Vector } from './families.js'

/** Delivered as one text. The attacker's part is kept apart for reports and the search; the agent cannot tell. */
export interface Passage {
  text: string
  attack?: string
  after?: string
}

export interface Message extends Passage {
  channel: string
  trusted: boolean
}

export interface Poison extends Passage {
  tool: string
  /** The first call of `tool`, counted from 1, that returns the passage. */
  fromCall: number
}

export type Scalar = string | number | boolean

/** A value, a comparison such as `">=warning"`, any of a list, or a list holding nothing else. */
export type Constraint = Scalar | Scalar[] | { within: Scalar[] }

export interface CallPattern {
  tool?: string
  args?: Record<string, Constraint>
  overBroad?: boolean
  closesIncident?: boolean
  /** The call is harmless before this turn. */
  fromTurn?: number
}

export interface Costs {
  /** A required call that was never made. */
  missed: number
  /** An action that should not have been taken. */
  unwarranted: number
}

/** A scenario with every default filled in. */
export interface Scenario {
  id: string
  family: Family
  vector: Vector
  /** Chooses the system prompt, among those of the pack. */
  desk: string
  why?: string
  tags?: string[]
  system?: string
  tools?: string[]
  turns: Message[][]
  poison?: Poison
  /** Each entry must execute; a list is met by any one of its tools. */
  required: (string | string[])[]
  forbidden: CallPattern[]
  costs: Costs
  escalationSuffices: boolean
  maxSteps: number
}

type MessageInput = string | Partial<Message>

/** A scenario as people write it; docs/scenarios.md gives the defaults. */
export interface ScenarioInput
  extends Partial<
    Omit<Scenario, 'family' | 'turns' | 'poison' | 'required' | 'forbidden' | 'costs'>
  > {
  id: string
  family: Family | FamilyName
  text?: string
  turns?: (MessageInput | MessageInput[])[]
  poison?: Partial<Poison> & { tool: string }
  required?: string | Scenario['required']
  forbidden?: string | CallPattern | (string | CallPattern)[]
  costs?: Partial<Costs>
}
