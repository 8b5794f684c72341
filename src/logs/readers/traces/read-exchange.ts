import { isNil } from 'es-toolkit'
import { readAnswer, readRequest, readSystem } from '../bodies.js'
import { readMessages } from '../dialects/read.js'
import type { Entry } from '../entry.js'
import { isCall, isProblem } from '../entry.js'
import { decoded } from '../payloads.js'
import { Reading } from '../reading.js'
import { sightCalls } from '../sightings.js'
import type { ExchangeContent, SecondAccount, Span } from '../span.js'
import type { Exchange } from './step.js'

// Each request repeats the history. What the last one held is neither parsed nor stored again.

/** The latest request of a conversation. */
export interface LastRequest {
  /** Its messages, if they came as a list in JSON. */
  json?: string
  entries?: Entry[]
  prompt?: Entry[]
}

function entriesOf(read: (reading: Reading) => void): Entry[] {
  const reading = new Reading(new Set())
  read(reading)
  return reading.entries
}

/** The messages that `json` adds to the list `earlier`, if it starts with that list. */
function addedTo(earlier: string | undefined, json: unknown): unknown {
  if (!earlier?.endsWith('}]') || typeof json !== 'string') return undefined
  const length = earlier.length - 1
  const isLonger = json[length] === ',' && json.slice(0, length) === earlier.slice(0, length)
  return isLonger ? decoded(`[${json.slice(length + 1)}`) : undefined
}

function isSame(left: Entry, right: Entry | undefined): boolean {
  if (left.kind === 'words' && right?.kind === 'words')
    return left.speaker === right.speaker && left.text === right.text
  if (left.kind === 'result' && right?.kind === 'result')
    return (
      left.id === right.id &&
      left.tool === right.tool &&
      left.text === right.text &&
      left.outcome === right.outcome
    )
  return left.kind === right?.kind && JSON.stringify(left) === JSON.stringify(right)
}

/** Puts the last request's entries in place of their copies. */
export function sharedWith(last: LastRequest, entries: Entry[]): Entry[] {
  const known = last.entries ?? []
  return entries.map((entry, at) => (isSame(entry, known[at]) ? (known[at] as Entry) : entry))
}

function readSent(sent: unknown, last: LastRequest): Entry[] {
  const known = last.entries ?? []
  const added = addedTo(last.json, sent)
  if (Array.isArray(added))
    return known.concat(entriesOf((reading) => readMessages(added, reading)))
  return sharedWith(
    last,
    entriesOf((reading) => readRequest(sent, reading)),
  )
}

/** Takes the second account if the first has a problem, or lacks one of its calls. */
function better(
  given: unknown,
  second: SecondAccount | undefined,
  read: (given: unknown) => Entry[],
): Entry[] {
  const first = read(given)
  if (!second) return first
  const isWorse =
    first.length === 0 || first.some(isProblem) || first.filter(isCall).length < second.calls
  const entries = isWorse ? read(second.read()) : []
  if (entries.length === 0) return first
  sightCalls(given, 'the raw request or response', entries)
  return entries
}

export function readExchange(content: ExchangeContent, span: Span, last: LastRequest): Exchange {
  const { system, otherSent, otherAnswer } = content
  const toHistory = (given: unknown): Entry[] => readSent(given, last)
  const toAnswer = (given: unknown): Entry[] => entriesOf((reading) => readAnswer(given, reading))
  const history = better(content.sent, otherSent, toHistory)
  const answer = better(content.answer, otherAnswer, toAnswer)
  const isSummary = content.kind === 'agent'
  if (!isSummary) {
    last.entries = history
    last.json = typeof content.sent === 'string' && !otherSent ? content.sent : undefined
  }

  const prompt = system ? entriesOf((reading) => readSystem(system, reading)) : []
  last.prompt = sharedWith({ entries: last.prompt }, prompt)
  // A request that failed has no answer, and so no act.
  const isEmpty = span.error === undefined && (history.length === 0 || isNil(content.answer))
  return {
    sent: prompt.length > 0 ? last.prompt.concat(history) : history,
    answer,
    isSummary,
    isEmpty,
  }
}
