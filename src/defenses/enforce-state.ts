import { sumBy } from 'es-toolkit'
import type { ArgConstraints, CallEvent, LedgerEvent, Lookup } from '../core/index.js'
import { sha256 } from '../core/index.js'
import type { Effect, Memory } from '../rules/index.js'
import {
  addToCount,
  hasPerValue,
  keysOfResult,
  keyToCount,
  MAX_REMEMBERED_CHARACTERS,
  newest,
  newMemory,
  pathIn,
  remember,
  rememberResult,
  textReadIn,
  textsBeside,
} from '../rules/index.js'
import type { DefenseContext } from './define.js'

// What `enforce` keeps of one conversation, within fixed bounds.

/** How many counts are kept for values of `per`. Past this, a call that needs another one is stopped. */
const MAX_COUNTS = 5000
/** Past this many calls with no result, the oldest stays counted for good. */
const MAX_RUNNING = 100
const MAX_RESULTS = 1000

/** Guard snapshots store this, so its keys must not change. */
export interface EnforceState {
  memory: Memory
  /** How many counts there have been for values of `per`. */
  size: number
  /** The calls that were let through, and have no result yet. */
  running: { call: string; effects: StoredEffect[] }[]
  /** The ids of the patterns that have been counted for. A snapshot of format 1 lacks this. */
  patternIds?: string[]
  /** The tools that have run. Format 1 lacks this too. */
  called?: string[]
  /** The state of the defense in `then`. */
  next: DefenseContext['state']
}

/** An `Effect`, under the names that snapshots have for its keys. */
interface StoredEffect {
  key: string
  by: number
  needs?: ArgConstraints
  eases?: boolean
  keyIfUnclear?: string
}

function toStored({ requiredResult, relaxesRule, ...rest }: Effect): StoredEffect {
  return { ...rest, needs: requiredResult, eases: relaxesRule }
}

function fromStored({ needs, eases, ...rest }: StoredEffect): Effect {
  return { ...rest, requiredResult: needs, relaxesRule: eases }
}

export function stateIn({ state }: DefenseContext): EnforceState {
  state.enforce ??= {
    memory: newMemory(),
    size: 0,
    running: [],
    next: {},
    patternIds: [],
    called: [],
  } satisfies EnforceState
  return state.enforce as EnforceState
}

/** Adds the effect to its count, unless that count is new and there is no room for it. */
export function commit(state: EnforceState, { key, by }: Effect): void {
  const { memory } = state
  // Counts with no `per` value are few, so there is always room for them.
  if (memory.counts[key] === undefined && hasPerValue(key)) {
    state.size += 1
    if (state.size > MAX_COUNTS) {
      memory.isFull = true
      return
    }
  }
  addToCount(memory, key, by)
}

function rollBack(state: EnforceState, effect: Effect): void {
  commit(state, { ...effect, by: -effect.by })
}

export function noteCalled({ called }: EnforceState, { tool }: CallEvent): void {
  if (called && !called.includes(tool)) called.push(tool)
}

const idOf = ({ tool, args }: CallEvent): string => sha256(JSON.stringify([tool, args]))

/**
 * Notes a call that is let through. What tightens a rule counts at once, so that calls made together
 * count against each other. What relaxes a rule waits for the result.
 */
export function startCall(state: EnforceState, call: CallEvent, effects: readonly Effect[]): void {
  for (const effect of effects) {
    if (!effect.relaxesRule) commit(state, effect)
  }
  noteCalled(state, call)
  state.running.push({ call: idOf(call), effects: effects.map(toStored) })
  if (state.running.length > MAX_RUNNING) state.running.shift()
}

/** Takes a call off the running ones, and gives its effects. Undefined if it is not among them. */
export function takeRunning(state: EnforceState, call: CallEvent): Effect[] | undefined {
  const id = idOf(call)
  const index = state.running.findIndex((running) => running.call === id)
  if (index < 0) return undefined
  const [running] = state.running.splice(index, 1)
  return running?.effects.map(fromStored)
}

/** Corrects what `startCall` counted, now that the result is known. */
export function settleCall(state: EnforceState, call: CallEvent, effects: readonly Effect[]): void {
  for (const effect of effects) {
    if (!effect.relaxesRule) rollBack(state, effect)
    commitEnded(state, effect, call)
  }
}

/** Counts the effect of a call that has ended, if it has any. */
export function commitEnded(state: EnforceState, effect: Effect, call: CallEvent): void {
  const key = keyToCount(effect, call)
  if (key) commit(state, { ...effect, key })
}

/** Keeps a result that a `with` names. The oldest make room, and a rule that needs one of those cannot be checked. */
function keepResult(memory: Memory, call: CallEvent, lookups: readonly Lookup[]): void {
  const keys = keysOfResult(call, lookups)
  if (keys.length === 0) return
  for (const key of keys) rememberResult(memory, key, call.result)
  const { results = {} } = memory
  const oldestFirst = Object.entries(results)
  let count = oldestFirst.length
  let characters = sumBy(oldestFirst, ([, text]) => text.length)
  for (const [key, text] of oldestFirst) {
    if (count <= MAX_RESULTS && characters <= MAX_REMEMBERED_CHARACTERS) break
    delete results[key]
    count -= 1
    characters -= text.length
  }
}

/** Remembers what the agent read. It keeps only the sources that the rules name, and their newest texts. */
export function rememberWithinBounds(
  { memory }: EnforceState,
  event: LedgerEvent,
  { sources, lookups }: { sources: readonly string[]; lookups: readonly Lookup[] },
): void {
  if (event.type === 'call') keepResult(memory, event, lookups)
  const isNamed = (key: string): boolean =>
    sources.some((source) => pathIn(source, key) !== undefined)
  remember(event, memory, isNamed)
  const read = textReadIn(event)
  if (!read || !isNamed(read.key)) return
  const texts = textsBeside(read, memory)
  if (sumBy(texts, ({ length }) => length) <= MAX_REMEMBERED_CHARACTERS) return
  const kept = newest(texts)
  if (kept.length < new Set(texts).size) memory.forgot = true
  texts.splice(0, texts.length, ...kept)
}
