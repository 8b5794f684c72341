import { z } from 'zod'
import { isRecord, sortedKeys } from '../../core/index.js'

// Every format is first read into entries: what the log says, in its order, before calls meet their results.

/** `program` is text that stands in a conversation, and that neither the user nor the agent said to the other. */
export type Speaker = 'system' | 'user' | 'assistant' | 'program'

export interface Words {
  kind: 'words'
  speaker: Speaker
  text: string
  at?: string
}

export interface Call {
  kind: 'call'
  id?: string
  tool: string
  /** Undefined when the log does not hold them, or they cannot be read. */
  args?: Record<string, unknown>
  /** Why they cannot be read. */
  flaw?: string
  at?: string
  /** The log may have told of this call already, under the same id. */
  mayRepeat?: boolean
}

/** What the format itself says of a result. With none, the result's text decides. */
export type Outcome = 'error' | 'unclear' | 'denied' | 'held' | 'invalid'

export interface Result {
  kind: 'result'
  id?: string
  tool?: string
  text: string
  outcome?: Outcome
  /** The call may have had a result already. */
  mayRepeat?: boolean
}

/** A request for a human's approval, which names its call, or the answer to one. */
export interface Approval {
  kind: 'approval'
  id: string
  callId?: string
  isApproved?: boolean
}

/** Something that looks like a call, in a place that is not read. It is harmless only as a copy of a call that was read. */
export interface Sighting {
  kind: 'sighting'
  where: string
  id?: string
  tool?: string
  args?: Record<string, unknown>
}

export interface Problem {
  kind: 'problem'
  why: string
}

export type Entry = Words | Call | Result | Approval | Sighting | Problem

export const problem = (why: string): Problem => ({ kind: 'problem', why })

export const isCall = (entry: Entry): entry is Call => entry.kind === 'call'
export const isProblem = (entry: Entry): entry is Problem => entry.kind === 'problem'

export const isAgents = (entry: Entry): boolean =>
  entry.kind === 'call' || (entry.kind === 'words' && entry.speaker === 'assistant')

/** The same for two calls of one tool with equal arguments. */
export const signatureOf = ({ tool, args }: { tool?: string; args?: unknown }): string =>
  `${tool} ${JSON.stringify(args, sortedKeys)}`

export type Fields = Record<string, unknown>

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {})
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** The first of these that is a text and not empty. */
export const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === 'string' && value !== '')

/** An id may be a text or a number. */
export const idOf = (value: unknown): string | undefined =>
  typeof value === 'number' ? String(value) : firstText(value)

/** A set of the names in a text, which has spaces between them. */
export const namesIn = (text: string): Set<unknown> => new Set(text.trim().split(/\s+/))

// The parts of the dialects' schemas.
export const anything = z.unknown().optional()
export const optionalText = z.string().nullish()
export const optionalList = z.array(z.unknown()).nullish()
