import type { ArgConstraints, CallEvent, LedgerEvent } from '../core/index.js'
import { sha256 } from '../core/index.js'
import type { Effect, Memory } from '../rules/index.js'
import {
  addToCount,
  hasPerValue,
  newest,
  newMemory,
  pathIn,
  remember,
  takesEffect,
  textReadIn,
} from '../rules/index.js'
import type { DefenseContext } from './define.js'

// What `enforce` keeps of one conversation, within fixed bounds.

/** How many counts are kept for values of `per`. Past this, a call that needs another one is stopped. */
const MAX_COUNTS = 5000
/** A call whose tool threw gives no result. Past this many, the oldest stays counted for good. */
const MAX_RUNNING = 100

/** Guard snapshots store this, so its keys must not change. */
export interface EnforceState {
  memory: Memory
  /** How many counts there have been for values of `per`. */
  size: number
  /** The calls that were let through, and have no result yet. */
  running: { call: string; effects: StoredEffect[] }[]
  /** The state of the defense in `then`. */
  next: DefenseContext['state']
}

/** An `Effect`, under the names that snapshots have for its keys. */
interface StoredEffect {
  key: string
  by: number
  needs?: ArgConstraints
  eases?: boolean
}

function toStored({ key, by, requiredResult, relaxesRule }: Effect): StoredEffect {
  return { key, by, needs: requiredResult, eases: relaxesRule }
}

function fromStored({ key, by, needs, eases }: StoredEffect): Effect {
  return { key, by, requiredResult: needs, relaxesRule: eases }
}

export function stateIn({ state }: DefenseContext): EnforceState {
  state.enforce ??= { memory: newMemory(), size: 0, running: [], next: {} } satisfies EnforceState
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

const idOf = ({ tool, args }: CallEvent): string => sha256(JSON.stringify([tool, args]))

/**
 * Notes a call that is let through. What tightens a rule counts at once, so that calls made together
 * count against each other. What relaxes a rule waits for the result.
 */
export function startCall(state: EnforceState, call: CallEvent, effects: readonly Effect[]): void {
  for (const effect of effects) {
    if (!effect.relaxesRule) commit(state, effect)
  }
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
    const wasCommitted = !effect.relaxesRule
    const tookEffect = takesEffect(effect, call)
    if (tookEffect && !wasCommitted) commit(state, effect)
    if (wasCommitted && !tookEffect) rollBack(state, effect)
  }
}

/** Remembers what the agent read. It keeps only the sources that the rules name, and their newest texts. */
export function rememberWithinBounds(
  { memory }: EnforceState,
  event: LedgerEvent,
  sources: readonly string[],
): void {
  remember(event, memory)
  const key = textReadIn(event)?.key
  if (key === undefined) return
  const isNamed = sources.some((source) => pathIn(source, key) !== undefined)
  if (!isNamed) {
    delete memory.texts[key]
    return
  }
  const texts = memory.texts[key] ?? []
  const kept = newest(texts)
  if (kept.length < new Set(texts).size) memory.forgot = true
  memory.texts[key] = kept
}
