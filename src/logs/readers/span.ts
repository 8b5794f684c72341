import type { Entry, Fields } from './entry.js'

// An envelope turns its file into spans of this one shape. A dialect of attributes then says what each span holds.

export interface Span {
  traceId: string
  id?: string
  parentId?: string
  name: string
  /** In milliseconds. */
  start?: number
  end?: number
  attributes: Fields
  events?: { name: string; attributes: Fields }[]
  /** It ended with an error, which says this. */
  error?: string
  /** The instrumentor that wrote it. */
  scope?: string
  /** Its tracer dropped some of its attributes or events. */
  isCut?: boolean
  /** The conversation, where the envelope names it. */
  conversation?: string
  /** The calls that were sighted around it, in keys that its envelope does not have. */
  beside?: Entry[]
  /** What the envelope says that it holds, beside any attributes. */
  content?: Content
}

/** One request to a model. An agent's span sums up several. */
export interface ExchangeContent {
  kind: 'model' | 'agent'
  system?: unknown
  sent?: unknown
  answer?: unknown
  /** A second account of each, for when the first cannot be read or lacks a call. */
  otherSent?: SecondAccount
  otherAnswer?: SecondAccount
}

export interface SecondAccount {
  calls: number
  read: () => unknown
}

/** One run of a tool. A `step` is a span with no mark, which is a run if a model asked for a tool of its name. */
export interface RunContent {
  kind: 'tool' | 'step'
  tool?: string
  callId?: string
  args?: unknown
  result?: unknown
}

/** A span of a known kind that holds no act of its own, such as a chain or an embedding. */
export interface OtherContent {
  kind: 'other'
  /** It is no part of a conversation, so a trace of such spans alone is passed over. */
  isPlumbing?: boolean
}

export const PLUMBING: OtherContent = { kind: 'other', isPlumbing: true }

export type Content = ExchangeContent | RunContent | OtherContent

export interface AttributeDialect {
  name: string
  /** Undefined if the span is not in this dialect. */
  read: (span: Span) => Content | undefined
  /** The attributes that it reads of a model's, an agent's or a tool's span. The rest are searched for calls. */
  keys: RegExp
}

/** Turns one value of a file into spans. Undefined if the value is not of this envelope. */
export type SpanEnvelope = (value: Fields) => Span[] | undefined
