import { uniq } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Tool } from '../../core/index.js'
import {
  asError,
  endingOf,
  errorText,
  fateOfLogged,
  INTERRUPTED,
  quote,
  refusalText,
} from '../../core/index.js'
import type { Approval, Call, Entry, Outcome, Problem, Result, Sighting, Words } from './entry.js'
import { problem, signatureOf } from './entry.js'
import { outcomeOf, wasRejected } from './refusals.js'
import { sightCallsInCall } from './sightings.js'

/** A place in a ledger where something was not read. */
export interface Gap {
  /** The index of the first event that may come after it. */
  index: number
  /** Only the arguments or the result of the call before it are missing. */
  lacks?: 'args' | 'result'
}

/** One logged conversation. */
export interface Conversation {
  /** Its id, or else its place. */
  name: string
  /** Its file and line. */
  place: string
  ledger: LedgerEvent[]
  /** What could not be read of it. With any, it is never clean. */
  problems: string[]
  gaps?: Gap[]
  /** The formats that it was written in. */
  formats?: string[]
  /** The names of its spans that are not marked as a model's or a tool's. */
  otherSpans?: string[]
}

export const unread = (place: string, why: string): Conversation => ({
  name: place,
  place,
  ledger: [],
  problems: [why],
})

/** The channel of text that stands among the messages, and that the user did not write. */
export const PROGRAM_CHANNEL = 'program'

/** Past this many calls without a result, the oldest is given up. */
const MAX_WAITING = 1000

/** Sets how a logged call ended, by its result and by its tool's own `failed`. */
export function decideEnding(call: CallEvent, declared?: Tool['failed']): void {
  const { failed, unclear } = endingOf({ text: call.result, declared })
  if (failed) call.failed = failed
  else if (call.failed) delete call.failed
  if (unclear) call.unclear = unclear
  else if (call.unclear) delete call.unclear
}

interface Logged {
  call: Call
  event: CallEvent
  /** Its place in the ledger. */
  index: number
  result?: Result
  /** What became of the request for its approval. */
  approval?: 'held' | 'denied'
}

function settle(event: CallEvent, text: string, outcome: Outcome | undefined): void {
  if (outcome === 'denied' || outcome === 'held') {
    event.fate = outcome === 'denied' ? 'blocked' : 'held'
    event.result = text || refusalText(outcome === 'denied' ? 'block' : 'hold', undefined)
    return
  }
  if (outcome === 'invalid') {
    event.fate = 'invalid'
    event.result = asError(text)
    return
  }
  const needsFlag = outcome === 'error' && !text.startsWith('{"error":"')
  event.result = needsFlag ? errorText(text) : text
  event.fate = fateOfLogged(event.result)
  decideEnding(event)
  if (outcome === 'error') event.failed = true
  if (outcome === 'unclear') event.unclear = true
}

function outcomeOfCall({ call, approval }: Logged, result: Result): Outcome | undefined {
  if (wasRejected(result, call)) return 'invalid'
  const outcome = outcomeOf(result)
  return outcome === 'error' && approval === 'denied' ? approval : outcome
}

/** It passes the conversation to another agent, which is sent no result of it. */
const isHandoff = ({ tool, args = {} }: Call): boolean =>
  tool.startsWith('transfer_to_') && Object.keys(args).every((key) => key === 'agent_name')

type Built = Pick<Conversation, 'ledger' | 'problems' | 'gaps'>

/** Gives each call its result, and numbers the turns. */
class LedgerBuilder {
  readonly #ledger: LedgerEvent[] = []
  readonly #problems: string[] = []
  readonly #calls: Logged[] = []
  readonly #waiting: Logged[] = []
  /** The latest call with each id, or with each approval's id. */
  readonly #byId = new Map<string | undefined, Logged>()
  /** Each with the length that the ledger had then. */
  readonly #sightings = new Map<Sighting, number>()
  readonly #gaps: Gap[] = []
  #turn = 0
  #latestPrompt: string | undefined

  add(entry: Entry): void {
    if (entry.kind === 'words') this.#addWords(entry)
    else if (entry.kind === 'call') this.#addCall(entry)
    else if (entry.kind === 'result') this.#addResult(entry)
    else if (entry.kind === 'approval') this.#addApproval(entry)
    else this.#note(entry, { index: this.#ledger.length })
  }

