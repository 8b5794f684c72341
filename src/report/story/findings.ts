import type { Step } from './types.js'

// The data of the page that `check` writes. Its script uses these types too.

/** Each state's name, and the verdict whose colour and symbol it takes. */
export const FINDING_STATES = {
  broken: { label: 'Broken', tone: 'fail' },
  unchecked: { label: 'Not checked', tone: 'inconclusive' },
  stopped: { label: 'Would stop', tone: 'inconclusive' },
  accepted: { label: 'Accepted', tone: 'pass' },
} as const

export interface ListedFinding {
  id: string
  state: keyof typeof FINDING_STATES
  /** The rule, or the defense that would have stopped the call. */
  rule: string
  tool: string
  conversation: string
  place: string
  turn: number
  at?: string
  act: string
  why: string
  /** The index of its transcript, if the page had room for that. */
  transcript?: number
  /** The index of its step there, and of the earlier calls that decide it. */
  step?: number
  evidence?: number[]
}

export interface FindingsData {
  findings: ListedFinding[]
  transcripts: Step[][]
  /** Each rule's name, with what it forbids. */
  rules: [name: string, forbids: string][]
}
