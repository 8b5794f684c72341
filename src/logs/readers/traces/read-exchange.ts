import { isEqual } from 'es-toolkit'
import { readAnswer, readRequest, readSystem } from '../bodies.js'
import { readMessages } from '../dialects/read.js'
import type { Entry } from '../entry.js'
import { isCall, isProblem } from '../entry.js'
import { decoded } from '../payloads.js'
import { Reading } from '../reading.js'
import type { ExchangeContent, Span } from '../span.js'
import type { Exchange } from './step.js'

// Each request repeats the history. What the last one held is neither parsed nor stored again.

/** The latest request of a conversation. */
export interface LastRequest {
  /** Its messages, if they came as a list in JSON. */
  json?: string
  entries?: Entry[]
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
  return isEqual(left, right)
}

function readSent(sent: unknown, last: LastRequest): Entry[] {
  const known = last.entries ?? []
  const added = addedTo(last.json, sent)
  if (Array.isArray(added))
    return known.concat(entriesOf((reading) => readMessages(added, reading)))
  const entries = entriesOf((reading) => readRequest(sent, reading))
  return entries.map((entry, at) => (isSame(entry, known[at]) ? (known[at] as Entry) : entry))
}

const isPrompt = (entry: Entry): boolean => entry.kind === 'words' && entry.speaker === 'system'

/** Of two accounts, takes the second if the first has a problem, or lacks one of its calls. */
function better(first: Entry[], second: Entry[]): Entry[] {
  if (second.length === 0) return first
  const isWorse =
    first.length === 0 ||
    first.some(isProblem) ||
    first.filter(isCall).length < second.filter(isCall).length
  if (isWorse) return second
  // Some requests are logged without their system prompt.
  return first.some(isPrompt) ? first : [...second.filter(isPrompt), ...first]
}

export function readExchange(content: ExchangeContent, span: Span, last: LastRequest): Exchange {
  const { system, fallback } = content
  let history = readSent(content.sent, last)
  let answer = entriesOf((reading) => readAnswer(content.answer, reading))
  if (fallback) {
    history = better(history, readSent(fallback.sent, last))
    answer = better(
      answer,
      entriesOf((reading) => readAnswer(fallback.answer, reading)),
    )
  }
  const isSummary = content.kind === 'agent'
  if (!isSummary) {
    last.entries = history
    last.json = typeof content.sent === 'string' && !fallback ? content.sent : undefined
  }

  const prompt = system ? entriesOf((reading) => readSystem(system, reading)) : []
  const hasAnswer = (content.answer ?? fallback?.answer ?? undefined) !== undefined
  // A request that failed has no answer, and so no act.
  const isEmpty = span.error === undefined && (history.length === 0 || !hasAnswer)
  return { sent: prompt.length > 0 ? prompt.concat(history) : history, answer, isSummary, isEmpty }
}