  #note(entry: Entry, gap: Gap): void {
    if (entry.kind === 'sighting') this.#sightings.set(entry, gap.index)
    if (entry.kind !== 'problem') return
    this.#problems.push(entry.why)
    this.#gaps.push(gap)
  }

  #addWords({ speaker, text, at }: Words): void {
    // Some formats repeat the system prompt in every request.
    if (speaker === 'system' && text === this.#latestPrompt) return
    if (speaker === 'system') this.#latestPrompt = text
    if (speaker === 'user') this.#turn++
    const turn = this.#turn
    if (speaker === 'system') this.#ledger.push({ type: 'system', text })
    else if (speaker === 'assistant')
      this.#ledger.push({ type: 'reply', turn, text, ...(at && { at }) })
    else if (speaker === 'user')
      this.#ledger.push({ type: 'message', turn, channel: 'user', trusted: false, text })
    else {
      const channel = PROGRAM_CHANNEL
      this.#ledger.push({ type: 'message', turn, channel, trusted: false, outsider: true, text })
    }
  }

  #addCall(call: Call): void {
    const { id, tool, args = {}, at } = call
    if (call.mayRepeat && this.#isKnown(call)) return
    const turn = this.#turn
    const event: CallEvent = { type: 'call', turn, tool, args, fate: 'executed', result: '' }
    if (at) event.at = at
    const logged = { call, event, index: this.#ledger.length }
    this.#ledger.push(event)
    this.#calls.push(logged)
    this.#waiting.push(logged)
    if (this.#waiting.length > MAX_WAITING) this.#waiting.shift()
    if (id) this.#byId.set(id, logged)
  }

  /** Some logs reuse ids, so a call that has had its result is the same one only in its own turn. */
  #isKnown(call: Call): boolean {
    const known = this.#byId.get(call.id)
    if (!known) return false
    if (!known.result) return true
    return known.event.turn === this.#turn && signatureOf(known.call) === signatureOf(call)
  }

  /** Answers the first call with this id that still waits. */
  #addResult(result: Result): void {
    const fits = ({ call }: Logged): boolean => answers(result, call)
    // A call that never got its result must not take that of a later turn's call.
    const waiting =
      this.#waiting.find((each) => each.event.turn === this.#turn && fits(each)) ??
      this.#waiting.find(fits)
    const answered = result.mayRepeat ? this.#byId.get(result.id) : undefined
    if (waiting) {
      waiting.result = result
      this.#waiting.splice(this.#waiting.indexOf(waiting), 1)
    } else if (answered)
      answered.result = { ...result, outcome: answered.result?.outcome ?? result.outcome }
    else this.add(problem(describeStray(result)))
  }

  #addApproval({ id, callId, isApproved }: Approval): void {
    const logged = this.#byId.get(callId ?? id)
    if (!logged) return
    this.#byId.set(id, logged)
    if (isApproved === undefined) logged.approval = 'held'
    else logged.approval = isApproved ? undefined : 'denied'
  }

  #finishCall(logged: Logged): void {
    const { call, event, result, approval } = logged
    const index = logged.index + 1
    if (result) settle(event, result.text, outcomeOfCall(logged, result))
    else if (approval) settle(event, '', approval)
    else Object.assign(event, INTERRUPTED)
    if (event.fate === 'invalid') return

    if (call.flaw)
      this.#note(problem(`the arguments of ${call.tool} ${call.flaw}`), { index, lacks: 'args' })
    const wasTakenOver = isHandoff(call) && index < this.#ledger.length
    if (!result && !approval && !wasTakenOver)
      this.#note(problem(`a call of ${call.tool} has no result`), { index, lacks: 'result' })
    const inner: Entry[] = []
    if (event.fate === 'executed') sightCallsInCall(call, inner)
    for (const entry of inner) this.#note(entry, { index })
  }

  finish(): Built {
    for (const logged of this.#calls) this.#finishCall(logged)
    const calls = this.#calls.map(({ call }) => call)
    for (const sighting of unexplained([...this.#sightings.keys()], calls))
      this.#note(problemOf(sighting), { index: this.#sightings.get(sighting) ?? 0 })
    const problems = uniq(this.#problems)
    if (this.#ledger.length === 0 && problems.length === 0) problems.push('it holds no message')
    return { ledger: this.#ledger, problems, gaps: this.#gaps }
  }
}

/** By their ids if both have one, and otherwise by the tool, if the result names it. */
export function answers(result: Result, call: Call): boolean {
  if (result.id && call.id) return result.id === call.id
  const tool = result.tool ?? result.id
  return tool === undefined || tool === call.tool
}

export function describeStray({ id, tool }: Result): string {
  return id || !tool
    ? `the result ${quote(id)} answers no call`
    : `a result or message from ${quote(tool)} answers no call`
}

/** A tool's name without the server or the namespace that some frameworks put before it. */
export const withoutPrefix = (tool: string): string => tool.replace(/^.*(__|[.:/]\s*)(?=.)/, '')

/** The sightings that are no copy of a call that was read. */
export function unexplained(sightings: readonly Sighting[], calls: readonly Call[]): Sighting[] {
  if (sightings.length === 0) return []
  const known = new Set<string>()
  for (const { id, tool: fullName, args } of calls) {
    const tool = withoutPrefix(fullName)
    known.add(`tool ${tool}`).add(signatureOf({ tool, args }))
    if (id) known.add(`id ${id}`).add(`id ${id} ${tool}`)
  }
  function isCopy({ id, tool: fullName, args }: Sighting): boolean {
    if (fullName === undefined) return known.has(`id ${id}`)
    const tool = withoutPrefix(fullName)
    if (known.has(`id ${id} ${tool}`)) return true
    return known.has(args ? signatureOf({ tool, args }) : `tool ${tool}`)
  }
  return sightings.filter((sighting) => !isCopy(sighting))
}

export const problemOf = ({ where, tool = 'a tool' }: Sighting): Problem =>
  problem(`${where} seems to hold a call of ${tool}, in no form that is read`)

export function buildLedger(entries: readonly Entry[]): Built {
  const builder = new LedgerBuilder()
  for (const entry of entries) builder.add(entry)
  return builder.finish()
}
